from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK, SAMPLE

import absakit
from absakit import LABELS, Course, CurriculumOptions, Opinion, registry
from absakit.splits import share_of_each_bucket
from absakit_curricula import CompetenceOptions, schedules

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


@given(st.integers(10, 400), st.integers(1, 10))
def test_the_papers_protocol_holds_out_a_fifth_of_every_bucket(n, k):
    order = np.random.default_rng(n).permutation(n)
    held = share_of_each_bucket(order, 0.2, np.random.default_rng(0))
    assert all(abs(held[b].sum() - len(b) / 5) <= 2 for b in np.array_split(order, k))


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


@pytest.mark.parametrize(
    ("scorer", "curriculum"),
    list(
        product(*([entry.name for entry in registry.of_kind(k)] for k in ("scorer", "curriculum")))
    ),
)
def test_every_scorer_works_with_every_curriculum(scorer, curriculum):
    from absakit.config import resolve
    from absakit.fitting import fit

    quick = {"scorer.epochs": 2} if scorer == "swn-aux" else {}
    config = resolve(QUICK, {"scorer": scorer, "curriculum": curriculum, "ontology": "none"}, quick)
    report = fit(config, absakit.read(SAMPLE / "test.csv").opinions, [], {}).report
    assert len(report["stages"]) == {"none": 1, "competence": 4}.get(curriculum, 3)
    assert sum(stage["size"] for stage in report["stages"]) >= report["sizes"]["train"]
    assert all(stage["updates"] >= stage["size"] for stage in report["stages"])


def test_the_papers_features():
    from absakit_scorers.sentiwordnet import sums
    from absakit_scorers.swn_aux import features

    words, positive, negative, _ = sums("The soup was delicious!")
    assert words == 4
    assert positive > 0.5 > negative  # "delicious" is only a satellite adjective
    both = "The soup was delicious, the service awful."
    table = features(
        [
            Opinion(both, 4, 8, "FOOD"),
            Opinion(both, 28, 35, "SERVICE"),
            Opinion("Nice wine list", 5, 14, "DRINKS"),
        ]
    )
    assert table.shape == (3, 13 + 3)
    assert (table.min(), table.max()) == (0, 1)
    assert table[:, 5].tolist() == [1, 1, 0]  # A, the number of aspects in the sentence


def test_cross_review_finds_a_mislabelled_opinion_hard():
    from absakit_scorers import CrossReviewOptions, cross_review

    pairs = [("great", "positive"), ("awful", "negative")] * 30 + [("great", "negative")]
    opinions = [Opinion(f"soup {w} {n}", 0, 4, None, label) for n, (w, label) in enumerate(pairs)]
    assert cross_review.score(opinions, CrossReviewOptions(), 0).argmax() == 60
