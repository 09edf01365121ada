"""How an aspect and a phrase lie in their text. A few hundred labels would not teach this."""

from bisect import bisect, bisect_left
from collections.abc import Iterable

from absakit import Span

DISTANCES = (-24, -12, -6, -3, -1, 0, 1, 2, 4, 7, 13, 25)
"""Edges of the bands of tokens from an aspect to its phrase."""
_BANDS = len(DISTANCES) + 1
LAYOUTS = _BANDS + 9 + 4


class Layout:
    """Spans are in tokens."""

    def __init__(self, aspects: Iterable[Span], phrases: Iterable[Span]) -> None:
        own = sorted(aspects), sorted(phrases)
        self._starts = [[start for start, _ in spans] for spans in own]
        self._least = [
            {span: min((_gap(span, other) for other in others), default=0) for span in spans}
            for spans, others in (own, own[::-1])
        ]

    def of(self, aspect: Span, phrase: Span) -> tuple[Span, list[int]]:
        """The tokens between them, and three marks: the distance, how many aspects and phrases
        stand between, and whether each is the other's nearest."""
        first, last, gap = min(aspect, phrase)[1], max(aspect, phrase)[0], _gap(aspect, phrase)
        aspects, phrases = (
            max(0, min(2, bisect_left(starts, last) - bisect_left(starts, first)))
            for starts in self._starts
        )
        nearest = 2 * (gap == self._least[0][aspect]) + (gap == self._least[1][phrase])
        band = bisect(DISTANCES, gap + 1 if phrase >= aspect else -gap - 1)
        return (first, last), [band, _BANDS + 3 * aspects + phrases, _BANDS + 9 + nearest]


def _gap(one: Span, other: Span) -> int:
    return max(0, other[0] - one[1], one[0] - other[1])
