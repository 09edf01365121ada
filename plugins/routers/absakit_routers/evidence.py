"""How much the ontology's answer tells, beyond what the network knows.

The two disagree on too few validation opinions for a count of who was right to show anything. A
logistic regression also learns from how often the network doubted an answer that they share.
"""

import numpy as np

from absakit.arrays import Floats, Indices, Probabilities

PRIOR_MEAN = np.array([1.0, 0.0])
PRIOR_SD = np.array([1.0, 3.0])
"""Of the weight on the network's log-odds, which are calibrated, and of the ontology's bonus."""


def break_even(network: Probabilities, said: Indices, labels: Indices) -> tuple[float, float]:
    """The network confidence that the ontology's answer cancels, and that bonus's p-value."""
    from scipy.optimize import minimize
    from scipy.special import expit, ndtr

    rows, logs = np.arange(len(said)), np.log(network.clip(min=1e-12))
    rival = np.where(np.arange(network.shape[1]) == said[:, None], -np.inf, logs).argmax(1)
    log_odds = logs[rows, said] - logs[rows, rival]
    side = (labels == said).astype(int) - (labels == rival)  # 0 where neither is right

    def cost(weights: Floats) -> float:
        misfit = np.logaddexp(0, -side * (weights[0] * log_odds + weights[1])).sum()
        return float(misfit + (((weights - PRIOR_MEAN) / PRIOR_SD) ** 2).sum() / 2)

    with_bonus, without = (
        minimize(cost, PRIOR_MEAN, bounds=[(1e-3, None), (0, most)]) for most in (None, 0)
    )
    weight, bonus = with_bonus.x
    chance = ndtr(-np.sqrt(max(0, 2 * (without.fun - with_bonus.fun))))  # a likelihood-ratio test
    return round(float(expit(bonus / weight)), 3), float(chance)
