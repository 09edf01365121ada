"""The few findings that matter, in plain sentences."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from absakit_analysis.figures import Difference, Figures, Share
from absakit_analysis.topics import OTHER

VAGUE = (OTHER, "overall", "product", "place")
"""Nobody can act on these."""


class Finding(NamedTuple):
    headline: str
    detail: str
    reviews: dict[str, str]
    """The filters that show the reviews behind it."""


def percent(value: float) -> str:
    return f"{value:.1%}" if 0 < value < 0.0995 else f"{value:.0%}"


def between(share: Share) -> str:
    low, high = share.interval
    return f"{percent(low).removesuffix('%')}–{percent(high)}"


def counted(share: Share) -> str:
    return f"{percent(share.value)} ({share.reviews:,} of {share.of:,}; likely {between(share)})"


def when(period: str, unit: str) -> str:
    day = date.fromisoformat(f"{period}-01"[:10])
    if unit == "month":
        return f"{day:%B %Y}"
    return f"{'the week of ' * (unit == 'week')}{day.day} {day:%B %Y}"


def findings(figures: Figures) -> list[Finding]:
    return [*_commonest(figures), *_rating(figures), *_group(figures), *_changes(figures)]


def _commonest(figures: Figures) -> Iterator[Finding]:
    for polarity, verb in [("negative", "complain most about"), ("positive", "praise")]:
        shares = {x: figures.share(x, polarity) for x in figures.topics if x not in VAGUE}
        ranked = sorted((x for x in shares if shares[x].reviews), key=shares.__getitem__)[::-1]
        if ranked:
            then = [f"{x} ({percent(shares[x].value)})" for x in ranked[1:3]]
            yield Finding(
                f"People {verb} {ranked[0]}{' most' * (polarity == 'positive')}.",
                f"Of all reviews, {counted(shares[ranked[0]])} do so."
                + f" Next: {'; '.join(then)}." * bool(then),
                {"topic": ranked[0], "polarity": polarity},
            )


def _rating(figures: Figures) -> Iterator[Finding]:
    links = [x for x in figures.links if x.polarity == "negative" and x.topic not in VAGUE]
    if (link := min(links, key=lambda x: x.high, default=None)) and link.high < 0:
        yield Finding(
            f"Complaints about {link.topic} go most clearly with lower ratings.",
            f"Those {link.reviews:,} reviews are rated {-link.difference:.1f} lower (likely "
            f"{-link.high:.1f}–{-link.low:.1f}) than others that otherwise say the same. That is "
            "an association, and need not be the cause.",
            {"topic": link.topic, "polarity": "negative"},
        )


def standing_out(figures: Figures) -> list[Difference]:
    clear = (own for own in figures.groups if own.clear and own.higher)
    return sorted(clear, key=lambda own: -own.least_gap)


def _group(figures: Figures) -> Iterator[Finding]:
    worst = (x for x in standing_out(figures) if x.polarity == "negative" and x.topic not in VAGUE)
    if own := next(worst, None):
        yield Finding(
            f"{own.where} stands out for complaints about {own.topic}.",
            f"They are in {counted(own.own)} of its reviews, against {percent(own.others.value)} "
            "of the rest.",
            {"topic": own.topic, "polarity": "negative", "group": own.where},
        )
    elif figures.facets.group:
        headline = f"No {figures.facets.group.column} stands out for complaints about one topic."
        yield Finding(headline, "The differences could be chance.", {})


def _changes(figures: Figures) -> Iterator[Finding]:
    if not (period := figures.facets.period):
        return
    latest = [own for own in figures.changes if own.topic not in VAGUE]
    for own in sorted(latest, key=lambda own: not own.higher)[:2]:
        yield Finding(
            f"Complaints about {own.topic} {'rose' if own.higher else 'fell'} "
            f"{'on' if period.unit == 'day' else 'in'} {when(own.where, period.unit)}.",
            f"They were in {counted(own.own)} of reviews, against {percent(own.others.value)} "
            "before.",
            {"topic": own.topic, "polarity": "negative", "period": own.where},
        )
    if not latest:
        headline = "No topic clearly got worse or better."
        yield Finding(
            headline, f"The changes from {period.unit} to {period.unit} could be chance.", {}
        )
