"""Each router says who decides each opinion, and why."""

from dataclasses import dataclass

from absakit import Decision, Options
from absakit.arrays import Indices, Probabilities, answered
from absakit_routers import ValidatedOptions
from absakit_routers.evidence import break_even

ABSTAINED = Decision("network", "The ontology has no answer.")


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
    """Lets the ontology decide where the network is unsure, if validation shows that it helps."""

    options: ValidatedOptions

    def fit(self, network: Probabilities, ontology: Probabilities, labels: Indices) -> float:
        """The confidence at which the ontology outweighs the network, or 0 if it adds nothing."""
        spoke = answered(ontology)
        network, said, labels = network[spoke], ontology[spoke].argmax(1), labels[spoke]
        threshold, chance = break_even(network, said, labels)
        gain = (said == labels).astype(int) - (network.argmax(1) == labels)
        helps = chance <= self.options.significance and gain[network.max(1) <= threshold].sum() > 0
        return threshold if helps else 0.0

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
