"""Writes spreadsheets."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import chain, islice
from typing import IO, Any

import xlsxwriter

from absakit import AbsaError, InputError, storage
from absakit.data import Choosable
from absakit_datasets import flat

MAX_CELL = 32_767
"""In UTF-16 units, so an emoji counts twice."""
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,10}|-0(?=\.0*[1-9]))(?:\.([0-9]+))?")
"""Only as a spreadsheet shows it again: no zero in front, and too short to be a long id."""
_DATE = re.compile(
    r"(19(?!00)|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2})?)?"
)
_CREATED = datetime(2000, 1, 1)
"""Not the real time, so that the same rows give the same bytes."""
_WORDS = ("text", "aspect", "category", "phrase")


Table = Iterable[Sequence[Any]]
"""A header, and then the rows."""


class Share(float):
    """A fraction that shows as a percentage."""


def write(rows: Iterable[Mapping[str, Any]], names: Sequence[str], out: IO[bytes]) -> None:
    write_sheets({"Sheet1": flat.table(rows, names)}, out)


def write_sheets(tables: Mapping[str, Table], out: IO[bytes]) -> None:
    packed = io.BytesIO()  # on a full disk, XlsxWriter would leave its zip file open on `out`
    with storage.scratch() as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}
        try:
            with xlsxwriter.Workbook(packed, settings | {"use_zip64": True}) as book:
                book.set_properties({"created": _CREATED})
                for name, table in tables.items():
                    _fill(book, book.add_worksheet(name), iter(table))
        except xlsxwriter.exceptions.FileCreateError as error:
            raise AbsaError(f"Can't write the spreadsheet: {error}") from error
    out.write(packed.getbuffer())


def _fill(book: Any, sheet: Any, table: Iterator[Sequence[Any]]) -> None:
    style = cache(lambda shown: shown and book.add_format({"num_format": shown}))
    top, row = list(islice(table, 200)), 0
    header = top[0]
    _lay_out(sheet, top)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    words = [name in _WORDS for name in header]
    for row, cells in enumerate(chain(top, table)):
        if row >= MAX_ROWS or len(cells) > MAX_COLUMNS or any(map(too_long, cells)):
            raise InputError(
                f"Output row {row + 1:,} does not fit a spreadsheet, which holds {MAX_ROWS:,} "
                f"rows, {MAX_COLUMNS:,} columns, and {MAX_CELL:,} characters a cell, an emoji "
                "being two. Write .csv or .jsonl instead."
            )
        for column, cell in enumerate(cells):
            if cell is None:
                continue
            cell, shown = (cell, None) if not row or words[column] else _typed(cell)
            if not isinstance(cell, str):
                sheet.write(row, column, cell, style(shown))
            elif cell.startswith("<r>"):  # XlsxWriter would take this for its own markup
                sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
            elif cell:
                sheet.write_string(row, column, cell.encode(errors="backslashreplace").decode())
    sheet.autofilter(0, 0, row, len(header) - 1)


def _lay_out(sheet: Any, top: Sequence[Sequence[Any]]) -> None:
    sheet.freeze_panes(1, 0)
    for column, cells in enumerate(islice(zip(*top, strict=True), MAX_COLUMNS)):
        longest = max(6 if isinstance(x, float) else len(str(x)) for x in cells)
        sheet.set_column(column, column, min(60, longest + 4))  # a narrow date shows as ####
        among = cells[0].among if isinstance(cells[0], Choosable) else ()
        # A list in a spreadsheet is one string, with commas between its values.
        if 0 < len(",".join(among)) < 256 and all(re.fullmatch(r"\w[^,\"]*", x) for x in among):
            rule = {"validate": "list", "source": list(among), "show_error": False}
            sheet.data_validation(1, column, MAX_ROWS - 1, column, rule)


def too_long(cell: Any) -> bool:
    if not isinstance(cell, str) or len(cell) <= MAX_CELL // 2:
        return False
    return len(cell.encode("utf-16-le", "backslashreplace")) // 2 > MAX_CELL


def _typed(cell: Any) -> tuple[Any, str | None]:
    """The value to store, and the number format that shows it as it was written."""
    if isinstance(cell, flat.Untyped):
        if (number := _NUMBER.fullmatch(cell)) and len(cell) <= 16:
            return float(cell), number[2] and f"0.{'0' * len(number[2])}"
        if moment := _DATE.fullmatch(cell):
            with suppress(ValueError):
                cell = (datetime if moment[2] else date).fromisoformat(cell)
    if isinstance(cell, int) and abs(cell) >= 10**15:
        return str(cell), None  # a spreadsheet would round it
    if isinstance(cell, Share):
        return float(cell), "0.0%"
    return cell, _FORMATS.get(type(cell))
