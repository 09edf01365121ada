"""Names for the arrays that pass between components."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from absakit.opinions import Opinion

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Probabilities = NDArray[np.float64]
"""One row for each opinion, one column for each of `LABELS`. A row of NaN is an abstention."""


def labels_of(opinions: Sequence[Opinion]) -> Indices:
    return np.array([opinion.label for opinion in opinions], dtype=np.intp)


def answered(probabilities: Probabilities) -> Mask:
    return ~np.isnan(probabilities[:, 0])


def or_uniform(probabilities: Probabilities) -> Probabilities:
    """Reads each abstention as an even guess, for where an answer is needed."""
    return np.nan_to_num(np.asarray(probabilities, np.float64), nan=1 / probabilities.shape[1])


def losses(probabilities: Probabilities, labels: Indices) -> Floats:
    """The cross-entropy of each row."""
    return np.asarray(-np.log(probabilities[np.arange(len(labels)), labels].clip(min=1e-12)))
