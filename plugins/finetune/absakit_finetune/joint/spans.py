"""From a tag on each token, to spans of the text and how likely each is."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from absakit import Span
from absakit.data import inside_word
from absakit_encoders.encoder import Tokens
from absakit_encoders.heads import softmax

OUTSIDE, BEGIN, INSIDE = range(3)
LEAST = 0.15
"""No span that is less likely is asked about."""
MOST = 60
"""In a window, of aspects and of phrases each, since every pair of them is a question."""
_RUN_TOGETHER = re.compile(r"(?<=[^\W\d])[,;:!?/|]+(?=[^\W\d])|(?<=[^\W\d]{2})\.+(?=[^\W\d]{2})")
_WORDS = re.compile(r"[$#@]?\w(?:.*\w)?[+#%]*", re.DOTALL)


def likely(text: str, tokens: Tokens, logits: NDArray[Any]) -> list[dict[Span, float]]:
    """The aspects and the phrases. Each word takes its first piece's tag."""
    firsts, edges = _whole_words(text, tokens)
    odds = softmax(logits[firsts].reshape(-1, 2, 3))
    aspects, phrases = (_apart(odds[:, kind], edges) for kind in (0, 1))
    pieces = ((list(words(text, span)), chance) for span, chance in phrases)
    return [
        {own: chance for span, chance in aspects for own in words(text, span)},
        {max(own, key=lambda span: span[1] - span[0]): chance for own, chance in pieces if own},
    ]


def _whole_words(text: str, tokens: Tokens) -> tuple[list[int], list[list[int]]]:
    firsts, edges = list[int](), list[list[int]]()
    for place, (start, end) in enumerate(tokens.offsets.tolist()):
        if not (piece := text[start:end].lstrip()):
            continue
        start = end - len(piece)
        if edges and (start < edges[-1][1] or inside_word(text, start)):
            edges[-1][1] = end
        else:
            firsts.append(place)
            edges.append([start, end])
    return firsts, edges


def _apart(odds: NDArray[Any], edges: list[list[int]]) -> list[tuple[Span, float]]:
    """The likeliest spans that don't overlap. Each is as likely as its least likely tag."""
    goes_on = [*odds[1:, INSIDE].tolist(), 0.0]
    begins = odds[:, BEGIN] + odds[:, INSIDE] * np.append(1, odds[:-1, OUTSIDE])
    found = []
    for first in np.flatnonzero(begins > LEAST).tolist():
        chance, last = float(begins[first]), first
        while chance > LEAST:
            found.append((min(chance, 1 - goes_on[last]), first, last))
            chance, last = min(chance, goes_on[last]), last + 1
    taken, spans = set[int](), []
    for chance, first, last in sorted(found, reverse=True):
        if chance > LEAST and taken.isdisjoint(own := range(first, last + 1)):
            taken.update(own)
            spans.append(((edges[first][0], edges[last][1]), chance))
    return sorted(spans[:MOST])


def words(text: str, span: Span) -> Iterator[Span]:
    """The span without emoji and run-together punctuation, which may leave it in pieces."""
    plain = "".join(map(_stand_in, text[span[0] : span[1]]))
    plain = _RUN_TOGETHER.sub(lambda match: "\0" * len(match[0]), plain)
    for piece in re.finditer("[^\0]+", plain):
        if match := _WORDS.search(plain, *piece.span()):
            unclosed = match[0].count("(") > match[0].count(")")
            closing = re.match(r" ?\)", plain[match.end() :]) if unclosed else None
            end = span[0] + match.end() + (closing.end() if closing else 0)
            while end < len(text) and unicodedata.combining(text[end]):
                end += 1
            yield span[0] + match.start(), end


def _stand_in(char: str) -> str:
    """A null for a picture, and a letter for an accent or a vowel sign."""
    if char.isascii():
        return char
    kind = unicodedata.category(char)
    if char in "\u200d\ufe0f" or (ord(char) > 0x2000 and kind in ("So", "Sk", "Cn")):
        return "\0"
    return "a" if kind.startswith("M") else char
