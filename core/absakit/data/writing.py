"""Writes rows through whichever plugin knows the file's extension."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from absakit import registry, storage
from absakit.data.destinations import output_file, standard_output
from absakit.data.records import FIELDS, Row, refuse
from absakit.data.sources import StrPath, as_path
from absakit.errors import InputError
from absakit.options import InputOptions

MAX_REPEATED = 20_000_000


class Choosable(str):
    """A column's name, with the values that a spreadsheet offers in a drop-down list."""

    among: Sequence[str]

    def __new__(cls, name: str, among: Sequence[str] = ()) -> "Choosable":
        column = super().__new__(cls, name)
        column.among = among
        return column


def beside(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """A user's cells and then ours. One of theirs with a name of ours is renamed, never lost."""

    def taken(name: str) -> bool:  # a table spreads `probabilities` over `probabilities.LABEL`
        return name in ours or (name.startswith("probabilities.") and "probabilities" in ours)

    row = {}
    for name, value in theirs.items():
        renamed = name
        while taken(renamed.casefold()) or (renamed != name and renamed in theirs):
            renamed = f"input_{renamed}"
        row[renamed] = value
    return row | dict(ours)


def within_limit(rows: Iterable[Row], options: InputOptions) -> Iterator[Row]:
    """Each opinion's row of output repeats its text, so a text's rows have a limit together."""
    text, written = "", 0
    for row in rows:
        # A table that repeats a text gives a new string each time, and its output is in step.
        written = written if row.record.text is text else 0
        text = row.record.text
        written += len(text) * len(row.opinions)
        if written > MAX_REPEATED:
            message = (
                f"the text has so many aspects that repeating it for each is over the limit of "
                f"{MAX_REPEATED:,} characters. Split it."
            )
            row = refuse(row.record, options, "too many aspects", message)
        yield row


def writer_for(path: StrPath | None) -> Any:
    extension = "jsonl" if path is None else as_path(path).suffix.removeprefix(".").lower()
    if extension not in (known := [entry.name for entry in registry.of_kind("writer")]):
        raise InputError(f"Can't write {path}. End its name in one of: .{', .'.join(known)}.")
    return registry.find("writer", extension).load()


def check_output(path: StrPath | None, *inputs: StrPath | None) -> None:
    """Refuses now what `write` would refuse after all the work."""
    if path is None:
        standard_output(*inputs)
    else:
        output_file(path, *inputs)
    writer_for(path)


def write(
    rows: Iterable[Mapping[str, Any]], path: StrPath | None, columns: Sequence[str] | None = None
) -> None:
    """In the format that the extension names, or as JSON Lines to standard output.

    Given the `columns`, it streams.
    """
    file, writer = None if path is None else output_file(path), writer_for(path)
    if columns is None:
        rows = list(rows)
        columns = list({name: None for row in rows for name in row}) or FIELDS
    if file is None:
        writer(rows, columns, sys.stdout.buffer)
        return
    with storage.atomic(file) as draft, draft.open("wb") as out:
        if file.exists():  # a private file stays private
            shutil.copymode(file, draft)
        writer(rows, columns, out)
