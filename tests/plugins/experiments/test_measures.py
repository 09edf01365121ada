import pytest
from support import PIZZA, QUICK_FLAGS, SAMPLE, WORDS, absa, absa_json

import absakit
from absakit.inference import evaluate_file
from absakit_experiments import measures


def test_tallies_add_up_to_the_scores_that_evaluate_gives(plugin):
    plugin("pizza", PIZZA)
    model = absakit.run(WORDS, extract=True, extractor="pizza").load()
    figures = evaluate_file(model, SAMPLE / "train.csv")
    examples = absakit.read(SAMPLE / "train.csv", labelled=True).examples
    for metric in ("accuracy", "macro_f1", "f1", "f1_with_polarity"):
        found = measures.score(measures.tallies(model, examples, metric).sum(0))
        assert found == pytest.approx((figures["network"] | figures["extraction"])[metric])
        assert found > 0


@pytest.mark.slow
def test_compare_and_tune_go_by_the_metric():
    line = f"compare --curriculum none,one-pass --seeds 2 {QUICK_FLAGS}"
    none, other = absa_json(line, "--metric Macro-F1")
    assert other["difference"] == pytest.approx(other["macro_f1"] - none["macro_f1"])
    assert "lacks the labels" in absa(line, "--metric triplet_f1", status=2).stderr
    tuned = absa("tune --classifier words --trials 2 --metric macro-f1 --set training.max_epochs=2")
    assert "Validation macro-f1" in tuned.stdout
