import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from absakit import LABELS, Course, CurriculumOptions, Opinion
from absakit_curricula import CompetenceOptions, SmallLossOptions, SuperLossOptions, schedules

examples = st.lists(st.tuples(st.integers(0, 5), st.sampled_from(LABELS)), min_size=1, max_size=60)


def course(pairs, options, losses=None):
    opinions = [Opinion("x", 0, 1, None, label) for _, label in pairs]
    difficulty = np.array([float(value) for value, _ in pairs])
    return Course(opinions, options, np.random.default_rng(0), lambda: difficulty, losses)


@given(examples, st.integers(1, 70))
def test_buckets_are_a_stable_near_equal_cut_and_the_algorithms_use_them(pairs, k):
    options = CurriculumOptions(k=k)
    buckets = [b.tolist() for b in schedules.one_pass(course(pairs, options), options)]
    order = sorted(range(len(pairs)), key=lambda n: pairs[n][0])
    assert [n for bucket in buckets for n in bucket] == order
    assert 0 <= max(map(len, buckets)) - min(map(len, buckets)) <= 1 <= min(map(len, buckets))
    steps = [s.tolist() for s in schedules.baby_steps(course(pairs, options), options)]
    assert steps == [order[:end] for end in np.cumsum([len(bucket) for bucket in buckets])]


@given(examples, st.integers(1, 8), st.booleans())
def test_balanced_buckets_have_the_class_mix_and_keep_each_classs_order(pairs, k, reverse):
    made = course(pairs, CurriculumOptions(k=k, balanced=True, reverse=reverse))
    for label in LABELS:
        own = [pairs[n][0] for n in made.order() if pairs[n][1] == label]
        assert own == sorted(own, reverse=reverse)
        for bucket in made.buckets():
            count = sum(pairs[n][1] == label for n in bucket)
            assert abs(count - len(bucket) * len(own) / len(pairs)) <= 2


def test_competence_draws_from_the_easiest_fraction():
    options = CompetenceOptions(k=4, initial=0.1, epochs=2)
    *paced, last = schedules.competence(
        course([(n, "positive") for n in range(500)], options), options
    )
    draws = np.concatenate([stage.indices for stage in paced])
    limit = 500 * np.sqrt(np.arange(1000) * (1 - 0.01) / 1000 + 0.01)
    assert (draws <= limit).all()
    assert (draws / limit).mean() == pytest.approx(0.5, abs=0.05)
    assert len(last.indices) == 500


def test_self_paced_ranks_again_by_loss():
    options = CurriculumOptions(k=3)
    made = course([(n, "positive") for n in range(6)], options, lambda: -np.arange(6.0))
    assert [s.tolist() for s in schedules.self_paced(made, options)][:2] == [[0, 1], [5, 4, 3, 2]]


def test_small_loss_leaves_out_a_growing_share_of_the_highest_losses():
    options = SmallLossOptions(k=4, drop=0.4, ramp=2)
    made = course([(0, "positive")] * 10, options, lambda: -np.arange(10.0))
    least = [stage.indices.min() for stage in schedules.small_loss(made, options)]
    assert least == [0, 2, 4, 4]


def test_superloss_gives_the_confidence_that_minimises_its_loss():
    options, losses = SuperLossOptions(k=2, regularity=1), np.array([0.5, 0.9, 1.0, 1.6])
    *_, last = schedules.superloss(course([(0, "positive")] * 4, options, lambda: losses), options)
    sigma = np.linspace(0.01, 2.5, 10_000)[:, None]
    best = sigma[((losses - 1) * sigma + np.log(sigma) ** 2).argmin(0), 0]
    assert last.weights == pytest.approx(best, abs=1e-3)
