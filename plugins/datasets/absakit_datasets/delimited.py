"""CSV and TSV. The separator is the one under which the header names the most fields."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import IO, Any

from absakit import InputError
from absakit.rows import Record
from absakit_datasets import columns, flat
from absakit_datasets.text import MAX_LINE, TextFile

NO_SEPARATOR = "\x1f"
SEPARATORS = (NO_SEPARATOR, ",", ";", "\t", "|")
# A spreadsheet runs such a cell as a formula, unless an apostrophe comes first. A cell that
# looks guarded already gets one too, so that reading can always take one off.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


class Delimited(TextFile):
    @cached_property
    def _header(self) -> tuple[int, int, str, list[str]]:
        """The number of fields named, the header's index, the separator and the header."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        top = [line for line in re.split(r"\r\n?|\n", self.head) if line.strip(" ,;\t|")]
        options = []
        for separator in SEPARATORS:
            split = partial(csv.reader, delimiter=separator)
            rows = [
                next(split([line], skipinitialspace=True)) for line in top[: columns.HEADER_DEPTH]
            ]
            count, index = columns.find_header(rows, self.options)
            options.append((count, index, separator, next(split(top[index : index + 1]), [])))
        return max(options, key=lambda option: (option[0], -option[1], len(option[3])))

    def claim(self) -> int:
        if self.named(".csv", ".tsv"):
            return 3 if self.encoding else 0
        count, index, *_ = self._header
        # A text column alone is weak evidence: a review can start with "Text, ".
        sure = count > 1 or (count and (self.options.columns or not (index or self.named(".txt"))))
        return 2 if sure else 0

    def records(self) -> Iterator[Record]:
        return columns.table_records(self._rows(self._quoting), self.options, self.path.name)

    @cached_property
    def _quoting(self) -> int:
        """Many tools write TSV with no quoting at all, so a quote in it is only a quote."""
        try:
            deque(self._rows(csv.QUOTE_MINIMAL) if self._header[2] == "\t" else [], maxlen=0)
        except InputError:
            return csv.QUOTE_NONE
        return csv.QUOTE_MINIMAL

    def _rows(self, quoting: Any) -> Iterator[tuple[int, list[str]]]:
        _, _, separator, header = self._header
        spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
        rows = csv.reader(
            self.lines(), delimiter=separator, quoting=quoting, skipinitialspace=spaced, strict=True
        )
        number = 0
        try:
            for number, cells in enumerate(rows, 1):
                yield number, [_unguarded(cell) for cell in cells]
        except csv.Error as error:
            raise InputError(
                f"In row {number + 1} of {self.path.name}, the quotes don't pair up ({error}). "
                'Write a quote inside a quoted cell twice, as "".'
            ) from None


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: Any) -> Any:
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def _write(
    rows: Iterable[Mapping[str, Any]], names: Sequence[str], out: IO[bytes], *, separator: str
) -> None:
    with io.TextIOWrapper(out, "utf-8", "backslashreplace", newline="") as text:
        writer = csv.writer(text, delimiter=separator)
        writer.writerows(map(_guarded, cells) for cells in flat.table(rows, names))


write_csv = partial(_write, separator=",")
write_tsv = partial(_write, separator="\t")
