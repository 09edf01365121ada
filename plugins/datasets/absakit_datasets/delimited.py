"""CSV and TSV. The separator is the one under which the header names the most fields."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import IO, Any, NamedTuple

from absakit import InputError
from absakit.data import FIELDS, Record
from absakit_datasets import columns, flat, formulas, prose
from absakit_datasets.columns import Line
from absakit_datasets.flat import Untyped
from absakit_datasets.text import MAX_LINE, TextFile

NO_SEPARATOR = "\x1f"
SEPARATORS = (NO_SEPARATOR, ",", ";", "\t", "|")


class Header(NamedTuple):
    fields: int
    """How many it names. With none, it is only the file's first line."""
    line: int
    separator: str
    names: list[str]


class Delimited(TextFile):
    ignores = ("sheet",)

    @cached_property
    def _header(self) -> Header:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        top = [line for line in re.split(r"\r\n?|\n", self.head) if line.strip(" ,;\t|")]
        found = []
        for separator in SEPARATORS:
            split = partial(csv.reader, delimiter=separator)
            rows = [
                next(split([line], skipinitialspace=True)) for line in top[: columns.HEADER_DEPTH]
            ]
            count, index = columns.find_header(rows, self.options)
            found.append(Header(count, index, separator, next(split(top[index : index + 1]), [])))
        return max(found, key=lambda header: (header.fields, -header.line, len(header.names)))

    def claim(self) -> int:
        if self.named(".csv", ".tsv"):
            return 3
        fields, line, _, names = self._header
        # A text column alone is weak evidence: a review can start with "Text, ".
        chosen = {*self.options.columns.values()} - {"", prose.ANY}
        named = fields and (chosen or (not line and len(names) == 1))
        if self.is_text and (fields > 1 or named):
            return 3
        return 2 if self.is_text and any(map(self._even, SEPARATORS)) else 0

    def _even(self, separator: str) -> bool:
        """Whether nearly all rows have as many cells as an early one that looks like a header."""
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows += filter(any, csv.reader(io.StringIO(self.head, newline=""), delimiter=separator))
        for width, count in Counter(len(row) for row in rows if len(row) > 1).most_common(1):
            first = next(n for n, row in enumerate(rows) if len(row) == width)
            even = count >= max(2, 0.8 * (len(rows) - first), first)
            table = [row for row in rows if len(row) == width]
            numbers = (
                [cell.strip()[:1].isdigit() for cell in column]
                for column in zip(*table, strict=True)
            )
            headed = any(not name and all(rest) for name, *rest in numbers)
            return even and (
                separator == "\t" or headed or all(map(prose.NAME.fullmatch, rows[first]))
            )
        return False

    def records(self) -> Iterator[Record]:
        return columns.table_records(self._lines(self._quoting), self.options, self.path.name)

    @cached_property
    def _quoting(self) -> int:
        """Many tools write TSV and plain lines with no quoting, so a quote is only a quote."""
        separator = self._header.separator
        if separator == NO_SEPARATOR and self.named(".txt"):
            return csv.QUOTE_NONE
        if separator == "\t" or (separator == NO_SEPARATOR and not self.named(".csv")):
            try:
                deque(csv.reader(self.lines(), delimiter=separator, strict=True), maxlen=0)
            except csv.Error:
                return csv.QUOTE_NONE
        return csv.QUOTE_MINIMAL

    def _lines(self, quoting: Any) -> Iterator[Line]:
        _, _, separator, names = self._header
        spaced = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
        ours = {*FIELDS[:6]} <= {*names}  # only our own files have guards to take off
        source: list[str] = []
        rows = csv.reader(
            (source.append(line) or line for line in self.lines()),  # type: ignore[func-returns-value]
            delimiter=separator,
            quoting=quoting,
            skipinitialspace=spaced,
            strict=True,
        )
        number, line = 0, 1
        try:
            for number, cells in enumerate(rows, 1):
                if len(source) > 1 and _each_a_row(source, separator, len(names)):
                    raise csv.Error(
                        f"it runs to line {rows.line_num}, though each looks like a row"
                    )
                cells = [Untyped(formulas.unguarded(cell) if ours else cell) for cell in cells]
                yield Line(number, cells, line, source[0].strip() == '""')
                line = rows.line_num + 1
                source.clear()
        except csv.Error as error:
            raise InputError(
                f"In line {line} of {self.path.name}, the quotes don't pair up ({error}). "
                'Put quotes around that cell, and write each quote inside it twice, as "".'
            ) from None


def _each_a_row(lines: list[str], separator: str, width: int) -> bool:
    """Whether two stray quotes are a likelier reading than one cell of several lines."""
    rows = [line.split(separator) for line in lines if line.strip()]
    if width == 1 or len(rows) < 2 or not len(rows[0]) == len(rows[-1]) == width:
        return False
    return all(len(row) > 1 and (separator == "\t" or row[0].isdigit()) for row in rows)


def _write(
    rows: Iterable[Mapping[str, Any]], names: Sequence[str], out: IO[bytes], *, separator: str
) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the system's own encoding.
    with io.TextIOWrapper(out, "utf-8-sig", "backslashreplace", newline="") as text:
        writer = csv.writer(text, delimiter=separator)
        writer.writerows(map(formulas.guarded, cells) for cells in flat.table(rows, names))


write_csv = partial(_write, separator=",")
write_tsv = partial(_write, separator="\t")
