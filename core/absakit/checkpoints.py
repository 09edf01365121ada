"""What training has done so far, kept between stages so that a killed run can go on."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from absakit import storage
from absakit.arrays import Floats
from absakit.errors import AbsaError
from absakit.protocols import Classifier, State


@dataclass
class History:
    stages: list[dict[str, Any]] = field(default_factory=list)
    curve: list[dict[str, float]] = field(default_factory=list)
    best_merit: tuple[float, float] = (-1.0, 0.0)
    best_epoch: int | None = None
    best: State = field(default_factory=dict)
    losses: list[Floats] = field(default_factory=list)
    """Each answer given to a curriculum that asked for the model's losses."""

    @property
    def updates(self) -> int:
        return sum(stage["updates"] for stage in self.stages)


def save(folder: Path | None, history: History, classifier: Classifier, resumable: bool) -> None:
    """After the last stage nothing is left to train, so the state need not be `resumable`."""
    if folder is None:
        return
    path = folder / f"{len(history.stages):05}"
    storage.remove(path)  # only a damaged one can be there
    with storage.atomic(path) as draft:
        draft.mkdir()
        try:
            save_file(_contiguous(classifier.get_state(resumable)), draft / "last.safetensors")
            save_file(_contiguous(history.best), draft / "best.safetensors")
        except SafetensorError as error:
            raise AbsaError(f"Can't write {path}: {error}. Is the disk full?") from error
        notes = vars(history) | {"best": {}, "losses": [x.tolist() for x in history.losses]}
        storage.write_json(draft / "history.json", notes)
        storage.seal(draft)
    for older in set(folder.iterdir()) - {path}:
        storage.remove(older)


def _contiguous(state: State) -> State:
    """safetensors writes an array's memory as it lies, which would scramble a transposed one."""
    return {name: np.asarray(array, order="C") for name, array in state.items()}


def restore(folder: Path | None, classifier: Classifier) -> History:
    """The history at the last finished stage, with the classifier set to match."""
    for path in sorted(folder.glob("[0-9]*"), reverse=True) if folder else []:
        if storage.intact(path):
            history = History(**storage.read_json(path / "history.json"))
            history.best_merit = (history.best_merit[0], history.best_merit[1])
            history.losses = [np.array(x) for x in history.losses]
            history.best = load_file(path / "best.safetensors")
            classifier.set_state(load_file(path / "last.safetensors"))
            logging.getLogger("absakit").warning("Resuming after stage %d.", len(history.stages))
            return history
    return History()
