"""Turns a curriculum's stages into the classifier's lessons."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np

from absakit.arrays import Floats, Mask
from absakit.data import focus, rng_for
from absakit.data.splits import pick
from absakit.errors import AbsaError
from absakit.opinions import Opinion, class_mix
from absakit.protocols import Stage
from absakit.training.config import Config
from absakit.training.course import Course, checked_stages, shares
from absakit.training.loop import Lesson


@dataclass
class Syllabus:
    config: Config
    opinions: Sequence[Opinion]
    validation: Sequence[Opinion]
    """The whole validation set."""
    held_out: Mask
    """Which of `opinions` are in it. Only the paper's protocol has any."""
    score: Callable[[], Floats]
    taught: list[Lesson] = field(default_factory=list)

    @property
    def training(self) -> list[Opinion]:
        return pick(self.opinions, np.flatnonzero(~self.held_out))

    def lessons(self, losses: Callable[[], Floats], answers: list[list[float]]) -> Iterator[Lesson]:
        """`answers` are the losses given so far, so that a resumed run has the same stages."""
        calls = count()

        def recorded() -> Floats:
            if (call := next(calls)) == len(answers):
                answers.append(losses().tolist())
            return np.array(answers[call])

        for number, stage in enumerate(self._stages(recorded)):
            held, whole = self.held_out[stage.indices], pick(self.opinions, stage.indices)
            train = pick(self.opinions, stage.indices[~held])
            lesson = Lesson(
                title=f"Stage {number + 1}: {len(train):,} opinions",
                train=train,
                validation=pick(self.opinions, stage.indices[held]) or self.validation,
                options=self.config.stage_options(number),
                epochs=stage.epochs,
                weights=None if stage.weights is None else stage.weights[~held],
                summary={"size": len(whole), "labels": class_mix(whole)},
            )
            self.taught.append(lesson)
            yield lesson

    def plan(self) -> list[float]:
        return self._plan

    @cached_property
    def _plan(self) -> list[float]:
        """From a dry run with made-up losses. A curriculum that waits for low ones has no plan."""
        rng = rng_for(self.config.general.seed, "plan")
        with suppress(AbsaError):
            stages = self._stages(lambda: rng.random(len(self.opinions)))
            return shares(stages, self.config.training.max_epochs)
        return []

    def _stages(self, losses: Callable[[], Floats]) -> Iterator[Stage]:
        curriculum, rng = self.config.curriculum, rng_for(self.config.general.seed, "curriculum")
        course = Course(
            tuple(map(focus, self.opinions)), curriculum.options, rng, self.score, losses
        )
        return checked_stages(
            curriculum.entry.load()(course, curriculum.options), len(self.opinions)
        )
