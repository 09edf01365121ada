"""Reads spreadsheets."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from absakit import InputError
from absakit.data import MAX_FILE, Record
from absakit.options import InputOptions, unknown
from absakit.progress import notice
from absakit_datasets import columns
from absakit_datasets.columns import Line

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Workbook:
    path: Path
    options: InputOptions
    ignores: ClassVar = ("encoding",)

    def claim(self) -> int:
        with self.path.open("rb") as file:
            return 5 if file.read(4) in _SIGNATURES else 0

    def records(self) -> Iterator[Record]:
        lines = (Line(number, cells) for number, cells in enumerate(_rows(self._sheet), 1))
        return columns.table_records(lines, self.options, self.path.name)

    @cached_property
    def _sheet(self) -> Any:
        name = self.path.name
        try:
            if zipfile.is_zipfile(self.path):
                with zipfile.ZipFile(self.path) as archive:
                    if sum(member.file_size for member in archive.infolist()) > MAX_FILE:
                        raise InputError(f"{name} unpacks to over the limit of 2 GiB. Split it.")
            with self.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                return self._chosen(book)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{name} is no readable workbook ({error}). Save it as xlsx."
            ) from None

    def _chosen(self, book: Any) -> Any:
        wanted, kind = self.options.sheet, (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        if wanted and wanted not in book.sheet_names:
            raise unknown("sheet", wanted, book.sheet_names)
        shown = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == kind]
        sheets = [_sheet(book, name) for name in ([wanted] if wanted else shown)]
        sheets = [sheet for sheet in sheets if sheet.height]
        tables = [sheet for sheet in sheets if columns.find_header(_rows(sheet), self.options)[0]]
        if not sheets:
            raise InputError(f"{self.path.name} has no data there. Choose a sheet with --sheet.")
        if len(tables) > 1:
            names = ", ".join(repr(sheet.name) for sheet in tables)
            raise InputError(f"{self.path.name} has data in {names}. Choose one with --sheet.")
        chosen = max(tables or sheets, key=lambda sheet: sheet.height)
        if others := [
            f"{s.name!r} ({s.height:,} rows)" for s in sheets if tables and s is not chosen
        ]:
            notice(f"Reading the sheet {chosen.name!r}. No text column is in {', '.join(others)}.")
        return chosen


def _sheet(book: Any, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """A cell merged down over several rows, such as a review with its aspects, is in each."""

    def plain(cell: Any) -> Any:
        if isinstance(cell, CellError):
            return cell.value
        # Spreadsheets hold every number as a float.
        return (
            int(cell)
            if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
            else cell
        )

    merged = defaultdict(list)
    with suppress(MergedCellsNotSupported):
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            merged[top].append((column - sheet.start[1], bottom))
    carried: list[tuple[int, int, Any]] = []
    for number, cells in enumerate(sheet.iter_rows(preserve_errors=True)):
        row, carried = list(map(plain, cells)), [cell for cell in carried if cell[1] >= number]
        for column, _, value in carried:
            row[column] = value
        carried += [(c, end, row[c]) for c, end in merged.get(number, []) if 0 <= c < len(row)]
        yield row
