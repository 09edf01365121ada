"""Is a difference real, given that both the seeds and the test reviews are samples?"""

from dataclasses import dataclass

import numpy as np

from absakit.arrays import Floats
from absakit_experiments.measures import score

DRAWS = 20_000
LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    mean: float
    low: float
    high: float
    p: float


def paired_difference(arm: Floats, baseline: Floats, draws: int = DRAWS) -> Difference:
    """Each has the `tallies` of each seed, of which it needs two.

    Each draw resamples whole reviews, since a review's opinions go together, and resamples the
    seeds' mean from Student's t. A plain bootstrap of five seeds is too narrow: where seeds are
    the main noise, it finds a difference that is not there about one time in seven.
    """
    rng, (seeds, reviews) = np.random.default_rng(0), arm.shape[:2]

    def gains(times: Floats) -> Floats:
        """[draw, seed], where each draw has each review so many times."""
        ours, theirs = (score(np.tensordot(times, own, (1, 1))) for own in (arm, baseline))
        return np.asarray(ours - theirs)

    even, (found,) = np.full(reviews, 1 / reviews), gains(np.ones((1, reviews)))
    picks = (rng.multinomial(reviews, even, 100).astype(float) for _ in range(draws // 100))
    by_review = np.concatenate([gains(times).mean(1) for times in picks])
    seed_error = found.std(ddof=1) / np.sqrt(seeds)
    means = by_review + seed_error * rng.standard_t(seeds - 1, len(by_review))
    low, high = np.quantile(means, [LEVEL / 2, 1 - LEVEL / 2]).clip(-1, 1)
    beyond = min((means <= 0).sum(), (means >= 0).sum())
    p = min(1.0, 2 * (beyond + 1) / (len(means) + 1))
    return Difference(float(found.mean()), float(low), float(high), float(p))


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
