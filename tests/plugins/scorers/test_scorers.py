from itertools import product

import pytest
from support import QUICK, SAMPLE

import absakit
from absakit import Opinion, registry


@pytest.mark.parametrize(
    ("scorer", "curriculum"),
    list(
        product(*([entry.name for entry in registry.of_kind(k)] for k in ("scorer", "curriculum")))
    ),
)
def test_every_scorer_works_with_every_curriculum(nltk, scorer, curriculum):
    from absakit.training import Filled, fit, resolve

    quick = {"scorer.epochs": 2} if scorer == "swn-aux" else {}
    config = resolve(
        Filled(QUICK | {"scorer": scorer, "curriculum": curriculum, "ontology": "none"} | quick)
    )
    report = fit(config, absakit.read(SAMPLE / "test.csv").examples, [], {}).report
    assert len(report["stages"]) == {"none": 1, "competence": 4}.get(curriculum, 3)
    assert sum(stage["size"] for stage in report["stages"]) >= report["sizes"]["train"]
    assert all(stage["updates"] >= stage["size"] for stage in report["stages"])


def test_the_papers_features(nltk):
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


def test_a_word_before_an_inner_full_stop_is_scored(nltk):
    from absakit_scorers.sentiwordnet import sums

    assert sums("The pizza was awful. It was cold.") == sums("The pizza was awful . It was cold.")
