import numpy as np
import pytest
from safetensors.numpy import load_file
from support import FIXTURES, PIZZA, TOY, WORDS, absa

import absakit
from absakit import InputError


@pytest.mark.slow
@pytest.mark.parametrize("network", [{"classifier.units": 4}, {"classifier": "finetune"}], ids=str)
def test_training_goes_on_from_a_runs_weights_by_name(network):
    first = absakit.run(network | {"training.updates": 8}, encoder=TOY, out="first")
    absakit.run(
        {"classifier.learning_rate": 1e-12, "training.updates": 2},
        start_from="first",
        seed=1,
        out="second",
    )
    before, after = (
        load_file(f"{run}/model/network/weights.safetensors") for run in ("first", "second")
    )
    assert "classify/kernel" in before
    for name, weight in before.items():
        np.testing.assert_allclose(after[name], weight, atol=1e-6)
    with pytest.raises(InputError, match="--from needs"):
        absakit.run(start_from=first.folder, encoder=FIXTURES / "encoders/distilbert")


def test_format_1_says_that_it_cannot_be_trained_further():
    assert "format 1" in absa("run --from", FIXTURES / "format-1-lcr", status=2).stderr


def test_a_classifier_that_cannot_start_from_a_run_is_refused(words_run):
    with pytest.raises(InputError, match="can't start from"):
        absakit.run(start_from=words_run)


def test_an_extractor_that_fits_once_needs_no_loop(plugin):
    plugin("pizza", PIZZA)
    model = absakit.run(WORDS, extract=True, extractor="pizza").load()
    assert [said.aspect for said in model.predict(["Hello. Great pizza"])] == ["pizza"]
