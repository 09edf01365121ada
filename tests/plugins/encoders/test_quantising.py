import numpy as np
import pytest
from support import SAMPLE

import absakit
from absakit_encoders import quantising, runtime

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ready")]


def said(model, opinions):
    return np.array([list(p.probabilities.values()) for p in model.judge(opinions)])


def test_8_bits_keep_the_answers_and_a_harmed_model_does_without(monkeypatch):
    if not runtime.gains_by_int8():
        pytest.skip("this processor has no 8-bit products")
    opinions, model = absakit.read(SAMPLE / "test.csv").opinions, absakit.load("general-fast")
    small = said(model, opinions)
    assert (np.concatenate([said(model, [opinion]) for opinion in opinions]) == small).all()
    monkeypatch.setattr(quantising, "HARM", 0)
    spared = said(absakit.load("general-fast"), opinions)
    monkeypatch.setenv("ABSA_PRECISION", "bfloat16")
    assert (said(absakit.load("general-fast"), opinions) == spared).all()
    assert 0 < np.abs(small - spared).mean() < 0.02
