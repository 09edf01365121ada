"""Is a difference real, given that both the seeds and the test reviews are samples?"""

from dataclasses import dataclass

import numpy as np

from absakit.arrays import Floats, Indices

DRAWS = 20_000
LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    mean: float
    low: float
    high: float
    p: float


def paired_difference(gains: Floats, reviews: Indices, draws: int = DRAWS) -> Difference:
    """`gains[seed, opinion]` is an arm's correctness less the baseline's. It needs two seeds.

    Each draw resamples whole reviews, since a review's opinions go together, and resamples the
    seeds' mean from Student's t. A plain bootstrap of five seeds is too narrow: where seeds are
    the main noise, it finds a difference that is not there about one time in seven.
    """
    rng, seeds = np.random.default_rng(0), len(gains)
    totals, sizes = np.bincount(reviews, gains.mean(0)), np.bincount(reviews)
    picks = (rng.integers(len(sizes), size=(100, len(sizes))) for _ in range(draws // 100))
    by_review = np.concatenate([totals[pick].sum(1) / sizes[pick].sum(1) for pick in picks])
    seed_error = gains.mean(1).std(ddof=1) / np.sqrt(seeds)
    means = by_review + seed_error * rng.standard_t(seeds - 1, len(by_review))
    low, high = np.quantile(means, [LEVEL / 2, 1 - LEVEL / 2]).clip(-1, 1)
    beyond = min((means <= 0).sum(), (means >= 0).sum())
    p = min(1.0, 2 * (beyond + 1) / (len(means) + 1))
    return Difference(float(gains.mean()), float(low), float(high), float(p))


def holm(p_values: list[float]) -> list[float]:
    """Corrects for trying several arms against one baseline."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    scaled = np.array(p_values)[order] * np.arange(len(p_values), 0, -1)
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return [float(p) for p in corrected]


def verdict(difference: Difference, corrected_p: float) -> str:
    if corrected_p >= LEVEL:
        return "no clear difference"
    return "helps" if difference.mean > 0 else "hurts"
