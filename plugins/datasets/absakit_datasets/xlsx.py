"""Writes spreadsheets."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import IO, Any

import xlsxwriter

from absakit import AbsaError, InputError, storage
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
_WORDS = ("text", "aspect", "category", "phrase")


def write(rows: Iterable[Mapping[str, Any]], names: Sequence[str], out: IO[bytes]) -> None:
    packed = io.BytesIO()  # on a full disk, XlsxWriter would leave its zip file open on `out`
    with storage.scratch() as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}
        try:
            with xlsxwriter.Workbook(packed, settings | {"use_zip64": True}) as book:
                _fill(book, flat.table(rows, names))
        except xlsxwriter.exceptions.FileCreateError as error:
            raise AbsaError(f"Can't write the spreadsheet: {error}") from error
    out.write(packed.getbuffer())


def _fill(book: Any, table: Iterable[list[Any]]) -> None:
    sheet, header = book.add_worksheet(), list[Any]()
    sheet.freeze_panes(1, 0)
    style = cache(lambda shown: shown and book.add_format({"num_format": shown}))
    for row, cells in enumerate(table):
        header = header or cells
        for column, cell in enumerate(cells):
            cell, shown = _typed(cell) if row and header[column] not in _WORDS else (cell, None)
            units = (
                len(cell.encode("utf-16-le", "backslashreplace")) // 2
                if isinstance(cell, str)
                else 0
            )
            if row >= MAX_ROWS or column >= MAX_COLUMNS or units > MAX_CELL:
                raise InputError(
                    f"Output row {row + 1:,} does not fit a spreadsheet, which holds {MAX_ROWS:,} "
                    f"rows, {MAX_COLUMNS:,} columns, and {MAX_CELL:,} characters a cell, an emoji "
                    "being two. Write .csv or .jsonl instead."
                )
            if not isinstance(cell, str):
                sheet.write(row, column, cell, style(shown))
            elif cell.startswith("<r>"):  # XlsxWriter would take this for its own markup
                sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
            elif cell:
                sheet.write_string(row, column, cell.encode(errors="backslashreplace").decode())
    for column in range(len(header)):  # a date in a narrow column shows as ####
        sheet.set_column(column, column, 60 if header[column] == "text" else 19)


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
    return cell, _FORMATS.get(type(cell))
