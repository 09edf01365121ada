"""Whether a text is surely not English. In doubt it is English, so a short text is never refused.

Statistical identifiers take "Crème brûlée divine" for French, and are unsure of a short Spanish
sentence. Words of grammar tell the two apart, since English borrows nouns and not grammar.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache

import stopwordsiso

_WORD = re.compile(r"[^\W\d_]{2,}")
_LATIN = re.compile("[a-z\u00e0-\u024f\u1e00-\u1eff]")
_UNLIKELY = {"br", "eo", "la"}
"""Breton, Esperanto and Latin: hardly in reviews, and their lists match English slips."""
_COMMON = {"de", "es", "fr", "it", "nl", "pt", "tr"}
"""Any other language needs more evidence: with fifty lists, "som tam" is grammar somewhere."""


def foreign(text: str) -> bool:
    words = set(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
    if not text.isascii():
        letters = "".join(words)
        if 3 * len(_LATIN.findall(letters)) < len(letters):
            return True
    english = words & _grammar()["en"]
    if not (others := (words - english) & _all_grammar()):
        return False
    found = defaultdict(set)
    for language, own in _grammar().items():
        if not others.isdisjoint(own):
            found[language] = words & own
    return any(
        len(own) >= max(2 if language in _COMMON else 4, len(words) / 5, 2 * len(english - own) + 1)
        and not all(map(_in_english, own - english))
        for language, own in found.items()
    )


@cache
def _grammar() -> dict[str, set[str]]:
    return {code: stopwordsiso.stopwords(code) for code in stopwordsiso.langs() - _UNLIKELY}


@cache
def _all_grammar() -> set[str]:
    return set().union(*_grammar().values())


def _in_english(word: str) -> bool:
    import simplemma  # it takes a fifth of a second, and few texts get this far

    return simplemma.is_known(word, "en")
