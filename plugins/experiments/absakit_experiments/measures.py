"""The scores that `compare` and `tune` can go by, as counts that add up over reviews."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from absakit import LABELS, InputError, Model
from absakit.arrays import Floats, labels_of
from absakit.data import Examples, review_numbers
from absakit.inference import extraction_sets, found_in
from absakit.options import unknown
from absakit.training import Filled

EXTRACTION = ("f1", "f1_with_polarity", "triplet_f1", "quad_f1", "category_f1")
METRICS = ("accuracy", "macro_f1", *EXTRACTION)


def named(metric: str) -> str:
    if (name := metric.casefold().replace("-", "_")) not in METRICS:
        raise unknown("metric", metric, METRICS)
    return name


def measuring(metric: str) -> Filled:
    """Settings that train only what this metric measures. No metric measures the ontology."""
    return Filled({"ontology": "none", "extract": metric in EXTRACTION, "training.curve_size": 0})


def check(metric: str, sets: Iterable[Examples]) -> None:
    if metric in EXTRACTION and any(metric not in extraction_sets([], own) for own in sets):
        raise InputError(f"The data lacks the labels that {metric} needs. Choose another --metric.")


def tallies(model: Model, examples: Examples, metric: str) -> Floats:
    """[review, part, 2]. A score is the mean of its parts, and each part a ratio of two sums."""
    items: list[Any] = [*examples.opinions, *(examples.passages if metric in EXTRACTION else ())]
    reviews = review_numbers(items)
    counts = np.zeros((reviews.max() + 1, len(LABELS) if metric == "macro_f1" else 1, 2))
    if metric in EXTRACTION:
        review = dict(zip((item.text for item in items), reviews.tolist(), strict=True))
        said, true = extraction_sets(found_in(model, examples), examples)[metric]
        for answer in (*said, *true):
            counts[review[answer[0]], 0] += answer in said and answer in true, 1
        return counts
    predicted = model.hybrid.answer(examples.opinions).network.argmax(1)
    labels = labels_of(examples.opinions)
    each = np.stack([predicted == labels, np.ones(len(labels))], -1)
    for part in (predicted, labels) if metric == "macro_f1" else (0 * labels,):
        np.add.at(counts, (reviews, part), each)
    return counts


def score(totals: Any) -> Any:
    """From tallies summed over reviews, [..., part, 2]. A part that never occurs is left out."""
    hits, cases = totals[..., 0], totals[..., 1]
    return (hits / cases.clip(min=1)).sum(-1) / (cases > 0).sum(-1).clip(min=1)
