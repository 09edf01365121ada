"""What the export says about each review beside its text: a group, a period and a rating."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from absakit import InputError, Options
from absakit.options import unknown
from absakit.progress import notice
from absakit_analysis import dates, ratings
from absakit_analysis.reviews import Export

USUAL = {
    "date": (
        r"(review|comment|visit|stay|submit|submission|publish|post|creat(ed?|ion))?"
        r"(date|time|datetime|timestamp)|(created|posted|published|submitted|reviewed)(at|on|date)?"
        r"|at|day|unixreviewtime|dateof(review|visit|stay|experience)|fecha|datum|data"
    ),
    "rating": (
        r"(review|reviewer|star|user|customer|overall)?(ratings?|score)|stars?|overall"
        r"|note|bewertung|valoración|puntuación"
    ),
}
"""Names, in lower case and without spaces."""
NO_GROUP = "(none)"
MOST_GROUPS = 20_000


class Columns(Options):
    """None finds a column by its usual name, and "" does without one."""

    by: str | None = None
    date: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    rating: str | None = None


@dataclass
class Facet:
    column: str
    values: list[Any]
    """By row. None where the cell says nothing that can be used."""
    unit: str = ""


@dataclass
class Facets:
    group: Facet | None = None
    period: Facet | None = None
    rating: Facet | None = None
    notes: list[str] = field(default_factory=list)


def find(export: Export, columns: Columns) -> Facets:
    facets = Facets()
    if columns.by:
        facets.group = _groups(export, _named(export, columns.by))

    def read_dates(cells: Sequence[Any], name: str) -> list[Any]:
        return dates.read(cells, name, columns.date_order)

    facets.period = _read(export, "date", columns.date, read_dates, facets.notes)
    if facets.period:
        facets.period.unit, facets.period.values = dates.periods(facets.period.values)
    elif columns.date_order:
        raise InputError("--date-order has no effect with no dates. Name their column with --date.")
    facets.rating = _read(
        export, "rating", columns.rating, lambda cells, _: ratings.read(cells), facets.notes
    )
    return facets


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _named(export: Export, wanted: str) -> str:
    alike = [name for name in export.columns if _plain(name) == _plain(wanted)]
    if wanted not in export.columns and len(alike) != 1:
        raise unknown("column", wanted, export.columns)
    return wanted if wanted in export.columns else alike[0]


def _groups(export: Export, column: str) -> Facet:
    """Letter case and spaces make no other group."""
    spellings: dict[str, str] = {}
    cells = (row.cells.get(column) for row in export.rows)
    names = (" ".join(str("" if cell is None else cell).split()) or NO_GROUP for cell in cells)
    groups = [spellings.setdefault(name.casefold(), name) for name in names]
    if not 1 < len(spellings) <= MOST_GROUPS:
        raise InputError(
            f"--by needs from 2 to {MOST_GROUPS:,} groups, and {column!r} has {len(spellings):,}."
        )
    return Facet(column, groups)


def _read(
    export: Export,
    kind: str,
    asked: str | None,
    read: Callable[[Sequence[Any], str], list[Any]],
    notes: list[str],
) -> Facet | None:
    """The column asked for, or else the first with a usual name whose cells mostly fit."""
    usual = [name for name in export.columns if re.fullmatch(USUAL[kind], _plain(name))]
    for name in usual if asked is None else [_named(export, asked)] if asked else []:
        cells = [row.cells.get(name) for row in export.rows]
        values = read(cells, name)
        fitting = sum(value is not None for value in values)
        if asked and not fitting:
            raise InputError(f"The column {name!r} holds no {kind}s. Name another with --{kind}.")
        if asked or 2 * fitting > sum(cell not in (None, "") for cell in cells):
            others = f" For another, pass --{kind}." * (not asked and len(usual) > 1)
            notice(f"{kind.title()}s: the column {name!r}.{others}")
            return Facet(name, values)
        notes.append(f"The column {name!r} was not used, since most of its cells are no {kind}s.")
        notice(notes[-1])
    return None
