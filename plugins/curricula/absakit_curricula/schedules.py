"""Each curriculum yields the indices of one stage at a time."""

from collections.abc import Iterator

import numpy as np

from absakit import Course, CurriculumOptions, Stage
from absakit.arrays import Indices
from absakit_curricula import CompetenceOptions


def none(course: Course, options: CurriculumOptions) -> Iterator[Indices]:
    yield np.arange(len(course.opinions))


def baby_steps(course: Course, options: CurriculumOptions) -> Iterator[Indices]:
    """The paper's Algorithm 1: stage s trains on buckets 1 to s."""
    buckets = course.buckets()
    for s in range(1, len(buckets) + 1):
        yield np.concatenate(buckets[:s])


def one_pass(course: Course, options: CurriculumOptions) -> Iterator[Indices]:
    """The paper's Algorithm 2: stage s trains on bucket s alone."""
    yield from course.buckets()


def competence(course: Course, options: CompetenceOptions) -> Iterator[Stage]:
    """Platanios et al. (2019): draw t comes from the easiest fraction c(t).

    The T draws are dealt into k stages of one pass each, and a last stage takes all the data.
    """
    order, c0 = course.order(), options.initial
    total = max(1, round(options.epochs * len(order)))
    c = np.sqrt(np.arange(total) * (1 - c0**2) / total + c0**2)
    draws = order[course.rng.integers(np.ceil(c * len(order)).astype(np.intp))]
    for part in np.array_split(draws, min(options.k, total)):
        yield Stage(part, epochs=1)
    yield Stage(order)


def self_paced(course: Course, options: CurriculumOptions) -> Iterator[Indices]:
    """Baby steps, ranked again before each stage by the model's current loss.

    An untrained model's loss is noise, so the scorer orders the first stage.
    """
    buckets = course.buckets()
    yield buckets[0]
    for s in range(2, len(buckets) + 1):
        yield np.concatenate(course.buckets(course.losses())[:s])
