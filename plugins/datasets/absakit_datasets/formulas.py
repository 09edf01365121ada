"""Keeps a spreadsheet from running a CSV file's cell, and changes as few cells as that allows."""

import re
from typing import Any

_STARTS_ONE = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"'*[+-]?\d+([.,]\d+)?")
_BULLET = re.compile(r"'*\s*[+-]+\s*(?:[^\W\d]+|\d+ +[^\W\d]+)(?![\w$:])")
_ACTS = re.compile(r"[\w.]\s*\(|[|\[]|![\w$']")
"""A formula can act only through a function, a link to a program, or another sheet or file."""


def _risky(cell: str) -> bool:
    """Apostrophes in front count for nothing, so that reading can always take one off."""
    if not _STARTS_ONE.match(cell) or _NUMBER.fullmatch(cell):
        return False
    return not _BULLET.match(cell) or bool(_ACTS.search(cell))


def guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _risky(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _risky(cell) else cell
