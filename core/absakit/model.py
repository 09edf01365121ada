"""A trained pipeline: classifiers, a router between them, and perhaps an extractor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from absakit import metrics
from absakit.arrays import Probabilities, answered, labels_of, or_uniform
from absakit.calibration import fit_temperature, temper
from absakit.context import focus, sentences
from absakit.errors import AbsaError, InputError
from absakit.opinions import LABELS, Opinion, Span
from absakit.options import InputOptions
from absakit.protocols import Classifier, Decision, Extractor, Highlight, Router
from absakit.rows import Record, fields, resolve

CHUNK = 2048
"""Opinions or sentences that a network gets at once, which bounds its memory."""
NEEDS_EXTRACTOR = (
    "No aspects were given, and this run can't find them. Name the aspects (an 'aspect' column, "
    "or --aspect), or train with `absa run --extract`."
)


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str
    aspect: str | None
    start: int | None
    end: int | None
    category: str | None
    polarity: str
    probabilities: dict[str, float]
    decided_by: str
    index: int
    """The place of the input that it answers. One input can have several predictions, or none."""


@dataclass(frozen=True)
class Explanation:
    """Offsets in the evidence are into `context.text`, the aspect's own sentence."""

    prediction: Prediction
    context: Opinion
    network: list[Highlight]
    ontology: list[Highlight]
    network_says: str
    ontology_says: str | None
    reason: str


@dataclass(frozen=True)
class Tuning:
    """What turns the classifiers' outputs into answers. Validation data sets most of it."""

    temperature: float = 1.0
    routing: Any = None
    agreeing: float = 0.5
    overruling: float = 0.5
    """How often the ontology's decisions were right: with the network, and against it."""
    neutral_odds: float = 1.0

    def calibrated(self, network: Probabilities) -> Probabilities:
        return temper(network, self.temperature, self.neutral_odds)


@dataclass(frozen=True)
class Answers:
    network: Probabilities
    ontology: Probabilities
    decisions: list[Decision]
    final: Probabilities


@dataclass(frozen=True)
class Model:
    network: Classifier
    ontology: Classifier | None
    router: Router
    tuning: Tuning
    implicit: bool = False
    """Whether it was trained on implicit aspects."""
    extractor: Extractor | None = None

    def predict(
        self,
        texts: Sequence[str],
        aspects: Sequence[str] | None = None,
        categories: Sequence[str | None] | None = None,
    ) -> list[Prediction]:
        """Judges `aspects[i]` in `texts[i]`, at each occurrence. With none, it extracts them."""
        given = [x for x in (texts, aspects, categories) if x is not None]
        if any(isinstance(x, str) or len(x) != len(texts) for x in given):
            raise InputError("Give a list of texts, and lists of the same length for the rest.")
        for index, value in (
            pair for x in (texts, aspects) if x is not None for pair in enumerate(x)
        ):
            if not isinstance(value, str):
                raise InputError(f"Item {index} is {value!r}, not text. Drop such rows first.")
        if aspects is None:
            found = zip(texts, self.extract(list(texts)), strict=True)
            groups = [[Opinion(text, *span) for span in spans] for text, spans in found]
        else:
            named = [None] * len(texts) if categories is None else categories
            groups = [
                self.locate(text, aspect, name if isinstance(name, str) else None, f"item {index}")
                for index, (text, aspect, name) in enumerate(
                    zip(texts, aspects, named, strict=True)
                )
            ]
        said = iter(self.judge([opinion for group in groups for opinion in group]))
        return [replace(next(said), index=n) for n, group in enumerate(groups) for _ in group]

    def reading(self, options: InputOptions | None = None) -> InputOptions:
        """A model that was trained on implicit aspects reads them without being asked."""
        options = options or InputOptions()
        inherited = self.implicit and not options.implicit
        return options.model_copy(update={"implicit": "marked"}) if inherited else options

    def locate(
        self, text: str, aspect: str, category: str | None = None, where: str = "the text"
    ) -> list[Opinion]:
        """An opinion for each occurrence of the aspect."""
        record = Record(where, text, aspect, category=category)
        row = resolve(record, self.reading())
        if row.left_out:
            raise InputError(f"Can't judge {where}: {row.left_out}.")
        return list(row.opinions)

    def extract(self, texts: Sequence[str]) -> list[list[Span]]:
        """The aspects of each text, as offsets into it."""
        if self.extractor is None:
            raise InputError(NEEDS_EXTRACTOR)
        pieces = [(n, *span) for n, text in enumerate(texts) for span in sentences(text)]
        cut = [texts[n][left:right] for n, left, right in pieces]
        found = [
            x for n in range(0, len(cut), CHUNK) for x in self.extractor.extract(cut[n : n + CHUNK])
        ]
        spans: list[list[Span]] = [[] for _ in texts]
        for (n, left, _), within in zip(pieces, found, strict=True):
            spans[n] += [(left + start, left + end) for start, end in within]
        return spans

    def judge(self, opinions: Sequence[Opinion]) -> list[Prediction]:
        return predictions(opinions, self.answer(opinions))

    def answer(self, opinions: Sequence[Opinion]) -> Answers:
        """What each classifier says, who decides, and the probabilities that follow."""
        return self._route(*self._ask([focus(replace(o, polarity=None)) for o in opinions]))

    def evaluate(self, opinions: Sequence[Opinion]) -> dict[str, Any]:
        return evaluation(opinions, self.answer(opinions))

    def explain(self, opinion: Opinion) -> Explanation:
        context, answers = focus(opinion), self.answer([opinion])
        spoke = answered(answers.ontology)[0]
        return Explanation(
            prediction=predictions([opinion], answers)[0],
            context=context,
            network=self.network.explain(context),
            ontology=self.ontology.explain(context) if self.ontology else [],
            network_says=LABELS[answers.network[0].argmax()],
            ontology_says=LABELS[answers.ontology[0].argmax()] if spoke else None,
            reason=answers.decisions[0].reason,
        )

    def tuned(self, validation: Sequence[Opinion]) -> "Model":
        """This model with its confidence and its routing fitted to validation data."""
        (network, ontology), labels = self._ask(validation), labels_of(validation)
        tuning = replace(self.tuning, temperature=fit_temperature(network, labels))
        tuning = replace(
            tuning, routing=self.router.fit(tuning.calibrated(network), ontology, labels)
        )
        answers = replace(self, tuning=tuning)._route(network, ontology)
        routed = np.array([decision.by == "ontology" for decision in answers.decisions])
        said = ontology.argmax(1)
        agreed = said == answers.network.argmax(1)
        agreeing, overruling = (
            max(0.5, float(((said == labels)[cases].sum() + 1) / (cases.sum() + 2)))
            for cases in (routed & agreed, routed & ~agreed)
        )
        return replace(self, tuning=replace(tuning, agreeing=agreeing, overruling=overruling))

    def _ask(self, opinions: Sequence[Opinion]) -> tuple[Probabilities, Probabilities]:
        silent = np.full((len(opinions), len(LABELS)), np.nan)
        if not opinions:
            return silent, silent
        ontology = self.ontology.predict(opinions) if self.ontology else silent
        network = [
            self.network.predict(opinions[n : n + CHUNK]) for n in range(0, len(opinions), CHUNK)
        ]
        return or_uniform(np.concatenate(network)), ontology

    def _route(self, network: Probabilities, ontology: Probabilities) -> Answers:
        network = self.tuning.calibrated(network)
        decisions = checked_decisions(
            self.router.route(network, ontology, self.tuning.routing), ontology
        )
        routed = np.flatnonzero([decision.by == "ontology" for decision in decisions])
        # A rule has no probabilities, so its answer gets the accuracy that it had on validation.
        final, said = network.copy(), ontology[routed].argmax(1)
        agreed = said == network[routed].argmax(1)
        confidence = np.where(agreed, self.tuning.agreeing, self.tuning.overruling)
        final[routed] = (1 - confidence[:, None]) / (len(LABELS) - 1)
        final[routed, said] = confidence
        return Answers(network, ontology, decisions, final)


def checked_decisions(decisions: list[Decision], ontology: Probabilities) -> list[Decision]:
    if len(decisions) != len(ontology):
        raise AbsaError("The router must give one decision for each opinion.")
    for decision, spoke in zip(decisions, answered(ontology).tolist(), strict=True):
        if decision.by != "network" and not (decision.by == "ontology" and spoke):
            raise AbsaError(f"The router chose '{decision.by}', which gave no answer.")
    return decisions


def predictions(opinions: Sequence[Opinion], answers: Answers) -> list[Prediction]:
    best, rounded = answers.final.argmax(1).tolist(), answers.final.round(6).tolist()
    return [
        Prediction(
            **fields(replace(opinion, polarity=LABELS[label])),
            probabilities=dict(zip(LABELS, row, strict=True)),
            decided_by=decision.by,
            index=index,
        )
        for index, (opinion, label, row, decision) in enumerate(
            zip(opinions, best, rounded, answers.decisions, strict=True)
        )
    ]


def evaluation(opinions: Sequence[Opinion], answers: Answers) -> dict[str, Any]:
    """The scores on explicit opinions. Implicit ones are scored apart."""
    labels = labels_of(opinions)
    explicit = np.array([opinion.span is not None for opinion in opinions], bool)
    true, final = labels[explicit], answers.final[explicit]
    result = {
        "test": metrics.scores(final.argmax(1), true)
        | {"calibration_error": metrics.calibration_error(final, true)},
        "network": metrics.scores(answers.network[explicit].argmax(1), true),
        "ontology": metrics.abstaining_scores(answers.ontology[explicit], true),
    }
    if not explicit.all():
        result["implicit"] = metrics.scores(answers.final[~explicit].argmax(1), labels[~explicit])
    return result
