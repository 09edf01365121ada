"""Finds an aspect in its text, so that `text[start:end]` is always the aspect."""

import re
import unicodedata
from bisect import bisect_left
from difflib import get_close_matches
from functools import lru_cache

from absakit.opinions import Span

NEAR = 20
"""Offsets this many characters off still tell which of several occurrences is meant."""

# Thai to Myanmar, Khmer, the scripts of China and Japan, and Hangul join words or suffixes.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]")
_ALIKE = {char: f"[{group}]" for group in ("'’‘", '"“”', "-‐‑‒–—−") for char in group}


def occurrences(text: str, aspect: str) -> list[Span]:
    """Each place where the aspect stands as whole words, in any case or Unicode form."""
    spans: list[Span] = []
    pattern, position = _pattern(aspect), 0
    while match := pattern.search(text, position):
        start, end = match.span()
        whole = not (inside_word(text, start) or inside_word(text, end))
        spans += [(start, end)] if whole else []
        position = end if whole else start + 1
    return spans


def is_at(text: str, aspect: str, span: Span) -> bool:
    """Offsets that fit are believed, even inside a word."""
    found = text[span[0] : span[1]]
    inside = 0 <= span[0] < span[1] <= len(text)
    return inside and (found == aspect or _pattern(aspect).fullmatch(found) is not None)


def nearest(spans: list[Span], start: int) -> list[Span]:
    """The occurrence that an offset points at, or all of them if it points at none."""
    distances = [abs(span[0] - start) for span in spans]
    least = min(distances, default=0)
    closest = [span for span, far in zip(spans, distances, strict=True) if far == least]
    return closest if least <= NEAR else spans


def closest(spans: list[Span], others: list[Span]) -> tuple[Span, Span]:
    """One of each, with the least text between them. Both lists are in order."""
    places = [(span, bisect_left(others, span)) for span in spans]
    pairs = [(span, other) for span, at in places for other in others[max(0, at - 1) : at + 1]]
    return min(pairs, key=lambda pair: max(pair)[0] - min(pair)[1])


def nth(text: str, aspect: str, ordinal: int) -> list[Span]:
    """The occurrence with this number, from 0. SetFit's count also takes in parts of words."""
    spans = occurrences(text, aspect)
    exact = [span for span in spans if text[span[0] : span[1]] == aspect]
    anywhere = [match.span() for match in re.finditer(re.escape(aspect), text)]
    for counted in (exact, spans, anywhere):
        if 0 <= ordinal < len(counted) and counted[ordinal] in spans:
            return [counted[ordinal]]
    return []


def slip(text: str, aspect: str) -> str | None:
    """The words of the text that the aspect is most likely a misspelling of."""
    words, wanted = (
        re.findall(r"\w+", text.casefold()),
        " ".join(re.findall(r"\w+", aspect.casefold())),
    )
    size = wanted.count(" ") + 1
    runs = {" ".join(words[n : n + size]) for n, word in enumerate(words) if word[0] == wanted[:1]}
    # "Too pricey" is about price, and no slip.
    derived = {wanted.removesuffix("e") + ending for ending in ("y", "ey", "ed", "ing", "ly")}
    return next(iter(get_close_matches(wanted, sorted(runs - derived), n=1, cutoff=0.8)), None)


@lru_cache(maxsize=4096)
def _pattern(aspect: str) -> re.Pattern[str]:
    def either_form(char: str) -> str:
        apart = unicodedata.normalize("NFD", char)
        return _ALIKE.get(char) or (re.escape(char) if apart == char else f"(?:{char}|{apart})")

    words = unicodedata.normalize("NFC", aspect).split()
    return re.compile(r"\s+".join("".join(map(either_form, w)) for w in words), re.IGNORECASE)


def inside_word(text: str, position: int) -> bool:
    if position in (0, len(text)):
        return False
    pair = text[position - 1 : position + 1]
    joined = all(char.isalnum() or unicodedata.combining(char) for char in pair)
    return joined and not _UNSPACED.search(pair)
