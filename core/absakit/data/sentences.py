"""Narrows a whole review to the part that speaks of an aspect."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

import sentencex

from absakit.opinions import Opinion, Span

LONGEST_SENTENCE = 500
"""Characters. Anything longer is a run-on, and the aspect gets a window of it."""
WINDOW = 100
_RUNS_ON = re.compile(r"(\.\.\s*|[.!?])\Z")
_GOES_ON = re.compile(r"[a-z]|(It|Its|They|He|She|That|This|These|Those|Both|Which)\b|\S+\s*\Z")
"""The start of a sentence that is still about the last one's subject, such as "It was cold"."""
_FIRST_WORD_END = re.compile(r"\s")
_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


@lru_cache(maxsize=16)  # a review's aspects come one after another
def _sentence_edges(text: str) -> list[int]:
    starts = [found["start_index"] for found in sentencex.get_sentence_boundaries("en", text)]
    # In reviews a thought runs on after "..." and after a mark with no space: "Pizza!Yum!"
    ends = [at for at in starts[1:] if not _RUNS_ON.search(text[max(0, at - 4) : at])]
    return [0, *ends, len(text)]


def focus(opinion: Opinion) -> Opinion:
    """The opinion within its own sentence, and the next if that goes on about it.

    An implicit opinion keeps its whole text. The phrase, which may lie elsewhere, can be lost.
    """
    if opinion.span is None:
        return opinion
    text, (start, end) = opinion.text, opinion.span
    edges = _sentence_edges(text)
    left, right = edges[bisect_right(edges, start) - 1], edges[bisect_right(edges, end - 1)]
    if right < len(text):
        following = edges[bisect_right(edges, right)]
        goes_on = text[right - 2 : right] == "? " or _GOES_ON.match(text, right, following)
        right = following if goes_on and following - left <= LONGEST_SENTENCE else right
    if right - left > LONGEST_SENTENCE:
        if start - left > WINDOW:
            space = _FIRST_WORD_END.search(text, start - WINDOW, start)
            left = space.end() if space else start - WINDOW
        if right - end > WINDOW:
            right = _cut(text, end, end + WINDOW)
    left, right = _trim(text, left, right)
    left, right = min(left, start), max(right, end)
    if right - left == len(text):
        return opinion
    return Opinion(
        text[left:right],
        start - left,
        end - left,
        opinion.category,
        opinion.polarity,
        opinion.review,
    )


def sentences(text: str) -> list[Span]:
    """Every sentence of a text, run-ons in pieces. Only white space lies between them."""
    edges, pieces = _sentence_edges(text), []
    for left, right in pairwise(edges):
        while right - left > LONGEST_SENTENCE:
            cut = _cut(text, left, left + LONGEST_SENTENCE)
            pieces.append(_trim(text, left, cut))
            left = cut
        pieces.append(_trim(text, left, right))
    return [(left, right) for left, right in pieces if left < right]


def _cut(text: str, start: int, limit: int) -> int:
    words = _TO_LAST_SPACE.match(text, start, limit)
    return words.end() if words else limit


def _trim(text: str, left: int, right: int) -> Span:
    piece = text[left:right]
    return right - len(piece.lstrip()), left + len(piece.rstrip())
