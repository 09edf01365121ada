import numpy as np
import pytest

from absakit import Prediction
from absakit_analysis.facets import Facet, Facets
from absakit_analysis.figures import Figures
from absakit_analysis.findings import standing_out
from absakit_analysis.reviews import Review

TOPICS = ["tea", "staff", "seats"]
MONTHS = [f"2026-{month:02}" for month in range(1, 13)]


def review(row, said):
    opinions = [Prediction("", None, None, None, None, feeling, {}, "", 0) for _, feeling in said]
    return Review(row, "", {}, None, opinions, [topic for topic, _ in said])


def figures(complaints, **facets):
    """`complaints` is [reviews, topics]."""
    reviews = [
        review(row, [(TOPICS[n], "negative") for n in np.flatnonzero(own)])
        for row, own in enumerate(complaints)
    ]
    return Figures(reviews, TOPICS, Facets(**{k: Facet(k, list(v)) for k, v in facets.items()}))


def test_a_rant_counts_once_and_a_neutral_mention_is_neither():
    reviews = [review(0, [("tea", "negative")] * 9), review(1, [("tea", "neutral")]), review(2, [])]
    counted = Figures(reviews, TOPICS, Facets())
    assert [counted.share("tea", x) for x in (None, "negative", "positive")] == [
        (2, 3),
        (1, 3),
        (0, 3),
    ]


def test_chance_gives_no_change_and_a_planted_one_is_found_once():
    rng, alarms = np.random.default_rng(0), 0
    months = np.repeat(MONTHS, 150)
    for _ in range(20):
        complaints = rng.random((len(months), 3)) < 0.1
        alarms += bool(figures(complaints, period=months).changes)
    assert alarms <= 1
    complaints[months >= "2026-07", 1] |= rng.random(900) < 0.25
    changes = figures(complaints, period=months).changes
    assert [(x.topic, x.where, x.higher) for x in changes] == [("staff", "2026-07", True)]


def test_a_tiny_group_does_not_top_the_ranking():
    groups = ["tiny"] * 2 + ["bad"] * 200 + ["usual"] * 800
    complaints = np.random.default_rng(0).random((len(groups), 3)) < 0.1
    complaints[:80, 0] = True
    assert [(x.where, x.topic) for x in standing_out(figures(complaints, group=groups))] == [
        ("bad", "tea")
    ]


def test_a_complaint_that_only_comes_with_another_is_not_linked_to_the_rating():
    rng = np.random.default_rng(0)
    complaints = rng.random((2000, 3)) < 0.2
    complaints[:, 2] |= complaints[:, 1] & (rng.random(2000) < 0.7)
    stars = 4.5 - 2 * complaints[:, 1] + rng.normal(0, 0.5, 2000)
    links = {x.topic: x for x in figures(complaints, rating=[None, *stars[1:]]).links}
    assert links["staff"].difference == pytest.approx(-2, abs=0.1)
    assert links["staff"].low < links["staff"].difference < links["staff"].high < 0
    assert abs(links["seats"].difference) < 0.1
