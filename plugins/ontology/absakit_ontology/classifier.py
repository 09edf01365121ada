"""The reasoner as a classifier: it gets its ontology, answers or abstains, and saves itself."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from absakit import LABELS, Epoch, Highlight, InputError, Opinion, storage
from absakit.arrays import Probabilities, answered
from absakit.progress import notice
from absakit.protocols import State
from absakit_datasets.downloads import Download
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
        self._met: set[int] | None = None
        """Digests of the training aspects' last words. With None, it speaks of any aspect."""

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
        self._met = {_head(opinion.aspect) for opinion in opinions if opinion.aspect}
        known = [bool(self.reasoner.classes_of(o.aspect)) for o in opinions if o.aspect]
        if self.options.source != "auto":
            return
        if min(np.mean(known or [False]), answered(self.predict(opinions)).mean()) < FITS:
            notice(
                "This data is not about restaurants in English, so the restaurant ontology is "
                "off. `--ontology learn` builds one for it."
            )
            self.schema = Schema({}, [])
            del self.reasoner

    def predict(self, opinions: Sequence[Opinion]) -> Probabilities:
        rows = {label: np.eye(len(LABELS))[n] for n, label in enumerate(LABELS)}
        answers = np.full((len(opinions), len(LABELS)), np.nan)
        for index, opinion in enumerate(opinions if self.schema.classes else []):
            reading = self.reasoner.read(opinion)
            if reading.polarity and (reading.target or self._familiar(opinion)):
                answers[index] = rows[reading.polarity]
        return answers

    def _familiar(self, opinion: Opinion) -> bool:
        """Validation vouches for it only on the aspects of training, not on another domain's."""
        if self._met is None or self.options.reading == "sentence":
            return True
        return opinion.aspect is not None and _head(opinion.aspect) in self._met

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
        met = {} if self._met is None else {"met": sorted(self._met)}
        storage.write_json(folder / "ontology.json", asdict(self.schema) | met)
        if self.options.source == "learn":
            from absakit_ontology.learning import write

            write(self.schema, folder / "ontology.owl")
        elif self.schema.classes:
            shutil.copyfile(file_of(self.options.source), folder / "ontology.owl")

    def load(self, folder: Path) -> None:
        saved = storage.read_json(folder / "ontology.json")
        self.schema, self._met = (
            Schema.from_json(saved),
            set(saved["met"]) if "met" in saved else None,
        )


def _head(aspect: str) -> int:
    words = [word for word in english.words(aspect) if word.isalnum()]
    return crc32(english.lemma(words[-1]).encode()) if words else 0
