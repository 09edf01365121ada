"""The reasoner as a classifier: it gets its ontology, answers or abstains, and saves itself."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import numpy as np

from absakit import LABELS, Epoch, Highlight, InputError, Opinion, storage
from absakit.arrays import Probabilities, answered
from absakit.downloads import Download
from absakit.protocols import State
from absakit_ontology import RESTAURANT, OntologyOptions, english
from absakit_ontology.reasoner import Reasoner
from absakit_ontology.schema import Schema

HERACLES = Download(
    "https://raw.githubusercontent.com/KSchouten/Heracles/"
    "fae585eb2e98ed8817e7303e5301870643def519/src/main/resources/externalData/ontology.owl",
    "7278dbc8991907f876e1e1d7bb89d35dc9c7884e8cb3f2cf330ae1faac69796a",
    "It is by Schouten and Frasincar (2018), from the Heracles project, under GPL-3.0.",
)
FITS = 0.35
"""`auto` must know this share of the training aspects, and decide this share of the opinions."""
KINDS = {1: "generic", 2: "bound to this aspect", 3: "with this target"}


def file_of(source: str) -> Path:
    if source in ("auto", "restaurant"):
        return RESTAURANT
    return HERACLES.fetch() if source == "heracles" else Path(source)


class Ontology:
    def __init__(self, options: OntologyOptions) -> None:
        self.options = options

    @cached_property
    def schema(self) -> Schema:
        from absakit_ontology import owl

        if self.options.source == "learn":
            raise InputError("Learn an ontology with `absa ontology learn`, then give its file.")
        self.options.check()
        return owl.read(file_of(self.options.source))

    @cached_property
    def reasoner(self) -> Reasoner:
        return Reasoner(self.schema, whole_sentence=self.options.reading == "sentence")

    def prepare(self, opinions: Sequence[Opinion], seed: int) -> None:
        if self.options.source == "learn":
            from absakit_ontology.learning import learn

            self.schema = learn(opinions, self.options)
        known = [bool(self.reasoner.classes_of(o.aspect)) for o in opinions if o.aspect]
        if self.options.source != "auto":
            return
        if min(np.mean(known or [False]), answered(self.predict(opinions)).mean()) < FITS:
            logging.getLogger("absakit").warning(
                "This data is not about restaurants in English, so the restaurant ontology is "
                "off. `--ontology learn` builds one for it."
            )
            self.schema = Schema({}, [])
            del self.reasoner

    def predict(self, opinions: Sequence[Opinion]) -> Probabilities:
        rows = {label: np.eye(len(LABELS))[n] for n, label in enumerate(LABELS)}
        answers = np.full((len(opinions), len(LABELS)), np.nan)
        for index, opinion in enumerate(opinions if self.schema.classes else []):
            if polarity := self.reasoner.read(opinion).polarity:
                answers[index] = rows[polarity]
        return answers

    def explain(self, opinion: Opinion) -> list[Highlight]:
        reading, tokens = self.reasoner.read(opinion), list(english.TOKEN.finditer(opinion.text))
        evidence = []
        if opinion.span and (classes := sorted(reading.target & self.schema.entities)):
            evidence.append(Highlight(*opinion.span, 0.0, f"the target: {', '.join(classes)}"))
        for hit in reading.hits:
            negated = "" if hit.negation is None else f", negated by '{tokens[hit.negation][0]}'"
            note = f"{hit.name} ({KINDS[hit.kind]}){negated}: {hit.polarity}"
            start, end = tokens[hit.match.first].start(), tokens[hit.match.last - 1].end()
            evidence.append(Highlight(start, end, 1.0, note))
        return evidence

    def train(self, opinions: Sequence[Opinion], epoch: Epoch) -> int:
        return 0

    def get_state(self, resumable: bool) -> State:
        return {}

    def set_state(self, state: State) -> None:
        """Training changes nothing, so there is nothing to put back."""

    def save(self, folder: Path) -> None:
        """The JSON is what loads. The OWL file beside it is for people."""
        storage.write_json(folder / "ontology.json", asdict(self.schema))
        if self.options.source == "learn":
            from absakit_ontology.learning import write

            write(self.schema, folder / "ontology.owl")
        elif self.schema.classes:
            shutil.copyfile(file_of(self.options.source), folder / "ontology.owl")

    def load(self, folder: Path) -> None:
        self.schema = Schema.from_json(storage.read_json(folder / "ontology.json"))
