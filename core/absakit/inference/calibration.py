"""Temperature scaling (Guo et al., 2017), and a thumb on the scale for the rare neutral class."""

import numpy as np

from absakit.arrays import Indices, Probabilities, losses
from absakit.opinions import LABELS


def temper(
    probabilities: Probabilities, temperature: float, neutral_odds: float = 1.0
) -> Probabilities:
    scaled = probabilities.clip(min=1e-12) ** (1 / temperature)
    scaled[:, LABELS.index("neutral")] *= neutral_odds
    return np.asarray(scaled / scaled.sum(1, keepdims=True))


def fit_temperature(probabilities: Probabilities, labels: Indices) -> float:
    """The likeliest temperature. A prior holds it near 1 when validation data is scarce."""

    def cost(temperature: float) -> float:
        misfit = losses(temper(probabilities, temperature), labels).sum()
        return float(misfit + 2 * np.log(temperature) ** 2)

    return float(min(np.geomspace(1 / 8, 8, 121), key=cost))
