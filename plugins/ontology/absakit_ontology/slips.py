"""Finds the mistakes that people make when they edit an ontology."""

from collections import defaultdict
from collections.abc import Iterator

from absakit_ontology.schema import POLARITIES, Schema

BOTH = {"Positive", "Negative"}


def slips(schema: Schema) -> Iterator[str]:
    for name, (meant, actual) in schema.misplaced().items():
        yield f"{name} is a subclass of {actual}, but its name says {meant}. Move or rename it."
    senses = defaultdict(list)
    for name, own in schema.classes.items():
        above = schema.closure([name])
        if above >= BOTH and not any(schema.closure([p]) >= BOTH for p in own.parents):
            yield f"{name} is both Positive and Negative. Remove one of its superclasses."
        if name in schema.closure(own.parents):
            yield f"{name} is its own superclass. Break the loop."
        if not above >= BOTH:
            for word in own.lex:
                senses[word.casefold(), above & schema.entities].append((name, above & BOTH))
    for (word, _), found in senses.items():
        if set().union(*(polarity for _, polarity in found)) == BOTH:
            names = " and ".join(name for name, polarity in found if polarity)
            yield f"'{word}' is both positive and negative, in {names}. Keep one."
    for axiom in schema.axioms:
        both = " and ".join(axiom.both)
        if axiom.result in POLARITIES and schema.closure(axiom.both) >= BOTH:
            yield f"{both} comes out both Positive and Negative. Check the axioms on them."
