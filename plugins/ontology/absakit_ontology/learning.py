"""Learns an ontology from labelled opinions, with no person in the loop.

A word counts as evidence for an opinion if it stands in the target's clause. It joins the
ontology if its evidence is one-sided enough, or as a Neutral word if it casts enough doubt.
Cross-validation chooses what is enough. A few hundred opinions show too few words twice, so it
starts from general ones, such as "awful", and drops those that the data refutes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path

import numpy as np

from absakit import LABELS, Opinion
from absakit.data import focus, review_numbers
from absakit_ontology import RESTAURANT, OntologyOptions, english, owl
from absakit_ontology.reasoner import BREAKS, OPPOSITE, Reasoner, target_tokens
from absakit_ontology.schema import POLARITIES, Axiom, Class, Schema

FOLDS = 5
PURITIES = (0.72, 0.75, 0.78, 0.81, 0.85, 0.9)
DOUBTS = (0.2, 0.3, 0.35, 0.4, 0.5)
MOST_VALIDATED = 3000
LEAST_SENTENCES = 2


@dataclass(frozen=True)
class Example:
    opinion: Opinion
    entity: str
    """The aspect class: the category's first part, or else the target's last word."""
    head: str
    votes: frozenset[tuple[str, str]]
    """Each word of the clause, with the polarity that it would need to have."""


Tally = dict[str, Counter[str]]


def learn(opinions: Sequence[Opinion], options: OntologyOptions) -> Schema:
    """The ontology that decides most while staying this accurate on held-out reviews."""
    general = _general_words() if options.general_words else {}
    examples = [_example(focus(opinion)) for opinion in opinions if opinion.span]
    fold = review_numbers([example.opinion for example in examples]) % FOLDS
    settings = list(product(PURITIES, DOUBTS))
    decided, right = np.zeros(len(settings)), np.zeros(len(settings))
    for held in range(FOLDS):
        evidence = Evidence([e for e, f in zip(examples, fold, strict=True) if f != held], general)
        tests = [e.opinion for e, f in zip(examples, fold, strict=True) if f == held]
        for number, setting in enumerate(settings):
            reasoner = Reasoner(evidence.schema(*setting))
            for opinion in tests[: MOST_VALIDATED // FOLDS]:
                said = reasoner.read(opinion).polarity
                decided[number] += said is not None
                right[number] += said == opinion.polarity
    accuracy = right / (decided + 1)
    good = accuracy >= min(options.precision, accuracy.max())
    return Evidence(examples, general).schema(*settings[int(np.argmax(decided * good))])


def write(schema: Schema, path: Path) -> None:
    owl.write(schema, path, "Learned by absakit from labelled opinions.")


def _general_words() -> dict[str, Class]:
    """The bundled ontology's classes that hold in any domain, such as Good and Awful."""
    generic = {f"Generic{polarity}Property" for polarity in POLARITIES}
    return {n: c for n, c in owl.read(RESTAURANT).classes.items() if generic & {*c.parents}}


def _example(opinion: Opinion) -> Example:
    tokens, (first, last) = english.words(opinion.text), target_tokens(opinion)
    polarity, votes = opinion.polarity or "neutral", set()
    for at in english.around(tokens, min(first, len(tokens)), last, english.CONTRASTS):
        word = tokens[at]
        if not first <= at < last and word.isalpha() and word not in BREAKS:
            negated = english.negation(tokens, at) is not None
            votes.add((english.lemma(word), OPPOSITE[polarity] if negated else polarity))
    named = [word for word in tokens[first:last] if word.isalpha()]
    head = english.lemma(named[-1]) if named else ""
    return Example(opinion, (opinion.category or "").split("#")[0] or head, head, frozenset(votes))


class Evidence:
    def __init__(self, examples: Sequence[Example], general: dict[str, Class]) -> None:
        self._heads: Tally = defaultdict(Counter)
        self._categories: dict[str, set[str]] = defaultdict(set)
        for example in examples:
            self._heads[example.head][example.entity] += 1
            self._categories[example.entity].update(filter(None, [example.opinion.category]))
        self._usual = max(LABELS, key=[example.opinion.polarity for example in examples].count)
        # A sentence votes once, however many aspects it has.
        votes = sorted({(e.entity, e.opinion.text, *vote) for e in examples for vote in e.votes})
        self._words = _tally({(text, word, says) for _, text, word, says in votes})
        sizes = Counter(example.entity for example in examples)
        self._within = {
            entity: _tally((text, word, says) for _, text, word, says in own)
            for entity, own in groupby(votes, itemgetter(0))
            if entity and sizes[entity] >= 10
        }
        self._general = {
            name: replace(own, lex=[word for word in own.lex if not self._refuted(word, own)])
            for name, own in general.items()
        }

    def _refuted(self, word: str, general: Class) -> bool:
        label = general.parents[0].removeprefix("Generic").removesuffix("Property").lower()
        votes = self._words.get(english.lemma(word))
        return votes is not None and label != "neutral" and _share(votes, label) <= 0.5

    def schema(self, purity: float, doubt: float) -> Schema:
        """With the words that are `purity` one-sided, or at most `doubt` on the usual side."""

        def verdict(votes: Counter[str]) -> str | None:
            pure = [label for label in ("positive", "negative") if _share(votes, label) >= purity]
            return pure[0].capitalize() if pure else None

        classes, axioms = self._entities() | self._general, []
        settled = {word for own in self._general.values() for word in own.lex}
        for word, votes in self._words.items():
            if word in settled:
                continue
            if word in self._heads and self._heads[word].total() * 2 >= votes.total():
                continue  # it names an aspect more than it judges one
            said = {
                entity: found
                for entity, tally in self._within.items()
                if word in tally and tally[word].total() >= 4 and (found := verdict(tally[word]))
            }
            name, overall = _name(word, "Word"), verdict(votes)
            if len(set(said.values())) > 1:  # type 3
                classes[name] = Class(["PropertyMention"], [word])
                axioms += [Axiom([name, _name(e, "Aspect")], found) for e, found in said.items()]
            elif overall:  # type 1
                classes[name] = Class([f"Generic{overall}Property"], [word])
            elif not said and _share(votes, self._usual) <= doubt:
                classes[name] = Class(["GenericNeutralProperty"], [word])
            else:  # type 2
                for entity, found in said.items():
                    parents = ["PropertyMention", _name(entity, "Aspect"), found]
                    classes[name + _name(entity, "")] = Class(parents, [word])
        return Schema(classes, axioms)

    def _entities(self) -> dict[str, Class]:
        classes = {"Mention": Class(), "Sentiment": Class()}
        classes |= {name: Class(["Mention"]) for name in ("EntityMention", "PropertyMention")}
        for polarity in POLARITIES:
            classes[polarity] = Class(["Sentiment"])
            classes[f"Generic{polarity}Property"] = Class(["PropertyMention", polarity])
        for head, entities in sorted(self._heads.items()):
            entity = entities.most_common(1)[0][0]
            if head and entities.total() >= LEAST_SENTENCES:
                own = Class(["EntityMention"], [], sorted(self._categories[entity]))
                classes.setdefault(_name(entity, "Aspect"), own).lex.append(head)
        for entity in self._within:
            own = Class(["EntityMention"], [], sorted(self._categories[entity]))
            classes.setdefault(_name(entity, "Aspect"), own)
        return classes


def _share(votes: Counter[str], label: str) -> float:
    """Laplace's estimate, so that a few sentences prove little."""
    return (votes[label] + 1) / (votes.total() + 2)


def _tally(votes: Iterable[tuple[str, str, str]]) -> Tally:
    tally: Tally = defaultdict(Counter)
    for _, word, says in votes:
        tally[word][says] += 1
    return {
        word: counts for word, counts in sorted(tally.items()) if counts.total() >= LEAST_SENTENCES
    }


def _name(words: str, suffix: str) -> str:
    """A class name. The suffix keeps words such as "positive" apart from the schema's own."""
    return "".join(char for char in words.title() if char.isalnum()) + suffix
