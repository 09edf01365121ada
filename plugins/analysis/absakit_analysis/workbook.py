"""The report as a workbook: each table of the page, and a row for each opinion."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from absakit import storage
from absakit_analysis.figures import Difference, Share
from absakit_analysis.report import Report
from absakit_datasets import flat, xlsx

WORDS = {"negative": "complaint", "positive": "praise", "neutral": "neutral"}
Rows = Iterator[list[Any]]


def write(report: Report, path: Path) -> None:
    figures, facets = report.figures, report.figures.facets
    sheets = {"Findings": _findings(report), "Topics": _topics(report)}
    if facets.group:
        sheets["Groups"] = _differences(figures.groups, "group", "the rest")
    if facets.period:
        sheets["Trends"] = _trends(report, facets.period.unit)
        sheets["Changes"] = _differences(figures.changes, facets.period.unit, "before")
    if facets.rating:
        sheets["Ratings"] = _ratings(report)
    sheets["Opinions"] = flat.table(report.export.output_rows(), report.export.header)
    with storage.atomic(path) as draft, draft.open("wb") as out:
        xlsx.write_sheets({name: _fitting(rows) for name, rows in sheets.items()}, out)


def _fitting(rows: Rows) -> Rows:
    """What a spreadsheet can't hold is cut, and says so."""
    whole = "opinions.jsonl has all of it"
    for cells in islice(rows, xlsx.MAX_ROWS - 1):
        yield [f"{x[:16_000]}… (cut: {whole})" if xlsx.too_long(x) else x for x in cells]
    if next(rows, None):
        yield [f"The sheet is full here; {whole}."]


def _cells(share: Share) -> list[Any]:
    return [share.reviews, share.of, *map(xlsx.Share, (share.value, *share.interval))]


SHARE = ["reviews", "of", "share", "low (95%)", "high (95%)"]


def _findings(report: Report) -> Rows:
    yield ["finding", "detail"]
    yield from ([finding.headline, finding.detail] for finding in report.findings)
    yield from (["About the data", note] for note in report.notes)


def _topics(report: Report) -> Rows:
    yield ["topic", "kind", *SHARE, "example words"]
    for topic in report.figures.topics:
        words = ", ".join(report.topics.get(topic, []))
        for polarity, kind in [(None, "any mention"), *WORDS.items()]:
            yield [topic, kind, *_cells(report.figures.share(topic, polarity)), words]


def _differences(found: Iterable[Difference], where: str, others: str) -> Rows:
    yield [where, "topic", "kind", *SHARE, f"share: {others}", f"of: {others}", "stands out"]
    for x in found:
        verdict = ("higher" if x.higher else "lower") if x.clear else None
        against = [xlsx.Share(x.others.value), x.others.of, verdict]
        yield [x.where, x.topic, WORDS[x.polarity], *_cells(x.own), *against]


def _trends(report: Report, unit: str) -> Rows:
    yield [unit, "topic", "kind", *SHARE]
    periods, shares = report.figures.trends
    for (topic, polarity), own in shares.items():
        for period, share in zip(periods, own, strict=True):
            yield [flat.Untyped(period), topic, WORDS[polarity], *_cells(share)]


def _ratings(report: Report) -> Rows:
    yield ["topic", "kind", "reviews", "associated difference in rating", *SHARE[3:]]
    for topic, polarity, reviews, *numbers in report.figures.links:
        yield [topic, WORDS[polarity], reviews, *(round(number, 2) for number in numbers)]
