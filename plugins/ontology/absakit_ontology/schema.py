"""An ontology in the schema of Schouten and Frasincar (2018), as plain data."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

POLARITIES = {"Positive": "positive", "Negative": "negative", "Neutral": "neutral"}
"""`Neutral` is optional. Its words make the reasoner abstain."""
ENTITY_ROOTS = {"EntityMention", "AspectMention"}


@dataclass(frozen=True)
class Class:
    parents: list[str] = field(default_factory=list)
    lex: list[str] = field(default_factory=list)
    """Its words and phrases."""
    aspect: list[str] = field(default_factory=list)
    """The categories whose targets belong to it."""


@dataclass(frozen=True)
class Axiom:
    """Whatever is all of `both` is a `result`, as in `Small and Serving ⊑ Negative`."""

    both: list[str]
    result: str


@dataclass(frozen=True)
class Schema:
    classes: dict[str, Class]
    axioms: list[Axiom]

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Schema":
        classes = {name: Class(**fields) for name, fields in value["classes"].items()}
        return cls(classes, [Axiom(**axiom) for axiom in value["axioms"]])

    def closure(self, names: Iterable[str]) -> frozenset[str]:
        """All that a member of these classes is, by subclassing and by the general axioms."""
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self.classes[name].parents if name in self.classes else []
                waiting += [a.result for a in self._axioms_of.get(name, []) if found >= {*a.both}]
        return frozenset(found)

    @cached_property
    def _axioms_of(self) -> dict[str, list[Axiom]]:
        index: dict[str, list[Axiom]] = {}
        for axiom in self.axioms:
            for name in axiom.both:
                index.setdefault(name, []).append(axiom)
        return index

    @cached_property
    def entities(self) -> frozenset[str]:
        """The classes that a target can belong to."""
        above = {name: self.closure([name]) for name in self.classes.keys() - ENTITY_ROOTS}
        return frozenset(
            name for name, up in above.items() if up & ENTITY_ROOTS and not up & POLARITIES.keys()
        )

    def misplaced(self) -> dict[str, tuple[str, str]]:
        """Classes named after one polarity but put right under the other: (meant, actual)."""
        return {
            name: (meant, actual)
            for meant, actual in [("Positive", "Negative"), ("Negative", "Positive")]
            for name, own in self.classes.items()
            if actual in own.parents and actual not in name
            if re.search(f"(?<!Not)(?<!Non){meant}", name)
        }

    def mended(self) -> "Schema":
        """With each misplaced class under the polarity that it is named after."""
        classes = dict(self.classes)
        for name, (meant, actual) in self.misplaced().items():
            parents = [meant if parent == actual else parent for parent in classes[name].parents]
            classes[name] = replace(classes[name], parents=parents)
        return Schema(classes, self.axioms)
