import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK, SAMPLE

import absakit
from absakit.data import Examples
from absakit.data.splits import share_of_each_bucket
from absakit.training import divide, resolve


def sides(opinions, *settings):
    return [side.opinions for side in divide(resolve(*settings), Examples(opinions))]


def test_without_a_test_file_whole_reviews_are_held_out():
    data = absakit.run(QUICK, train=SAMPLE / "train.csv").metrics["data"]
    assert data["test"]["opinions"] == pytest.approx(0.15 * 495, abs=3)
    assert data["test_texts_in_training"] == 0
    assert data["test"]["texts_without_aspects"] > 0


def test_validation_shares_no_review_with_training():
    opinions = [absakit.Opinion(f"t{n}", 0, 1, None, "positive", f"r{n // 4}") for n in range(200)]
    train, validation = sides(opinions)
    assert not {o.review for o in train} & {o.review for o in validation}
    assert len(validation) == pytest.approx(30, abs=2)


def test_noise_and_fraction_touch_only_training():
    opinions = absakit.read(SAMPLE / "train.csv").opinions
    clean, validation = sides(opinions)
    noisy, same = sides(opinions, {"training.label_noise": 0.2})
    assert np.mean([a != b for a, b in zip(clean, noisy, strict=True)]) == pytest.approx(0.2, 0.02)
    half, still = sides(opinions, {"training.fraction": 0.5})
    assert len(half) == pytest.approx(len(clean) / 2, abs=2)
    assert validation == same == still


@given(st.integers(10, 400), st.integers(1, 10))
def test_the_papers_protocol_holds_out_a_fifth_of_every_bucket(n, k):
    order = np.random.default_rng(n).permutation(n)
    held = share_of_each_bucket(order, 0.2, np.random.default_rng(0))
    assert all(abs(held[b].sum() - len(b) / 5) <= 2 for b in np.array_split(order, k))
