"""Scorers that learn nothing."""

from collections.abc import Sequence

from absakit import Opinion, Options
from absakit.arrays import Floats
from absakit.data import rng_for


def length(opinions: Sequence[Opinion], options: Options, seed: int) -> list[int]:
    return [len(opinion.text.split()) for opinion in opinions]


def random(opinions: Sequence[Opinion], options: Options, seed: int) -> Floats:
    return rng_for(seed, "random scorer").random(len(opinions))
