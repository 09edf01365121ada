"""The one training loop, for every network and both protocols."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from absakit.arrays import Floats
from absakit.data import rng_for
from absakit.data.splits import pick
from absakit.inference.hybrid import shown
from absakit.opinions import Opinion
from absakit.options import TrainingOptions
from absakit.progress import notice, task
from absakit.protocols import Epoch, Learner
from absakit.training.checkpoints import Checkpoints, History

WITHIN_EPOCH = 30.0
"""Seconds of an epoch that pass before it is worth saving in the middle of."""


def paper_converged(accuracies: Sequence[float]) -> bool:
    """Validation accuracy gained under 0.001 in each of the last three epochs."""
    return len(accuracies) > 3 and bool((np.diff(accuracies[-4:]) < 0.001).all())


def out_of_patience(accuracies: Sequence[float], patience: int) -> bool:
    return len(accuracies) - 1 - int(np.argmax(accuracies)) >= patience


def as_good(merit: list[float], best: list[float], n: int, margin: float) -> bool:
    """Better than the best so far, or under `margin` standard errors short of its score."""
    return merit > best or best[0] - merit[0] < margin * (best[0] * (1 - best[0]) / n) ** 0.5


@dataclass(frozen=True)
class Lesson:
    """A stage as one network gets it."""

    title: str
    train: Sequence[Opinion]
    validation: Sequence[Opinion]
    options: Any
    epochs: int | None = None
    weights: Floats | None = None
    summary: dict[str, Any] = field(default_factory=dict)


def teach(learner: Learner, lesson: Lesson, epoch: Epoch) -> int:
    """One epoch. A learner that takes no weights meets each opinion as often as its weight says."""
    opinions = shown(learner, lesson.train)
    if lesson.weights is None:
        return int(learner.train(opinions, epoch))
    weights = lesson.weights / lesson.weights.mean()
    if getattr(learner, "weighs", False):
        return int(learner.train(opinions, replace(epoch, weights=weights)))
    marks = np.arange(len(opinions)) + rng_for(epoch.seed, "weights").random()
    drawn = np.searchsorted(weights.cumsum()[:-1], marks, side="right")
    return int(learner.train(pick(opinions, drawn), epoch))


@dataclass
class Loop:
    learner: Learner
    merit: Callable[[Sequence[Opinion]], list[float]]
    """The learner's score on validation data, from 0 to 1, and what breaks a tie."""
    options: TrainingOptions
    seed: int
    plan: Callable[[], Sequence[float]]
    """Each stage's share of the work, as far as that can be known beforehand."""
    paper: bool = False
    observe: Callable[[], dict[str, float]] = dict
    """More points for the curve. They are recorded and never read."""
    checkpoint: Path | None = None

    def __post_init__(self) -> None:
        self._checkpoints = Checkpoints(self.checkpoint, self.learner)
        self.history = history = self._checkpoints.restore()
        if history.curve or history.done:
            notice(f"Resuming after epoch {len(history.curve)} and {history.done:,} more updates.")

    def keep_unless_beaten(self, validation: Sequence[Opinion]) -> None:
        """For a learner that starts from trained weights. They stand as epoch -1."""
        history = self.history
        if not (self.paper or history.best):
            history.best_merit, history.best_epoch = self.merit(validation), -1
            history.best = self.learner.get_state(resumable=False)

    def run(self, lessons: Iterable[Lesson]) -> History:
        """Passes over what is done already, and trains the rest. The last weights stay loaded."""
        history, budget, finished = self.history, self.options.updates, len(self.history.stages)
        for number, lesson in enumerate(lessons):
            if number < finished:
                continue
            left = None if budget is None else budget - history.updates
            if left == 0:
                break
            share = None if left is None else max(1, left // max(1, len(self.plan()) - number))
            self._train(lesson, number, share)
        if len(history.stages) > finished:
            self._checkpoints.save(history, resumable=False)
        return history

    def _train(self, lesson: Lesson, stage: int, budget: int | None) -> None:
        history = self.history
        scores = [point["validation"] for point in history.curve if point["stage"] == stage + 1]
        with task(lesson.title) as advance:
            while lesson.train:
                if history.curve:  # here, where training is known to go on
                    self._checkpoints.save_if_due(history)
                epoch = Epoch(
                    seed=int(rng_for(self.seed, "epoch", stage, len(scores)).integers(2**31)),
                    options=lesson.options,
                    max_updates=None if budget is None else budget - history.spent,
                    number=len(scores),
                    span=partial(self._span, stage),
                    done=history.done,
                    reached=self._reached,
                )
                updates = teach(self.learner, lesson, epoch)
                history.spent, history.done = history.spent + updates, 0
                scores.append(self._validated(lesson.validation))
                history.curve.append(
                    {"stage": stage + 1, "validation": scores[-1]} | self.observe()
                )
                advance(1)
                if len(scores) == lesson.epochs or updates == 0:
                    break
                if history.spent >= budget if budget is not None else self._converged(scores):
                    break
        history.stages.append(lesson.summary | {"epochs": len(scores), "updates": history.spent})
        history.spent = 0

    def _reached(self, updates: int) -> None:
        self.history.done = updates
        self._checkpoints.save_if_due(self.history, WITHIN_EPOCH)

    def _validated(self, validation: Sequence[Opinion]) -> float:
        history, merit = self.history, self.merit(validation)
        if not self.paper and as_good(
            merit, history.best_merit, len(validation), self.options.margin
        ):
            history.best_merit = max(merit, history.best_merit)
            history.best_epoch = len(history.curve)
            history.best = self.learner.get_state(resumable=False)
        return merit[0]

    def _span(self, stage: int) -> tuple[float, float]:
        """A stage that was not foreseen has the whole schedule to itself."""
        shares = self.plan()
        return (
            (sum(shares[:stage]), sum(shares[: stage + 1])) if stage < len(shares) else (0.0, 1.0)
        )

    def _converged(self, scores: Sequence[float]) -> bool:
        if len(scores) >= self.options.max_epochs:
            return True
        return (
            paper_converged(scores)
            if self.paper
            else out_of_patience(scores, self.options.patience)
        )
