"""Dates as people export them, and the periods that they fall in."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

from dateutil import parser

from absakit import InputError

_TWO_NUMBERS = re.compile(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}\b")
_TIME = re.compile(r"[T ,]+\d\d?:\d\d[\d:.]*\s*([AP]M)?\s*(Z|UTC|GMT|[+-]\d\d:?\d\d)?\s*\Z", re.I)
_COUNTED = [
    (1e4, 8e4, datetime(1899, 12, 30), 86400),  # a spreadsheet's days
    (3e8, 4e9, datetime(1970, 1, 1), 1),
    (3e11, 4e12, datetime(1970, 1, 1), 0.001),
]
"""For a date that is a number: its range, its start, and the seconds in its unit."""


def read(cells: Sequence[Any], column: str, order: str | None) -> list[date | None]:
    """A day as it is written, in whatever time zone. None for a cell that is no date."""
    day_first = _day_first(cells, column, order)
    parsed = cache(lambda text: _parsed(text, day_first))
    return [
        date(cell.year, cell.month, cell.day)
        if isinstance(cell, date)
        else parsed(_TIME.sub("", str(cell or "")).strip())
        for cell in cells
    ]


def _day_first(cells: Sequence[Any], column: str, order: str | None) -> bool:
    matches = (_TWO_NUMBERS.match(cell) for cell in cells if isinstance(cell, str))
    pairs = [(int(match[1]), int(match[2])) for match in matches if match]
    shown = {"dmy" if a > 12 else "mdy" for a, b in pairs if (a > 12) != (b > 12)}
    if len(shown) > 1:
        raise InputError(
            f"The column {column!r} has the day first in some dates and the month first in others. "
            "Write them one way, or pass --date '' to do without dates."
        )
    if order and shown - {order}:
        raise InputError(f"The dates in {column!r} don't fit --date-order {order}. Leave it out.")
    if not (order or shown) and (unclear := [(a, b) for a, b in pairs if a != b]):
        raise InputError(
            f"In the column {column!r}, is {'/'.join(map(str, unclear[0]))} the day and the month, "
            "or the month and the day? Pass --date-order dmy or --date-order mdy."
        )
    return "dmy" in (order, *shown)


def _parsed(text: str, day_first: bool) -> date | None:
    if re.fullmatch(r"\d+(\.\d+)?", text) and not re.fullmatch(r"(19|20)\d{6}", text):
        for low, high, start, unit in _COUNTED:
            if low < float(text) < high:
                return (start + timedelta(seconds=float(text) * unit)).date()
        return None
    with suppress(ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
        first = day_first and bool(_TWO_NUMBERS.match(text))
        # What the text leaves out comes from the default, so two defaults show what it has.
        one, other = (
            parser.parse(text[:100], default=default, dayfirst=first, fuzzy=True).date()
            for default in (datetime(2001, 1, 1), datetime(2002, 3, 1))
        )
        return one if one == other and 1970 < one.year < 2100 else None
    return None


def periods(days: Sequence[date | None]) -> tuple[str, list[str | None]]:
    """The unit, and each day's period by its ISO start. A few stray dates don't set the unit."""
    known = sorted(filter(None, days))
    span = (known[-1 - len(known) // 50] - known[len(known) // 50]).days
    if span >= 120:
        return "month", [f"{day:%Y-%m}" if day else None for day in days]
    if span >= 21:
        return "week", [str(day - timedelta(day.weekday())) if day else None for day in days]
    return "day", [str(day) if day else None for day in days]
