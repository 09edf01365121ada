"""Who trains on what. Everything here follows from the seed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar
from zlib import crc32

import numpy as np

from absakit.arrays import Indices, Mask
from absakit.errors import InputError
from absakit.opinions import LABELS, Opinion, Passage

Item = TypeVar("Item", Opinion, Passage)


def rng_for(seed: int, purpose: str, *numbers: int) -> np.random.Generator:
    """A stream of its own for each purpose, so that one choice never shifts another."""
    return np.random.default_rng([seed, crc32(purpose.encode()), *numbers])


def review_of(item: Opinion | Passage) -> str:
    return item.review or item.text


def review_numbers(items: Sequence[Item]) -> Indices:
    """Each item's review, numbered from 0."""
    return np.unique(np.array([review_of(item) for item in items], object), return_inverse=True)[1]


def split(
    items: Sequence[Item], share: float, rng: np.random.Generator
) -> tuple[list[Item], list[Item]]:
    """The rest, and about `share` of the items, in whole reviews. Neither is empty."""
    review = review_numbers(items)
    sizes = np.bincount(review)
    if len(sizes) < 2:
        raise InputError(
            "There are too few reviews to hold some out. Give at least 3 different labelled ones."
        )
    shuffled = rng.permutation(len(sizes))
    count = int(np.abs(sizes[shuffled].cumsum()[:-1] - share * len(items)).argmin()) + 1
    held = np.isin(review, shuffled[:count])
    return pick(items, np.flatnonzero(~held)), pick(items, np.flatnonzero(held))


def pick(items: Sequence[Item], indices: Indices) -> list[Item]:
    return [items[index] for index in indices.tolist()]


def share_of_each_bucket(order: Indices, share: float, rng: np.random.Generator) -> Mask:
    """Holds out one of every few neighbours in `order`, so any bucket of it loses `share`."""
    held = np.zeros(len(order), bool)
    for neighbours in np.array_split(order, max(1, round(len(order) * share))):
        held[rng.choice(neighbours)] = True
    return held


def with_noise(
    opinions: Sequence[Opinion], share: float, rng: np.random.Generator
) -> list[Opinion]:
    """Gives `share` of the opinions one of the other labels, at random."""
    noisy = list(opinions)
    for index in rng.permutation(len(noisy))[: round(share * len(noisy))]:
        wrong = (noisy[index].label + int(rng.integers(1, len(LABELS)))) % len(LABELS)
        noisy[index] = replace(noisy[index], polarity=LABELS[wrong])
    return noisy
