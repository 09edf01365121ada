"""Each curriculum yields the indices of one stage at a time."""

from collections.abc import Iterator

import numpy as np

from absakit import Course, CurriculumOptions, Stage
from absakit.arrays import Indices
from absakit_curricula import CompetenceOptions, SmallLossOptions, SuperLossOptions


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


def small_loss(course: Course, options: SmallLossOptions) -> Iterator[Stage]:
    """The selection of Han et al. (2018), with one network, for k stages of one pass each.

    A network learns true labels first, so a high loss early on marks a wrong one.
    """
    n = len(course.opinions)
    yield Stage(np.arange(n), epochs=1)
    for s in range(1, options.k):
        kept = 1 - options.drop * min(1, s / options.ramp)
        yield Stage(course.order(course.losses())[: max(1, round(kept * n))], epochs=1)


def superloss(course: Course, options: SuperLossOptions) -> Iterator[Stage]:
    """Castells et al. (2020), for k stages of one pass each, weighed anew before each.

    The weight is their optimal confidence, with the mean loss as the threshold.
    """
    from scipy.special import lambertw

    everything = np.arange(len(course.opinions))
    yield Stage(everything, epochs=1)
    for _ in range(1, options.k):
        losses = course.losses()
        beta = (losses - losses.mean()) / options.regularity
        weights = np.exp(-lambertw(np.maximum(beta / 2, 1e-9 - np.exp(-1))).real)
        yield Stage(everything, epochs=1, weights=weights)
