import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from absakit import metrics
from absakit.inference.calibration import fit_temperature, temper


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_scores_are_scikit_learns(pairs):
    predicted, labels = np.array(pairs).T
    ours = metrics.scores(predicted, labels)
    assert ours["accuracy"] == pytest.approx(accuracy_score(labels, predicted))
    assert ours["macro_f1"] == pytest.approx(f1_score(labels, predicted, average="macro"))


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    true = rng.dirichlet([1, 1, 1], 3000)
    labels, brash = (rng.random((3000, 1)) > true.cumsum(1)).sum(1), temper(true, 1 / 3)
    assert fit_temperature(brash, labels) == pytest.approx(3, rel=0.1)
    assert metrics.calibration_error(true, labels) < 0.04 < metrics.calibration_error(brash, labels)
