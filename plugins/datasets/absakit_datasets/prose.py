"""Finds the reviews in a table whose column for them has no usual name."""

import re
from collections.abc import Sequence
from statistics import median
from typing import Any

from absakit import InputError
from absakit.options import InputOptions

ANY = "*"
NAME = re.compile(r"(\S+( \S+){0,3}(?<![.!]))?")
"""What a column's name looks like, and a review's first clause does not."""
_NO_WORDS = re.compile(r"\S*[\d_/@]\S*")
"""Ids, dates and addresses."""


def wanted(options: InputOptions) -> bool:
    return options.columns.get("text") == ANY


def header(rows: Sequence[Sequence[Any]]) -> int | None:
    """The first row that is as wide as most. A title above it has fewer cells."""
    widths = [sum(cell not in ("", None) for cell in row) for row in rows]
    usual = max(2, median([width for width in widths if width] or [0]))
    return next((index for index, width in enumerate(widths) if width >= usual), None)


def column(names: Sequence[str], rows: Sequence[Sequence[Any]], file: str) -> str:
    """The one with by far the most writing in it. A value that repeats counts once."""
    letters = [0] * len(names)
    for place, cell in {x for row in rows for x in enumerate(row) if isinstance(x[1], str)}:
        if place < len(names):
            letters[place] += len(_NO_WORDS.sub("", cell).strip())
    rivals = [name for name, n in zip(names, letters, strict=True) if 2 * n > max(letters)]
    if len(rivals) > 1:
        raise InputError(
            f"In {file}, the columns {' and '.join(map(repr, rivals))} could each be the text. "
            "Choose one with --column text=NAME."
        )
    # A survey's question may head a column, but a header has no review, number or date in it.
    if (
        not rivals
        or any(name[:1].isdigit() or name.endswith("!") for name in names)
        or (not NAME.fullmatch(rivals[0]) and not rivals[0].endswith(("?", ":")))
    ):
        raise InputError(
            f"{file} has no header that names a column of reviews. Add a header row, or name "
            "the column with --column text=NAME."
        )
    return rivals[0]
