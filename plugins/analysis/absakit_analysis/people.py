"""Tells which aspects are staff. A word for a person lies nearest to that trade's goods."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

from absakit import Prediction
from absakit_analysis.meanings import Meanings, unit
from absakit_analysis.topics import plain

TRADES = {
    "steward": "cabin", "librarian": "library", "nurse": "medicine", "driver": "taxi",
    "teacher": "course", "receptionist": "hotel", "technician": "repair", "baker": "bread",
    "pilot": "flight", "banker": "bank", "hairdresser": "haircut", "courier": "parcel",
    "butcher": "meat", "pharmacist": "pharmacy",
}  # fmt: skip
"""Together, these pairs show what sets a person apart."""
PERSON, SERVING = 0.12, 0.4
"""How far a word must lean that way, and how like a word for service it must be."""
MANNERS = ("friendly", "rude", "helpful", "polite", "attentive", "unprofessional")
ALIKE = 0.65
MOST_PHRASES = 400


def named(aspects: Sequence[str], service: Sequence[str], meanings: Meanings) -> set[str]:
    vectors = meanings.of(aspects)
    personal = unit((meanings.of(list(TRADES)) - meanings.of(list(TRADES.values()))).sum(0))
    serving = (vectors @ meanings.of(service).T).max(1)
    return set(compress(aspects, (vectors @ personal >= PERSON) & (serving >= SERVING)))


def described(opinions: Sequence[Prediction], meanings: Meanings) -> set[str]:
    """For names, and words with two senses: a fifth of what is said of them is about manners."""
    said = [(plain(o.aspect), plain(o.phrase)) for o in opinions if o.aspect and o.phrase]
    phrases = [phrase for phrase, _ in Counter(p for _, p in said).most_common(MOST_PHRASES)]
    likeness = (meanings.of(phrases) @ meanings.of(MANNERS).T).max(1)
    manners = set(compress(phrases, likeness >= ALIKE))
    counts, mannered = Counter(a for a, _ in said), Counter(a for a, p in said if p in manners)
    return {aspect for aspect, n in mannered.items() if n > 1 and 5 * n >= counts[aspect]}
