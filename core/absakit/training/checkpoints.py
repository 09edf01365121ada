"""What training has done so far, kept so that a killed run can go on."""

from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from absakit import storage
from absakit.errors import AbsaError
from absakit.protocols import Learner, State

WORK_FOR_SAVING = 30
"""Training goes on for this many times as long as the last save took, before the next."""
NEGLIGIBLE = 0.05
"""Seconds. A save this quick is made after every epoch."""


@dataclass
class History:
    stages: list[dict[str, Any]] = field(default_factory=list)
    """The finished ones."""
    curve: list[dict[str, float]] = field(default_factory=list)
    spent: int = 0
    """Updates in the finished epochs of the stage that is under way."""
    done: int = 0
    """Updates in the epoch that is under way."""
    best_merit: list[float] = field(default_factory=lambda: [-1.0, 0.0])
    best_epoch: int | None = None
    best: State = field(default_factory=dict)
    losses: list[list[float]] = field(default_factory=list)
    """Each answer given to a curriculum that asked for the model's losses."""

    @property
    def updates(self) -> int:
        return sum(stage["updates"] for stage in self.stages)


def checked_state(state: Any) -> State:
    """As safetensors needs it: that writes memory as it lies, scrambling a transposed array."""
    for name, array in state.items():
        numbers = isinstance(array, np.ndarray | np.generic) and array.dtype.kind in "biuf"
        if not numbers or not isinstance(name, str):
            raise AbsaError(
                f"get_state must give NumPy arrays of numbers by name; {name!r} is none."
            )
    return {name: np.asarray(array, order="C") for name, array in state.items()}


class Checkpoints:
    def __init__(self, folder: Path | None, learner: Learner) -> None:
        self._folder, self._learner = folder, learner
        self._saved_at, self._cost = perf_counter(), 0.0

    def restore(self) -> History:
        """The last sound history, with the learner set to match."""
        for path in reversed(self._paths()):
            if storage.intact(path):
                history = History(**storage.read_json(path / "history.json"))
                history.best = load_file(path / "best.safetensors")
                self._learner.set_state(load_file(path / "last.safetensors"))
                return history
        return History()

    def save_if_due(self, history: History, least_seconds: float = 0.0) -> None:
        wait = WORK_FOR_SAVING * self._cost if self._cost > NEGLIGIBLE else 0.0
        if perf_counter() - self._saved_at >= max(wait, least_seconds):
            self.save(history, resumable=True)

    def save(self, history: History, *, resumable: bool) -> None:
        """After the last stage nothing is left to train, so the state need not be `resumable`."""
        if self._folder is None:
            return
        start, older = perf_counter(), self._paths()
        path = self._folder / f"{int(older[-1].name) + 1 if older else 1:07}"
        states = {"last": self._learner.get_state(resumable), "best": history.best}
        with storage.atomic(path) as draft:
            draft.mkdir()
            try:
                for name, state in states.items():
                    save_file(checked_state(state), draft / f"{name}.safetensors")
            except SafetensorError as error:
                raise AbsaError(f"Can't write {path}: {error}") from error
            storage.write_json(draft / "history.json", vars(history) | {"best": {}})
            storage.seal(draft)
        for stale in older:
            storage.remove(stale)
        self._saved_at = perf_counter()
        self._cost = self._saved_at - start

    def _paths(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]" * 7)) if self._folder else []
