import numpy as np
import pytest

from absakit_experiments import statistics


def claims(rng, seeds, seed_noise, effect):
    """One simulated comparison on 650 opinions in 90 reviews. Is a difference claimed?"""
    reviews = np.sort(np.arange(650) % 90)
    ease = rng.normal(1.9, 1, 650) + rng.normal(0, 0.7, 90)[reviews]

    def arm(shift):
        taste = rng.normal(0, 0.3, 90)[reviews]
        luck = rng.normal(0, seed_noise, (seeds, 1)) + rng.normal(0, 0.5, (seeds, 650))
        right = ease + shift + taste + luck > 0
        counts = [[np.bincount(reviews, own), np.bincount(reviews)] for own in right]
        return np.transpose(counts, (0, 2, 1))[:, :, None]

    return statistics.paired_difference(arm(effect), arm(0), draws=1000).p < 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("seeds", "seed_noise"), [(5, 0.0), (5, 0.1), (5, 0.6), (2, 0.6)])
def test_no_true_difference_is_rarely_claimed(seeds, seed_noise):
    rng = np.random.default_rng(0)
    assert np.mean([claims(rng, seeds, seed_noise, 0) for _ in range(600)]) <= 0.06


def test_a_planted_difference_is_found():
    rng = np.random.default_rng(0)
    assert np.mean([claims(rng, 5, 0.1, -0.45) for _ in range(100)]) >= 0.9


def test_an_interval_stays_within_what_an_accuracy_can_differ_by():
    right, wrong = ([[[hits, 1.0]]] * 4 for hits in (1, 0))
    found = statistics.paired_difference(np.array([right, wrong]), np.array([right, right]))
    assert (found.low, found.high) == (-1, 1)


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
