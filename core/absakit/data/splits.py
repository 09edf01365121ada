"""Who trains on what. Everything here follows from the seed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class Examples:
    """What a model learns from or is tested on: opinions, and the texts with all their aspects."""

    opinions: Sequence[Opinion]
    passages: Sequence[Passage] = ()
    validation: "Examples | None" = None
    """Other examples that came with these, so that none need be held out."""

    def split(self, share: float, rng: np.random.Generator) -> tuple["Examples", "Examples"]:
        """The rest, and about `share` of the opinions, in whole reviews. Neither is empty."""
        review = review_numbers([*self.opinions, *self.passages])
        judged, marked = np.split(review, [len(self.opinions)])
        if len(set(judged.tolist())) < 2:
            raise InputError(
                "There are too few reviews to hold some out. Give at least 3 different labelled "
                "ones. If their id column is not the review's, pass --column review= to ignore it."
            )
        bare = np.flatnonzero(~np.isin(marked, judged))
        held = _some(self.opinions, judged, share, rng)
        held += _some(pick(self.passages, bare), marked[bare], share, rng)

        def side(invert: bool) -> Examples:
            return Examples(
                pick(self.opinions, np.flatnonzero(np.isin(judged, held, invert=invert))),
                pick(self.passages, np.flatnonzero(np.isin(marked, held, invert=invert))),
            )

        return side(invert=True), side(invert=False)


def _some(
    items: Sequence[Item], review: Indices, share: float, rng: np.random.Generator
) -> list[int]:
    """Reviews that hold about `share` of the items. One that alone holds more comes last."""
    # Lots are drawn for ids, so that a text found in two reviews moves no other review.
    ids, own = np.unique(np.array([x.review or x.text for x in items], object), return_inverse=True)
    numbers, first, sizes = np.unique(review, return_index=True, return_counts=True)
    wanted, order = (
        share * len(review),
        np.argsort(np.argsort(rng.permutation(len(ids)))[own[first]]),
    )
    order = order[np.argsort(sizes[order] > max(wanted, 1), kind="stable")]
    misses = np.abs(sizes[order].cumsum()[:-1] - wanted)
    return list(numbers[order[: misses.argmin() + 1]]) if len(misses) else []


def wording(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return re.sub(r"\W+", "", text.casefold()) or text


def review_numbers(items: Sequence[Opinion | Passage]) -> Indices:
    """Each item's review, numbered from 0. Reviews that share a text count as one."""
    above: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := above.get(name, name)) != name:
            above[name] = above.get(parent, parent)  # so that the next search is shorter
            name = parent
        return name

    names = {text: f"text {wording(text)}" for text in {item.text for item in items}}
    for item in (item for item in items if item.review):
        first, second = sorted([root(f"review {item.review}"), root(names[item.text])])
        above[second] = first
    roots = np.array([root(names[item.text]) for item in items], object)
    return np.unique(roots, return_inverse=True)[1]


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
