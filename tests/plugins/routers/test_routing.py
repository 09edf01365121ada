import numpy as np
import pytest
from support import QUICK, SAMPLE

import absakit
from absakit_routers import ValidatedOptions
from absakit_routers.routing import Validated


def simulated(rng, size, network_skill, ontology_skill, blur=1.0):
    """Each sees the label through noise of its own. With no skill, the ontology echoes."""
    labels = rng.integers(2, size=size)
    seen, read = ((1 - 2 * labels) * s + rng.normal(size=size) for s in (network_skill, 1.5))
    positive = 1 / (1 + np.exp(-2 * network_skill * seen / blur))
    said = (read if ontology_skill else seen + rng.normal(size=size)) < 0
    ontology = np.where(rng.random((size, 1)) < 0.7, np.eye(3)[said.astype(int)], np.nan)
    return np.column_stack([positive, 1 - positive, np.zeros(size)]), ontology, labels


def test_the_validated_router_finds_a_gain_from_a_small_validation_set():
    rng, router = np.random.default_rng(0), Validated(ValidatedOptions())
    network, ontology, labels = simulated(rng, 5000, 1.3, True)
    for _ in range(10):
        threshold = router.fit(*simulated(rng, 250, 1.3, True))
        routed = np.array([d.by == "ontology" for d in router.route(network, ontology, threshold)])
        hybrid = np.where(routed, ontology.argmax(1), network.argmax(1))
        assert np.mean(hybrid == labels) > np.mean(network.argmax(1) == labels) + 0.02


@pytest.mark.parametrize("blur", [1, 2])
def test_the_validated_router_ignores_an_ontology_that_only_echoes_the_network(blur):
    rng, router = np.random.default_rng(0), Validated(ValidatedOptions())
    assert (
        np.mean([router.fit(*simulated(rng, 250, 1.3, False, blur)) > 0 for _ in range(100)]) < 0.07
    )


def test_the_ontologys_confidence_is_its_record_with_the_network_and_against_it():
    opinions = absakit.read(SAMPLE / "test.csv").opinions
    answers = (
        absakit.run(QUICK, router="ontology-first").load().hybrid.tuned(opinions).answer(opinions)
    )
    said = answers.final.argmax(1)
    decided = np.array([decision.by == "ontology" for decision in answers.decisions])
    agreed, right = said == answers.network.argmax(1), said == [o.label for o in opinions]
    for cases in (decided & agreed, decided & ~agreed):
        assert cases.any()
        assert answers.final.max(1)[cases] == pytest.approx(
            (right[cases].sum() + 1) / (cases.sum() + 2)
        )
    assert answers.final.sum(1) == pytest.approx(1)
