"""The stage loop, under both protocols. It is never handed test labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np

from absakit import checkpoints
from absakit.arrays import Floats, Mask, labels_of, losses, or_uniform
from absakit.checkpoints import History
from absakit.config import Config
from absakit.course import Course, Stage, checked_stages
from absakit.metrics import accuracy
from absakit.opinions import Opinion, class_mix
from absakit.progress import task
from absakit.protocols import Classifier, Epoch
from absakit.splits import pick, rng_for


def paper_converged(accuracies: Sequence[float]) -> bool:
    """Validation accuracy gained under 0.001 in each of the last three epochs."""
    return len(accuracies) > 3 and bool((np.diff(accuracies[-4:]) < 0.001).all())


def out_of_patience(accuracies: Sequence[float], patience: int) -> bool:
    return len(accuracies) - 1 - int(np.argmax(accuracies)) >= patience


def as_good(merit: tuple[float, float], best: tuple[float, float], n: int, margin: float) -> bool:
    """Better than the best so far, or under `margin` standard errors short of its accuracy."""
    return merit > best or best[0] - merit[0] < margin * (best[0] * (1 - best[0]) / n) ** 0.5


@dataclass
class StageLoop:
    config: Config
    classifier: Classifier
    opinions: Sequence[Opinion]
    validation: Sequence[Opinion]
    """The whole validation set."""
    held_out: Mask
    """Which of `opinions` are in it. Only the paper's protocol has any."""
    score: Callable[[], Floats]
    observe: Callable[[], dict[str, float]]
    """More points for the curve. They are recorded and never read."""
    checkpoint: Path | None = None

    def run(self, stages: int | None = None) -> History:
        """Trains through the curriculum, or its first `stages`. The last weights stay loaded."""
        history = checkpoints.restore(self.checkpoint, self.classifier)
        replayed, asked = len(history.stages), count()

        def current_losses() -> Floats:
            # Finished stages get the answers that they got before, so they come out the same.
            call = next(asked)
            if call == len(history.losses):
                probabilities = or_uniform(self.classifier.predict(self.opinions))
                history.losses.append(losses(probabilities, labels_of(self.opinions)))
            return history.losses[call].copy()

        budget = self.config.training.updates
        planned = sum(1 for _ in self._stages(self.score)) if budget else 0
        for number, stage in enumerate(islice(self._stages(current_losses), stages)):
            if number < replayed:
                continue
            if number > replayed:
                checkpoints.save(self.checkpoint, history, self.classifier, resumable=True)
            left = None if budget is None else budget - history.updates
            if left == 0:
                break
            share = None if left is None else max(1, left // max(1, planned - number))
            self._train(stage, history, share)
        if len(history.stages) > replayed:
            checkpoints.save(self.checkpoint, history, self.classifier, resumable=False)
        return history

    def _stages(self, current_losses: Callable[[], Floats]) -> Iterator[Stage]:
        curriculum, rng = self.config.curriculum, rng_for(self.config.general.seed, "curriculum")
        course = Course(tuple(self.opinions), curriculum.options, rng, self.score, current_losses)
        stages = curriculum.entry.load()(course, curriculum.options)
        return checked_stages(stages, len(self.opinions))

    def _train(self, stage: Stage, history: History, budget: int | None) -> None:
        config, number = self.config, len(history.stages)
        paper, margin = config.general.protocol == "paper", config.training.margin
        held = self.held_out[stage.indices]
        train = pick(self.opinions, stage.indices[~held])
        validation = pick(self.opinions, stage.indices[held]) or self.validation
        labels, options = labels_of(validation), config.stage_options(number)
        accuracies: list[float] = []
        spent = 0
        with task(f"Stage {number + 1}: {len(train):,} opinions") as advance:
            while train:
                seed = rng_for(config.general.seed, "epoch", number, len(accuracies))
                limit = None if budget is None else budget - spent
                epoch = Epoch(int(seed.integers(2**31)), options, limit)
                updates = self.classifier.train(train, epoch)
                spent += updates
                probabilities = or_uniform(self.classifier.predict(validation))
                accuracies.append(accuracy(probabilities, labels))
                merit = (accuracies[-1], -float(losses(probabilities, labels).mean()))
                if not paper and as_good(merit, history.best_merit, len(labels), margin):
                    history.best_merit = max(merit, history.best_merit)
                    history.best_epoch = len(history.curve)
                    history.best = self.classifier.get_state(resumable=False)
                point = {"stage": number + 1, "validation": accuracies[-1]}
                history.curve.append(point | self.observe())
                advance(1)
                if len(accuracies) == stage.epochs or updates == 0:
                    break
                if spent >= budget if budget is not None else self._converged(accuracies):
                    break
        mix, epochs = class_mix(pick(self.opinions, stage.indices)), len(accuracies)
        summary = {"size": len(stage.indices), "labels": mix, "epochs": epochs, "updates": spent}
        history.stages.append(summary)

    def _converged(self, accuracies: Sequence[float]) -> bool:
        if len(accuracies) >= self.config.training.max_epochs:
            return True
        if self.config.general.protocol == "paper":
            return paper_converged(accuracies)
        return out_of_patience(accuracies, self.config.training.patience)
