"""Batches in which a sequence gets the very result that it would get alone.

In bfloat16 the amount of padding can change the rounding, so it depends on nothing but the
sequence's own length.
"""

from collections.abc import Sequence

import numpy as np

from absakit.arrays import Indices, Mask

BATCH_TOKENS = 1024


def padded_length(length: int) -> int:
    return length + -length % (2 if length < 32 else 8)


def by_length(lengths: Sequence[int]) -> list[Indices]:
    """Indices in groups of one padded length, longest first."""
    padded = np.array([padded_length(length) for length in lengths])
    return [
        group
        for length in np.unique(padded)[::-1]
        for group in cut(np.flatnonzero(padded == length), max(1, BATCH_TOKENS // length))
    ]


def mask_for(lengths: Sequence[int]) -> Mask:
    """Which places of a padded batch hold real tokens."""
    return np.arange(padded_length(max(lengths))) < np.array(lengths)[:, None]


def cut(order: Indices, size: int) -> list[Indices]:
    return [order[start : start + size] for start in range(0, len(order), size)]
