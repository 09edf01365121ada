"""The report's figures. Each counts reviews, so that one long rant counts once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from absakit import LABELS
from absakit.metrics import interval
from absakit_analysis.facets import Facet, Facets
from absakit_analysis.reviews import Review
from absakit_analysis.topics import OTHER

FEELINGS = ("negative", "positive")
FALSE_ALARM = 0.02
"""The most chance of any difference being marked in a table that has no real one."""
LOOK_BACK = 12
"""The most periods that one is compared with."""
LEAST_RATED = 10
"""Reviews that a complaint or praise needs, for its link with the rating to be given."""


class Share(NamedTuple):
    reviews: int
    of: int

    @property
    def value(self) -> float:
        return self.reviews / max(1, self.of)

    @property
    def interval(self) -> list[float]:
        return interval(self.value, self.of) or [0.0, 1.0]


class Difference(NamedTuple):
    """A group against the rest, or a period against those before it."""

    topic: str
    polarity: str
    where: str
    own: Share
    others: Share
    clear: bool

    @property
    def higher(self) -> bool:
        return self.own.value > self.others.value

    @property
    def least_gap(self) -> float:
        """By its own interval's nearer end, so that a small group can't top a ranking by chance."""
        low, high = self.own.interval
        return low - self.others.value if self.higher else self.others.value - high


class Link(NamedTuple):
    """How the rating differs in the reviews that say this, with all else that they say equal."""

    topic: str
    polarity: str
    reviews: int
    difference: float
    low: float
    high: float


@dataclass
class Figures:
    reviews: Sequence[Review]
    names: Sequence[str]
    facets: Facets

    @cached_property
    def _said(self) -> dict[str, NDArray[np.bool_]]:
        """For each topic, [reviews, polarities]."""
        said = {name: np.zeros((len(self.reviews), len(LABELS)), bool) for name in self.names}
        said.setdefault(OTHER, np.zeros((len(self.reviews), len(LABELS)), bool))
        for place, review in enumerate(self.reviews):
            for opinion, topic in zip(review.opinions, review.topics, strict=True):
                said[topic][place, LABELS.index(opinion.polarity)] = True
        return said

    def _saying(self, topic: str, polarity: str | None) -> NDArray[np.bool_]:
        said = self._said[topic]
        return said[:, LABELS.index(polarity)] if polarity else np.asarray(said.any(1))

    @cached_property
    def topics(self) -> list[str]:
        """The most complained about first, and `other` last."""
        return sorted(self._said, key=lambda x: (x == OTHER, -self.share(x, "negative").reviews))

    def share(self, topic: str, polarity: str | None = None) -> Share:
        return Share(int(self._saying(topic, polarity).sum()), len(self.reviews))

    def values(self, facet: Facet | None) -> list[Any]:
        return [facet.values[review.row] for review in self.reviews] if facet else []

    def _split(self, facet: Facet | None) -> tuple[list[str], dict[tuple[str, str], list[Share]]]:
        """A facet's values, and each topic's and feeling's share in each."""
        values = self.values(facet)
        numbers = {value: n for n, value in enumerate(sorted(set(values) - {None}))}
        places = np.array([numbers.get(value, len(numbers)) for value in values], int)

        def count(chosen: Any) -> list[int]:
            return list(
                np.bincount(places[chosen], minlength=len(numbers))[: len(numbers)].tolist()
            )

        sizes = count(...)
        return list(numbers), {
            (topic, polarity): list(map(Share, count(self._saying(topic, polarity)), sizes))
            for topic in (self.topics if numbers else [])
            for polarity in FEELINGS
        }

    @cached_property
    def groups(self) -> list[Difference]:
        names, shares = self._split(self.facets.group)
        found = []
        for (topic, polarity), own in shares.items():
            whole = self.share(topic, polarity)
            rest = [Share(whole.reviews - share.reviews, whole.of - share.of) for share in own]
            clear = _chance(own, rest) * len(shares) * len(names) < FALSE_ALARM
            rows = zip(names, own, rest, clear.tolist(), strict=True)
            found += [Difference(topic, polarity, *row) for row in rows]
        return found

    @cached_property
    def trends(self) -> tuple[list[str], dict[tuple[str, str], list[Share]]]:
        return self._split(self.facets.period)

    @cached_property
    def changes(self) -> list[Difference]:
        """Complaints in each period against those before it, back to the topic's last change."""
        (periods, shares), found = self.trends, []
        for topic in self.topics if periods else []:
            own, since = shares[topic, "negative"], 0
            for now in range(1, len(periods)):
                before = Share(*map(sum, zip(*own[max(since, now - LOOK_BACK) : now], strict=True)))
                if _chance([own[now]], [before])[0] * len(self.topics) * len(periods) < FALSE_ALARM:
                    found.append(
                        Difference(topic, "negative", periods[now], own[now], before, True)
                    )
                    since = now
        return sorted(found, key=lambda change: (change.where, change.least_gap), reverse=True)

    @cached_property
    def links(self) -> list[Link]:
        """Least squares on every topic's complaint and praise, with robust (HC3) intervals."""
        ratings = np.array(self.values(self.facets.rating), float)
        if not (rated := ~np.isnan(ratings)).any():
            return []
        columns = {(t, p): self._saying(t, p)[rated] for t in self.topics for p in FEELINGS}
        columns = {
            key: own for key, own in columns.items() if min(own.sum(), (~own).sum()) >= LEAST_RATED
        }
        design = np.column_stack([*columns.values(), np.ones(rated.sum())])
        if np.linalg.matrix_rank(design.T @ design) < design.shape[1]:
            return []  # some topics always come together, so nothing tells them apart
        solver = np.linalg.inv(design.T @ design) @ design.T
        effects, leverage = solver @ ratings[rated], (design * solver.T).sum(1)
        errors = (ratings[rated] - design @ effects) / (1 - leverage).clip(min=1e-6)
        reaches = 1.96 * np.sqrt(solver**2 @ errors**2)
        found = [
            Link(*key, int(own.sum()), effect, effect - reach, effect + reach)
            for (key, own), effect, reach in zip(
                columns.items(), effects.tolist(), reaches.tolist(), strict=False
            )
        ]
        return sorted(found, key=lambda link: link.difference)


def _chance(own: Sequence[Share], others: Sequence[Share]) -> NDArray[Any]:
    """Fisher's exact test of each pair of shares, as twice the smaller tail."""
    (hits, size), (other_hits, other_size) = np.transpose(own), np.transpose(others)
    urn = size + other_size, hits + other_hits, size
    tails = stats.hypergeom.cdf(hits, *urn), stats.hypergeom.sf(hits - 1, *urn)
    return np.asarray(2 * np.minimum(*tails))
