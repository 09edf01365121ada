import numpy as np
import pytest
from support import SAMPLE

import absakit
from absakit_encoders import products, quantising, runtime

pytestmark = pytest.mark.skipif(not runtime.gains_by_int8(), reason="8 bits are for x86 alone")


def said(model, opinions):
    return np.array([list(p.probabilities.values()) for p in model.judge(opinions)])


@pytest.mark.parametrize("pair", [(127, 1), (64, 64), (127, -127), (-1, -127)])
def test_no_pair_of_weights_that_is_written_overflows(pair):
    assert products.sums_exactly(pair, products.of)


@pytest.mark.slow
@pytest.mark.xdist_group("ready")
def test_8_bits_keep_the_answers_and_a_harmed_model_does_without(monkeypatch):
    opinions, model = absakit.read(SAMPLE / "test.csv").opinions, absakit.load("general-fast")
    small = said(model, opinions)
    alone = np.concatenate([said(model, [opinion]) for opinion in opinions])
    assert alone == pytest.approx(small, abs=1e-5)  # float32 may round the last digit either way
    monkeypatch.setattr(quantising, "HARM", 0)
    spared = said(absakit.load("general-fast"), opinions)
    monkeypatch.setenv("ABSA_PRECISION", "bfloat16")
    assert (said(absakit.load("general-fast"), opinions) == spared).all()
    assert 0 < np.abs(small - spared).mean() < 0.02
