"""HAABSA++'s two steps: a network, an ontology, and a router that chooses between their answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from absakit.arrays import Probabilities, answered, labels_of, or_uniform
from absakit.data.sentences import focus
from absakit.errors import AbsaError
from absakit.inference.calibration import fit_temperature, temper
from absakit.opinions import LABELS, Opinion
from absakit.protocols import Classifier, Decision, Finder, Router

CHUNK = 2048
CHUNK_CHARACTERS = 400_000
Item = TypeVar("Item", str, Opinion)


def chunked(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """As many texts or opinions as a network gets at once, which bounds its memory."""
    start, texts, size = 0, set(), 0
    for end, item in enumerate(items, 1):
        text = item if isinstance(item, str) else item.text
        size += 0 if text in texts else len(text)
        texts.add(text)
        if end - start == CHUNK or size >= CHUNK_CHARACTERS or end == len(items):
            yield items[start:end]
            start, texts, size = end, set(), 0


def shown(classifier: object, opinions: Sequence[Opinion]) -> list[Opinion]:
    """A finder reads whole texts. Any other classifier gets the aspect's own sentence."""
    return list(opinions) if isinstance(classifier, Finder) else list(map(focus, opinions))


def ask(classifier: Classifier | None, opinions: Sequence[Opinion]) -> Probabilities:
    """The one way to a classifier's `predict`, so that it is never shown a label or a phrase."""
    if classifier is None or not opinions:
        return np.full((len(opinions), len(LABELS)), np.nan)
    blind = [
        Opinion(o.text, o.start, o.end, o.category, None, o.review)
        for o in shown(classifier, opinions)
    ]
    return np.concatenate([classifier.predict(part) for part in chunked(blind)])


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
        return temper(or_uniform(network), self.temperature, self.neutral_odds)


@dataclass(frozen=True)
class Answers:
    network: Probabilities
    ontology: Probabilities
    decisions: list[Decision]
    final: Probabilities


@dataclass(frozen=True)
class Hybrid:
    network: Classifier
    ontology: Classifier | None
    router: Router
    tuning: Tuning

    def answer(self, opinions: Sequence[Opinion], network: Probabilities | None = None) -> Answers:
        """What each classifier says, who decides, and the probabilities that follow.

        `network` is what that said already, as it found the opinions.
        """
        network = ask(self.network, opinions) if network is None else network
        return self._route(network, ask(self.ontology, opinions))

    def tuned(self, validation: Sequence[Opinion]) -> "Hybrid":
        """With its confidence and its routing fitted to validation data."""
        network, ontology = ask(self.network, validation), ask(self.ontology, validation)
        labels = labels_of(validation)
        tuning = replace(self.tuning, temperature=fit_temperature(or_uniform(network), labels))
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
