"""Spreadsheets."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from absakit import AbsaError, InputError
from absakit.errors import unknown
from absakit.files import MAX_FILE
from absakit.options import InputOptions
from absakit.rows import Record
from absakit_datasets import columns, flat

MAX_CELL = 32_767
MAX_ROWS = 1_048_576
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


@dataclass
class Workbook:
    path: Path
    options: InputOptions

    def claim(self) -> int:
        with self.path.open("rb") as file:
            return 5 if file.read(4) in _SIGNATURES else 0

    def records(self) -> Iterator[Record]:
        from python_calamine import CalamineError, CalamineWorkbook

        name = self.path.name
        try:
            if zipfile.is_zipfile(self.path):
                with zipfile.ZipFile(self.path) as archive:
                    if sum(member.file_size for member in archive.infolist()) > MAX_FILE:
                        raise InputError(f"{name} unpacks to over the limit of 2 GiB. Split it.")
            with self.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                sheet = self._sheet(book)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{name} is no readable workbook ({error}). Save it as xlsx."
            ) from None
        rows = ([_whole(cell) for cell in row] for row in _rows(sheet))
        return columns.table_records(enumerate(rows, 1), self.options, name)

    def _sheet(self, book: Any) -> Any:
        if wanted := self.options.sheet:
            if wanted not in book.sheet_names:
                raise unknown("sheet", wanted, book.sheet_names)
            return book.get_sheet_by_name(wanted, load_merged_cells=True)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in book.sheet_names]
        counts = [columns.find_header(_rows(sheet), self.options)[0] for sheet in sheets]
        best = [sheet for sheet, count in zip(sheets, counts, strict=True) if count == max(counts)]
        if len(best) > 1 and max(counts):
            names = ", ".join(repr(sheet.name) for sheet in best)
            raise InputError(f"{self.path.name} has data in {names}. Choose one with --sheet.")
        return best[0]


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """A cell merged down over several rows, such as a review with its aspects, is in each."""
    if not sheet.height:
        return
    merged = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        merged[top].append((column - sheet.start[1], bottom))
    carried: list[tuple[int, int, Any]] = []
    for number, row in enumerate(sheet.iter_rows()):
        carried = [cell for cell in carried if cell[1] >= number]
        for column, _, value in carried:
            row[column] = value
        carried += [(c, end, row[c]) for c, end in merged.get(number, []) if 0 <= c < len(row)]
        yield row


def _whole(cell: Any) -> Any:
    """Spreadsheets hold every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def write(rows: Iterable[Mapping[str, Any]], names: Sequence[str], out: IO[bytes]) -> None:
    import xlsxwriter

    packed = io.BytesIO()  # on a full disk, XlsxWriter would leave its zip file open on `out`
    with TemporaryDirectory() as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}
        try:
            with xlsxwriter.Workbook(packed, settings | {"use_zip64": True}) as book:
                sheet = book.add_worksheet()
                sheet.freeze_panes(1, 0)
                styles = {kind: book.add_format({"num_format": f}) for kind, f in _FORMATS.items()}
                for row, cells in enumerate(flat.table(rows, names)):
                    for column, cell in enumerate(cells):
                        _write_cell(sheet, row, column, cell, styles.get(type(cell)))
        except xlsxwriter.exceptions.FileCreateError as error:
            raise AbsaError(f"Can't write the spreadsheet: {error}") from error
    out.write(packed.getbuffer())


def _write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any) -> None:
    if isinstance(cell, int) and abs(cell) >= 10**15:
        cell = str(cell)  # a spreadsheet would round it
    if row >= MAX_ROWS or (isinstance(cell, str) and len(cell) > MAX_CELL):
        raise InputError(
            f"Output row {row + 1:,} does not fit a spreadsheet, which holds {MAX_ROWS:,} rows "
            f"and {MAX_CELL:,} characters a cell. Write .csv or .jsonl instead."
        )
    if not isinstance(cell, str):
        sheet.write(row, column, cell, style)
    elif cell.startswith("<r>"):  # XlsxWriter would take this for its own markup
        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    elif cell:
        sheet.write_string(row, column, cell.encode(errors="backslashreplace").decode())
