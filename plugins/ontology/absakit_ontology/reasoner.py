"""The paper's section 3.1: find the sentiment words, and see whether they agree."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress, count
from typing import NamedTuple

from absakit import Opinion
from absakit_ontology import english
from absakit_ontology.english import CONTRASTS, PAUSES
from absakit_ontology.schema import POLARITIES, Schema

OPPOSITE = {"positive": "negative", "negative": "positive", "neutral": "neutral"}
BREAKS = CONTRASTS | PAUSES
Names = frozenset[str]


class Match(NamedTuple):
    """Tokens `first` to `last` are a word of these classes."""

    first: int
    last: int
    classes: Names


class Hit(NamedTuple):
    match: Match
    name: str
    kind: int
    """1: generic. 2: bound to an aspect. 3: dependent on the target."""
    polarity: str
    negation: int | None
    """The token that flipped it."""


class Reading(NamedTuple):
    target: Names
    hits: list[Hit]

    @property
    def polarity(self) -> str | None:
        """Only positive hits give positive, and only negative ones negative."""
        found = {hit.polarity for hit in self.hits}
        return found.pop() if len(found) == 1 and "neutral" not in found else None


def target_tokens(opinion: Opinion) -> tuple[int, int]:
    """The range of tokens that the target covers. An implicit one is empty."""
    start, end = opinion.span or (0, 0)
    first = len(english.words(opinion.text[:start]))
    return first, max(first, len(english.words(opinion.text[:end])))


class Reasoner:
    def __init__(self, schema: Schema, *, whole_sentence: bool = False) -> None:
        self._schema, self._whole = schema if whole_sentence else schema.mended(), whole_sentence
        self._lexicon: dict[tuple[str, ...], Names] = {}
        self._categories: dict[str, Names] = {}
        for name, own in self._schema.classes.items():
            for phrase in filter(None, (tuple(english.words(entry)) for entry in own.lex)):
                self._lexicon[phrase] = self._lexicon.get(phrase, Names()) | {name}
            for category in map(str.casefold, own.aspect):
                self._categories[category] = self._categories.get(category, Names()) | {name}
        self._beginnings = {phrase[:n] for phrase in self._lexicon for n in range(1, len(phrase))}
        self._closure = cache(self._schema.closure)
        self._senses = lru_cache(100_000)(self._senses_of)
        self._scan = lru_cache(64)(self._scanned)
        self._begins = lru_cache(20_000)(self._can_begin)
        self._target = lru_cache(20_000)(self._target_of)

    def read(self, opinion: Opinion) -> Reading:
        tokens, matches = self._scan(opinion.text)
        target = self._target(opinion.aspect or "", opinion.category or "")
        hits = list(self._hits(tokens, matches, target))
        if self._whole or opinion.span is None or not hits:
            return Reading(target, hits)
        return Reading(target, self._own(tokens, matches, hits, *target_tokens(opinion)))

    def classes_of(self, aspect: str) -> Names:
        """What the target is, by its last known word: a "wine list" is a list."""
        found = [match.classes & self._schema.entities for match in self._scan(aspect)[1]]
        return self._closure(next(filter(None, reversed(found)), ()))

    def _target_of(self, aspect: str, category: str) -> Names:
        named = () if self._whole else self._categories.get(category.casefold(), ())
        return self.classes_of(aspect) | self._closure(named)

    def _scanned(self, text: str) -> tuple[Sequence[str], list[Match]]:
        """The tokens, and the longest entry of the lexicon at each, as written or lemmatised."""
        tokens, beginnings = tuple(english.words(text)), self._beginnings
        lemmas, matches, free = tuple(map(english.lemma, tokens)), [], 0
        for first in compress(count(), map(self._begins, tokens)):
            if first < free:
                continue
            found = None
            for last in range(first + 1, len(tokens) + 1):
                written, lemmatised = tokens[first:last], lemmas[first:last]
                if classes := self._lexicon.get(written) or self._lexicon.get(lemmatised):
                    found, free = Match(first, last, classes), last
                if written not in beginnings and lemmatised not in beginnings:
                    break
            if found:
                matches.append(found)
        return tokens, matches

    def _can_begin(self, token: str) -> bool:
        forms = (token,), (english.lemma(token),)
        return any(form in self._lexicon or form in self._beginnings for form in forms)

    def _hits(self, tokens: Sequence[str], matches: list[Match], target: Names) -> Iterator[Hit]:
        spent = 0  # the "n't" of "can't go wrong" negates nothing after that phrase
        for match in matches:
            for name, kind, polarity in self._senses(match.classes, target):
                negation = self._negation(tokens, match.first, spent)
                flipped = polarity if negation is None else OPPOSITE[polarity]
                if (
                    negation is not None
                    and not self._whole
                    and english.emphatic(tokens, negation, match.first)
                ):
                    flipped = "neutral"
                yield Hit(match, name, kind, flipped, negation)
            spent = match.last if match.last - match.first > 1 else spent

    def _negation(self, tokens: Sequence[str], index: int, floor: int) -> int | None:
        if not self._whole:
            return english.negation(tokens, index, floor)
        reach = range(max(0, index - english.NEGATION_REACH), index)
        return next((n for n in reach if tokens[n] in english.AUTHORS_NEGATIONS), None)

    def _senses_of(self, classes: Names, target: Names) -> list[tuple[str, int, str]]:
        """What a word of these classes says about this target, by the three types of word."""
        senses = []
        for name in sorted(classes):
            above = self._closure((name,))
            bound = above & self._schema.entities
            if not above & POLARITIES.keys():
                # A word for a thing, such as "portion", passes no judgement of its own.
                both = Names() if bound else self._closure(target | {name})
                kind, says = 3, both
            else:
                kind, says = (2 if bound else 1), above if bound <= target else Names()
            senses += [
                (name, kind, POLARITIES[polarity]) for polarity in sorted(says & POLARITIES.keys())
            ]
        return senses

    def _own(
        self, tokens: Sequence[str], matches: list[Match], hits: list[Hit], first: int, last: int
    ) -> list[Hit]:
        """The hits, less those in clauses and phrases that are about something else.

        A clause that names no other thing goes on about the target: "cute, but overpriced".
        """
        first, last = min(first, len(tokens)), min(last, len(tokens))

        def without_others(own: range, stops: Names) -> list[Hit]:
            if not (outside := {hit.match.first for hit in hits if hit.match.first not in own}):
                return hits
            things = [m for m in matches if m.classes <= self._schema.entities]
            others = [english.around(tokens, *t[:2], stops) for t in things if t.first not in own]
            theirs = {token for token in outside if any(token in other for other in others)}
            return [hit for hit in hits if hit.match.first not in theirs]

        clause = english.around(tokens, first, last, CONTRASTS)
        if not any(hit.match.first in clause for hit in hits):
            return []
        hits = without_others(clause, CONTRASTS)
        phrase = english.around(tokens, first, last, BREAKS)
        if any(hit.match.first in phrase and not first <= hit.match.first < last for hit in hits):
            hits = without_others(phrase, BREAKS)
        if english.UNREAL.isdisjoint(tokens):
            return hits
        return [hit._replace(polarity="neutral") if _unreal(tokens, hit) else hit for hit in hits]


def _unreal(tokens: Sequence[str], hit: Hit) -> bool:
    start = english.around(tokens, hit.match.first, hit.match.last, BREAKS).start
    return hit.polarity == "positive" and not english.UNREAL.isdisjoint(
        tokens[start : hit.match.first]
    )
