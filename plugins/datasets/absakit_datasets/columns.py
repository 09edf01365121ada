"""Finds which column holds what, in any format that has named columns."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from absakit import InputError
from absakit.data import ABOVE_HEADER, FIELDS, Record
from absakit.options import InputOptions, unknown
from absakit.progress import notice
from absakit_datasets import prose

USUAL = {
    "text": ("text", "sentence", "review", "reviewtext"),
    "aspect": ("aspect", "target", "term", "span", "aspectterm"),
    "polarity": ("polarity", "label", "sentiment"),
    "start": ("start", "from"),
    "end": ("end", "to"),
    "category": ("category", "aspectcategory"),
    "phrase": ("phrase", "opinionterm", "opinionphrase"),
    "phrase_start": ("phrasestart",),
    "phrase_end": ("phraseend",),
    "ordinal": ("ordinal",),
    "review": ("reviewid", "rid"),
}
"""The first name of each field wins over the others."""
HEADER_DEPTH = 50
_WHOLE_NUMBER = re.compile(r"[+-]?\d{1,9}(\.0*|,0{1,2}|(\.\d+)?[eE]\+?0?\d)?")

_MISSING = {"", *"na n/a #n/a <na> nan null none nil \\n - ? unknown".split()}  # noqa: SIM905
"""How exports spell a number or an id that is not there."""

Cells = Sequence[Any]


class Line(NamedTuple):
    """A table's row. In a text file it starts at `line`, and `quoted` is a lone empty cell."""

    number: int
    cells: Cells
    line: int | None = None
    quoted: bool = False


def plain(name: Any) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", str(name).casefold())


def _candidates(header: Cells, options: InputOptions) -> dict[str, list[int]]:
    for field in sorted(options.columns.keys() - USUAL.keys()):
        raise unknown("field", field, USUAL)
    names, found = [plain(name) for name in header], {}
    chosen = {field: plain(name) for field, name in options.columns.items() if name != prose.ANY}
    for field, usual in USUAL.items():
        wanted = (
            [chosen[field]] if field in chosen else [n for n in usual if n not in chosen.values()]
        )
        wanted = (
            wanted[:1] if wanted[:1] and wanted[0] == usual[0] and usual[0] in names else wanted
        )
        if places := [place for place, name in enumerate(names) if name and name in wanted]:
            found[field] = places
    return found


def find_header(rows: Iterable[Cells], options: InputOptions) -> tuple[int, int]:
    """How many fields the likeliest header names, and its index. 0 fields means none is there."""
    top = list(islice(rows, HEADER_DEPTH))
    found = [_candidates(row, options) for row in top]
    counts = [len(fields) if "text" in fields else 0 for fields in found] or [0]
    if not any(counts) and prose.wanted(options) and (index := prose.header(top)) is not None:
        return 1, index
    return max(counts), counts.index(max(counts))


def with_text(
    header: Sequence[str], rows: Sequence[Cells], options: InputOptions, name: str
) -> InputOptions:
    """Under `text=*`, the options with the text's column named. Only its usual names come first."""
    if not prose.wanted(options):
        return options
    named = layout(header, options, name).get("text")
    column = named or prose.column(header, rows, name)
    notice(f"Text: the column {column!r}.")
    return options.model_copy(update={"columns": options.columns | {"text": column}})


def require(header: Sequence[str], options: InputOptions, name: str) -> None:
    """There must be a text column, and each column that the user named."""
    found = _candidates(header, options)
    for field, column in options.columns.items():
        if column and field not in found:
            raise unknown("column", column, header)
    if "text" not in found:
        seen = ", ".join(repr(cell[:30]) for cell in header[:12]) or "nothing"
        raise InputError(
            f"{name} has no column called text, sentence or review; it starts with {seen}. "
            "Add a header row, or name the column with --column text=NAME."
        )


def layout(header: Sequence[str], options: InputOptions, name: str) -> dict[str, str]:
    """The column that holds each field."""
    found = _candidates(header, options)
    for field, places in found.items():
        if len(places) > 1:
            rivals = " and ".join(repr(header[place]) for place in places)
            raise InputError(
                f"In {name}, the columns {rivals} could each be the {field}. "
                f"Choose one with --column {field}=NAME, or rename the other."
            )
    return {field: header[places[0]] for field, places in found.items()}


def table_records(lines: Iterable[Line], options: InputOptions, name: str) -> Iterator[Record]:
    """A record for each row but the header. One with nothing in it is no row."""
    filled = (line for line in lines if line.quoted or any(_written(line)))
    top = list(islice(filled, HEADER_DEPTH))
    index = find_header((line.cells for line in top), options)[1]
    written = _written(top[index]) if top else []
    options = with_text(written, [line.cells for line in top[index + 1 :]], options, name)
    require(written, options, name)
    header, fields = _distinct(written), layout(written, options, name)
    text_at, least = written.index(fields["text"]), max(n for n, x in enumerate(written, 1) if x)
    if "aspect" in fields:  # typed by people, who leave off empty cells; a piece would not match
        least = text_at + 1
    for line in top[:index]:
        yield Record(f"row {line.number}", " ".join(_written(line)).strip(), skipped=ABOVE_HEADER)
    has_text, was_short = max(2, text_at + 1), False
    for line, following in pairwise(chain(top[index + 1 :], filled, [Line(0, written)])):
        where, cells, own = f"row {line.number}", line.cells, _written(line)
        # Files were joined, each with its header, or a sheet's header is merged over two rows.
        merged = line.number == top[index].number + 1 and own[text_at:][:1] == [written[text_at]]
        if (own == written and len(own) > 1) or (merged and line.line is None):
            yield Record(where, "", skipped="header repeated")
            continue
        values = zip(header, written, chain(cells, [""] * len(header)), strict=False)
        found = record(where, {k: v for k, named, v in values if named or v != ""}, fields)
        # A line break outside quotes leaves a row in pieces. One short row has only lost its end.
        short = len(cells) < least
        broken = short and (was_short or len(following.cells) < least or len(cells) < has_text)
        was_short = short
        if broken or any(own[len(header) :]):
            problem = (
                f"there are {'fewer' if short else 'more'} cells than columns: line "
                f"{line.line} has {len(cells)}, and the header {len(header)}. Put quotes around "
                "text that holds a separator or a line break."
            )
            found = replace(found, text=" | ".join(map(as_text, cells)), problem=problem)
        yield found


def _written(line: Line) -> list[str]:
    return [as_text(cell).strip() for cell in line.cells]


def _distinct(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        name = name or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def record(where: str, row: Mapping[str, Any], fields: Mapping[str, str]) -> Record:
    cells = {field: as_text(row.get(column)) for field, column in fields.items()}
    numbers: dict[str, int] = {}
    problem = None
    for field in ("start", "end", "phrase_start", "phrase_end", "ordinal"):
        if _WHOLE_NUMBER.fullmatch(written := cells.get(field, "").strip()):
            numbers[field] = round(float(written.replace(",", ".")))
        elif written.casefold() not in _MISSING:
            problem = (
                f"{fields[field]} is {written[:40]!r}, not a whole number. Mend it, or if that "
                f"column is not the aspect's {field}, pass --column {field}= to ignore it."
            )
    understood = tuple(fields[field] for field in ("polarity", "review") if field in fields)
    ours = {
        column for field, column in fields.items() if field in FIELDS and column not in understood
    }
    review = cells.get("review", "").strip()
    return Record(
        where=where,
        text=cells.get("text", ""),
        aspect=cells.get("aspect"),
        start=numbers.get("start"),
        end=numbers.get("end"),
        ordinal=numbers.get("ordinal"),
        category=cells.get("category", "").strip() or None,
        polarity=cells.get("polarity"),
        phrase=cells.get("phrase", "").strip() or None,
        phrase_start=numbers.get("phrase_start"),
        phrase_end=numbers.get("phrase_end"),
        review=None if review.casefold() in _MISSING else review,
        columns={column: value for column, value in row.items() if problem or column not in ours},
        understood=understood,
        problem=problem,
    )


def as_text(cell: Any) -> str:
    return "" if cell is None else str(cell)
