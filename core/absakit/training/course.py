"""What a curriculum works with: the opinions, their difficulty and the model's losses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from absakit.arrays import Floats, Indices, labels_of
from absakit.errors import AbsaError
from absakit.opinions import Opinion
from absakit.options import CurriculumOptions
from absakit.protocols import Stage

MAX_STAGES = 10_000


@dataclass(frozen=True)
class Course:
    opinions: Sequence[Opinion]
    options: CurriculumOptions
    rng: np.random.Generator
    """The only source of chance that a curriculum should use."""
    score: Callable[[], Floats]
    losses: Callable[[], Floats]
    """The model's loss on each opinion, as it stands now."""

    @cached_property
    def difficulty(self) -> Floats:
        """The scorer's verdict on each opinion. It is computed only if asked for."""
        return self.score()

    def order(self, difficulty: Floats | None = None) -> Indices:
        """Indices from easy to hard, honouring the `reverse` and `balanced` options."""
        values = self.difficulty if difficulty is None else np.asarray(difficulty)
        order = np.argsort(values, kind="stable")
        if self.options.reverse:
            order = order[::-1]
        if self.options.balanced:
            # Spread each class evenly over [0, 1], keeping its own order.
            labels, place = labels_of(self.opinions)[order], np.empty(len(order))
            for label, count in zip(*np.unique(labels, return_counts=True), strict=True):
                place[labels == label] = (np.arange(count) + 0.5) / count
            order = order[np.argsort(place, kind="stable")]
        return order

    def buckets(self, difficulty: Floats | None = None) -> list[Indices]:
        """`order`, cut into k near-equal buckets; fewer if there are under k opinions."""
        return np.array_split(self.order(difficulty), min(self.options.k, len(self.opinions)))


def checked_stages(stages: Iterable[ArrayLike | Stage], n: int) -> Iterator[Stage]:
    """What a curriculum yields, refused where it could not be trained on."""
    number = 0
    for number, item in enumerate(stages, 1):
        stage = item if isinstance(item, Stage) else Stage(np.asarray(item))
        indices, epochs = np.array(stage.indices), stage.epochs
        if number > MAX_STAGES:
            raise AbsaError(f"The curriculum does not end: it is past {MAX_STAGES:,} stages.")
        if indices.size == 0 or (epochs is not None and epochs < 1):
            raise AbsaError(f"The curriculum's stage {number} is empty.")
        whole = indices.ndim == 1 and np.issubdtype(indices.dtype, np.integer)
        if not whole or indices.min() < 0 or indices.max() >= n:
            raise AbsaError(f"The curriculum's stage {number} needs indices from 0 to {n - 1}.")
        if stage.weights is None:
            yield Stage(indices.astype(np.intp), epochs)
            continue
        weights = np.array(stage.weights, np.float64)
        if weights.shape != indices.shape or not (weights.min() >= 0 < weights.sum() < np.inf):
            raise AbsaError(
                f"The curriculum's stage {number} needs weights: one for each index, all finite, "
                "none under 0 and some above."
            )
        yield Stage(indices.astype(np.intp)[weights > 0], epochs, weights[weights > 0])
    if number == 0:
        raise AbsaError("The curriculum is empty: it yields no stage.")


def shares(stages: Iterable[Stage], epochs: int) -> list[float]:
    """Each stage's share of the work, if one that sets no limit takes this many epochs."""
    work = [len(stage.indices) * min(stage.epochs or epochs, epochs) for stage in stages]
    return [own / sum(work) for own in work]


def checked_difficulty(values: ArrayLike, n: int) -> Floats:
    difficulty = np.array(values, dtype=np.float64)
    if difficulty.shape != (n,) or not np.isfinite(difficulty).all():
        raise AbsaError(f"The scorer must give one finite value for each of the {n} opinions.")
    return difficulty
