"""Difficulty as a model's error."""

import numpy as np

from absakit import LABELS
from absakit.arrays import Floats, Indices, Probabilities


def squared_error(probabilities: Probabilities, labels: Indices) -> Floats:
    """The paper's equation 11: the sum over j of (p_j - y_j)²."""
    return np.asarray(((probabilities - np.eye(len(LABELS))[labels]) ** 2).sum(1))
