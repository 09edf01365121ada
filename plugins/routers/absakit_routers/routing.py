"""Each router says who decides each opinion, and why."""

from dataclasses import dataclass

from absakit import Decision, Options
from absakit.arrays import Indices, Probabilities, answered
from absakit_routers import ValidatedOptions

ABSTAINED = Decision("network", "The ontology has no answer.")
THRESHOLDS = (0.6, 0.8, 1.0)


@dataclass(frozen=True)
class FixedRule:
    options: Options

    def fit(self, network: Probabilities, ontology: Probabilities, labels: Indices) -> None:
        return None


class NetworkOnly(FixedRule):
    def route(self, network: Probabilities, ontology: Probabilities, _: None) -> list[Decision]:
        return [Decision("network", "This router always takes the network.")] * len(network)


class OntologyFirst(FixedRule):
    def route(self, network: Probabilities, ontology: Probabilities, _: None) -> list[Decision]:
        first = Decision("ontology", "The ontology has an answer, and this router takes it first.")
        return [first if spoke else ABSTAINED for spoke in answered(ontology)]


@dataclass(frozen=True)
class Validated:
    """Lets the ontology decide up to the network confidence at which it provably helps."""

    options: ValidatedOptions

    def fit(self, network: Probabilities, ontology: Probabilities, labels: Indices) -> float:
        """The threshold with the largest gain that passes a sign test, or 0 if none does."""
        from scipy.special import bdtrc

        gain = (ontology.argmax(1) == labels).astype(int) - (network.argmax(1) == labels)
        best, best_gain = 0.0, 0
        for threshold in THRESHOLDS:
            changed = gain[answered(ontology) & (network.max(1) <= threshold) & (gain != 0)]
            chance = bdtrc((changed > 0).sum() - 1, len(changed), 0.5)
            if changed.sum() > best_gain and chance <= self.options.significance / len(THRESHOLDS):
                best, best_gain = threshold, changed.sum()
        return best

    def route(
        self, network: Probabilities, ontology: Probabilities, threshold: float
    ) -> list[Decision]:
        helps = (
            f"In validation the ontology helped where the network was up to {threshold:.0%} sure"
        )
        unsure = Decision("ontology", f"{helps}, as it is here.")
        sure = Decision("network", f"{helps}; here it is surer.")
        if not threshold:
            sure = Decision("network", "Validation data did not show that the ontology helps.")
        return [
            ABSTAINED if not spoke else unsure if confidence <= threshold else sure
            for spoke, confidence in zip(answered(ontology), network.max(1), strict=True)
        ]
