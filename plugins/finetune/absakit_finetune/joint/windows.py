"""Cuts a long text into overlapping windows. Each place belongs to just one of them."""

from typing import NamedTuple

from absakit.data import sentence_spans

CORE = 700
MARGIN = 100
"""Characters of its neighbours that a window also reads."""


class Window(NamedTuple):
    left: int
    right: int
    own: range
    """It answers for the opinions that start here."""


def windows(text: str) -> list[Window]:
    """Cores of whole sentences, and margins of whole words."""
    starts = [0]
    for left, right in sentence_spans(text) if len(text) > CORE + MARGIN else []:
        if right - starts[-1] > CORE and text[starts[-1] : left].strip():
            starts.append(left)
    return [
        Window(
            (start and text.find(" ", max(0, start - MARGIN), start) + 1) or max(0, start - MARGIN),
            end if end == len(text) else max(end, text.rfind(" ", end, end + MARGIN)),
            range(start, end),
        )
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True)
    ]
