"""The report as one page. Jinja escapes every value, and the script writes only text nodes."""

import json
from base64 import b64encode
from collections import defaultdict
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from absakit import LABELS, storage
from absakit.data import rng_for
from absakit_analysis import findings
from absakit_analysis.figures import Difference, Figures, Share
from absakit_analysis.report import Report
from absakit_cli.terminal import printable

REVIEW_BYTES = 11_000_000
MOST_CELLS = 2000
"""In the heat map, and in the trends."""


def write(report: Report, path: Path) -> None:
    pages = Environment(
        loader=PackageLoader("absakit_analysis"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    figures, period = report.figures, report.figures.facets.period
    pages.filters |= {
        "count": "{:,}".format,
        "percent": findings.percent,
        "between": findings.between,
        "counted": findings.counted,
        "when": partial(findings.when, unit=period.unit if period else ""),
    }
    script = (Path(__file__).parent / "templates/report.js").read_text("utf-8")
    rows = MOST_CELLS // len(figures.topics)
    reviews = _reviews(figures)
    page = pages.get_template("report.html").render(
        report=report,
        figures=figures,
        link=lambda **filters: "#" + urlencode(filters, errors="replace"),
        standing_out=findings.standing_out(figures),
        heat=_heat(figures, rows),
        trends=_trends(figures, min(36, rows)),
        shown=len(reviews),
        data=Markup(f'{{"topics":{_json(figures.topics)},"reviews":[{",".join(reviews)}]}}'),
        script=Markup(script),
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
    storage.write_text(path, printable(page))


def _json(value: Any) -> str:
    """With no "<", it can't end the element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _reviews(figures: Figures) -> list[str]:
    """All of them, or as large a random sample as the page can hold."""
    topics, facets = {name: n for n, name in enumerate(figures.topics)}, figures.facets
    chosen, room = {}, REVIEW_BYTES
    for place in rng_for(0, "page").permutation(len(figures.reviews)).tolist():
        review = figures.reviews[place]
        opinions = [
            [topics[topic], LABELS.index(p.polarity), p.start, p.end, p.phrase_start, p.phrase_end]
            for p, topic in zip(review.opinions, review.topics, strict=True)
        ]
        about = [x and x.values[review.row] for x in (facets.group, facets.period, facets.rating)]
        line = _json([review.text, *about, opinions])
        if (room := room - len(line.encode(errors="backslashreplace"))) < 0:
            break
        chosen[place] = line
    return [chosen[place] for place in sorted(chosen)]


def _heat(figures: Figures, most: int) -> dict[str, Any]:
    """For each feeling, the groups that differ most surely, each with a cell for each topic."""
    tables: dict[str, dict[str, list[Difference]]] = defaultdict(lambda: defaultdict(list))
    for own in figures.groups:
        tables[own.polarity][own.where].append(own)

    def order(row: list[Difference]) -> tuple[float, int]:
        return -sum(max(0, x.least_gap) for x in row if x.higher and x.clear), -row[0].own.of

    return {
        polarity: (sorted(rows.values(), key=order)[:most], len(rows))
        for polarity, rows in tables.items()
    }


def _trends(figures: Figures, most: int) -> dict[str, Any]:
    """The latest periods, from the first with enough reviews to draw."""
    periods, shares = figures.trends
    if not periods:
        return {}
    complaints: dict[str, list[Share]] = {x: shares[x, "negative"] for x in figures.topics}
    sizes = [share.of for share in complaints[figures.topics[0]]]
    first = next(n for n, size in enumerate(sizes) if 20 * size >= max(sizes))
    first = max(first, len(periods) - most)
    drawn = {topic: own[first:] for topic, own in complaints.items() if any(x.reviews for x in own)}
    sure = [share.interval[0] for own in drawn.values() for share in own]
    return {
        "periods": periods[first:],
        "hidden": (first, sum(sizes[:first])),
        "shares": drawn,
        "top": min(1, (int(14 * max(sure, default=0)) + 1) / 10),
        "changes": {(own.topic, own.where): own for own in figures.changes},
    }
