"""Ratings as people export them: 4, "4,5", "4/5", "4 out of 5 stars" or a row of stars."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

_NUMBER = r"(\d{1,3}(?:[.,]\d+)?)"
_RATING = re.compile(
    rf"(?:rated )?{_NUMBER}(?: ?(?:/|out of|of) ?{_NUMBER})? ?(?:stars?|[★⭐]\ufe0f?)?", re.I
)


def read(cells: Sequence[Any]) -> list[float | None]:
    """On the column's usual scale. None for a cell that is no rating, or lies far off the scale."""
    found = [_parsed(str(cell).strip()) for cell in cells]
    tops = Counter(own[1] for own in found if own and own[1])
    plain = sorted(own[0] for own in found if own and not own[1])
    if len(plain) > tops.total():
        high = plain[-1 - len(plain) // 50]
        scale = next((top for top in (5, 10, 100) if high <= top), high)
    else:
        scale = max(tops, key=tops.__getitem__, default=5)
    scaled = (own and own[0] * scale / (own[1] or scale) for own in found)
    return [round(x, 2) if x is not None and x <= scale else None for x in scaled]


def _parsed(text: str) -> tuple[float, float] | None:
    """The rating, and what it is out of, or 0 if it doesn't say."""
    if re.fullmatch("([★⭐]\ufe0f?)+☆*", text):
        return len(re.findall("[★⭐]", text)), 0
    match = _RATING.fullmatch(text)
    numbers = [float(x.replace(",", ".")) for x in match.groups("0")] if match else None
    return (numbers[0], numbers[1]) if numbers else None
