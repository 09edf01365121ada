from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE, TOY, WORDS

import absakit
from absakit import AbsaError, Epoch, InputError, Opinion, Stage
from absakit.training import resolve, score
from absakit.training.course import checked_stages
from absakit.training.loop import Lesson, teach

NEGATIVE = """
import absakit, numpy as np

def stages(course, options):
    weights = [1.0 if o.polarity == "negative" else 1e-3 for o in course.opinions]
    yield absakit.Stage(np.arange(len(weights)), 3, weights)

@absakit.hookimpl
def absa_curricula():
    return [absakit.Component("gloomy", "", absakit.CurriculumOptions, stages)]
"""


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=40), st.integers(0, 99))
def test_a_learner_that_takes_no_weights_meets_each_opinion_that_often(weights, seed):
    class Counting:
        def train(self, opinions, epoch):
            met.update(int(opinion.text) for opinion in opinions)
            return 1

    met, opinions = Counter(), [Opinion(str(n)) for n in range(len(weights))]
    teach(Counting(), Lesson("", opinions, [], None, weights=np.array(weights)), Epoch(seed, None))
    assert met.total() == len(weights)
    assert all(abs(met[n] - w / np.mean(weights)) <= 1 + 1e-6 for n, w in enumerate(weights))


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan], [1, np.inf]])
def test_weights_that_could_not_be_trained_on_are_refused(weights):
    with pytest.raises(AbsaError, match="needs weights"):
        list(checked_stages([Stage(np.arange(2), weights=weights)], 2))


@pytest.mark.parametrize(
    "network",
    ["words", *(pytest.param(x, marks=pytest.mark.slow) for x in ("lcr-rot-hop++", "joint"))],
)
def test_weights_reach_every_network(plugin, network):
    plugin("gloomy", NEGATIVE)
    own = {"encoder": str(TOY), "classifier.learning_rate": 0.01} if network != "words" else {}
    run = absakit.run(own, classifier=network, curriculum="gloomy", ontology="none")
    said = np.sum(run.metrics["network"]["confusion"], 0)
    assert said[absakit.LABELS.index("negative")] > 0.7 * said.sum()  # about a third truly are


@pytest.mark.parametrize("scorer", ["confidence", "margin", "transfer"])
def test_scorers_that_ask_a_network_find_changed_labels_hard(scorer, words_run):
    from absakit.data.splits import with_noise

    true = absakit.read(SAMPLE / "train.csv").opinions
    noisy = with_noise(true, 0.1, np.random.default_rng(0))
    own = {"scorer": "dynamics", "scorer.measure": scorer}
    own = {"scorer": "transfer", "scorer.model": str(words_run)} if scorer == "transfer" else own
    hard = score(resolve(WORDS, own), noisy)
    changed = np.array([a != b for a, b in zip(true, noisy, strict=True)])
    assert np.median(hard[changed]) > np.quantile(hard[~changed], 0.6)


def test_a_scorer_is_refused_beside_a_curriculum_that_reads_none():
    with pytest.raises(InputError, match="goes by losses"):
        resolve({"curriculum": "superloss", "scorer": "length"})
