"""The little English grammar that the reasoner needs."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import simplemma

TOKEN = re.compile(
    r"\w+(?=n['’]t\b)|n['’]t\b|[\w\u0300-\u036f]+|[,;:!?()–—]|\.+|(?<!\w)-+|-{2,}", re.I
)

AUTHORS_NEGATIONS = frozenset({"not", "n't", "never"})
NEGATIONS = AUTHORS_NEGATIONS | frozenset(
    "no nothing none neither nor without hardly barely cannot "  # noqa: SIM905
    "isnt wasnt arent werent dont didnt doesnt wont wouldnt cant couldnt".split()
)
CONTRASTS = frozenset("but however although though yet whereas while except despite ;".split())  # noqa: SIM905
PAUSES = frozenset(", : ! ? ( ) – — - -- --- . .. ... .... and".split())  # noqa: SIM905
UNREAL = frozenset(
    "if unless wish wished should supposed supposedly expect expected expecting hoped hoping "  # noqa: SIM905
    "heard could used".split()
)
"""After these, praise is for something that did not happen: "I expected great food"."""
ASSURANCES = frozenset("doubt doubts question fail exception hesitation wonder".split())  # noqa: SIM905
"""A negation is spent on these, and leaves what follows as it is: "no doubt good"."""
ABLE = frozenset("ca can could cannot cant couldnt".split())  # noqa: SIM905
UTMOST = frozenset("enough more better worse too highly".split())  # noqa: SIM905
NEGATION_REACH = 3


def words(text: str) -> list[str]:
    """The matches of `TOKEN`, in plain spelling. None spans a space, so each piece is cut once."""
    return list(chain.from_iterable(map(_words_of_piece, text.split())))


@lru_cache(maxsize=20_000)
def _words_of_piece(piece: str) -> list[str]:
    return [unicodedata.normalize("NFC", t).lower().replace("’", "'") for t in TOKEN.findall(piece)]


@lru_cache(maxsize=20_000)
def lemma(word: str) -> str:
    return simplemma.lemmatize(word, "en").lower()


def negation(tokens: Sequence[str], index: int, floor: int = 0) -> int | None:
    """Where the word is that negates this one: within reach, with no pause in between."""
    for before in range(index - 1, max(index - NEGATION_REACH, floor) - 1, -1):
        if tokens[before] in PAUSES or tokens[before] in CONTRASTS or tokens[before] in ASSURANCES:
            break
        if tokens[before] in NEGATIONS:
            return None if tokens[before + 1] in ("only", "just") else before
    return None


def emphatic(tokens: Sequence[str], negation: int, word: int) -> bool:
    """Whether "can't" may say that nothing could go further, as in "I couldn't be happier"."""
    if ABLE.isdisjoint(tokens[max(0, negation - 1) : negation + 1]):
        return False
    phrase = tokens[negation : around(tokens, word, word, PAUSES | CONTRASTS).stop]
    return not UTMOST.isdisjoint(phrase) or (
        tokens[word].endswith("er") and lemma(tokens[word]) != tokens[word]
    )


def around(tokens: Sequence[str], first: int, last: int, stops: frozenset[str]) -> range:
    """The tokens from `first` to `last`, widened to the nearest stop on each side."""
    if stops.isdisjoint(tokens):
        return range(len(tokens))
    while first > 0 and tokens[first - 1] not in stops:
        first -= 1
    while last < len(tokens) and tokens[last] not in stops:
        last += 1
    return range(first, last)
