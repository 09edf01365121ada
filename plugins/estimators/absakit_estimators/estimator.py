"""Makes a classifier of any scikit-learn estimator that has `predict_proba`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import skops.io
from sklearn.dummy import DummyClassifier
from skops.io.exceptions import UntrustedTypesFoundException

from absakit import LABELS, Epoch, Highlight, InputError, Opinion
from absakit.arrays import Probabilities, labels_of
from absakit.protocols import State

NEAR = 40
"""Characters on each side of the aspect whose words count twice."""


class Estimator(ABC):
    """It fits each stage afresh. It is saved with skops, which unlike a pickle holds no code."""

    trusted: Sequence[str] = ()
    """The types in the fitted estimator that skops does not know to be safe."""

    def __init__(self, options: Any) -> None:
        self.options = options
        self._fitted: Any = None

    @abstractmethod
    def make(self, seed: int) -> Any:
        """An estimator or a pipeline, not yet fitted."""

    def features(self, opinions: Sequence[Opinion]) -> Any:
        """What the estimator reads: each sentence, with the words near the aspect once more."""
        return [
            f"{o.text} {o.text[max(0, (o.start or 0) - NEAR) : (o.end or 0) + NEAR]}"
            for o in opinions
        ]

    def prepare(self, opinions: Sequence[Opinion], seed: int) -> None:
        self._seed = seed

    def train(self, opinions: Sequence[Opinion], epoch: Epoch) -> int:
        labels = labels_of(opinions)
        estimator = self.make(self._seed) if len(set(labels)) > 1 else DummyClassifier()
        self._fitted = estimator.fit(self.features(opinions), labels)
        return 0

    def predict(self, opinions: Sequence[Opinion]) -> Probabilities:
        if self._fitted is None:
            return np.full((len(opinions), len(LABELS)), 1 / len(LABELS))
        said = np.zeros((len(opinions), len(LABELS)))
        said[:, self._fitted.classes_] = self._fitted.predict_proba(self.features(opinions))
        return said

    def explain(self, opinion: Opinion) -> list[Highlight]:
        """How far the answer moves when each word is blanked out."""
        text, words = opinion.text, [word.span() for word in re.finditer(r"\w+", opinion.text)]
        blanked = [replace(opinion, text=text[:a] + " " * (b - a) + text[b:]) for a, b in words]
        said = self.predict([opinion, *blanked])
        moves = np.abs(said[1:] - said[0]).max(1).tolist()
        return [Highlight(*span, move, "words") for span, move in zip(words, moves, strict=True)]

    def get_state(self, resumable: bool) -> State:
        return {"estimator": np.frombuffer(skops.io.dumps(self._fitted), np.uint8)}

    def set_state(self, state: State) -> None:
        try:
            self._fitted = skops.io.loads(state["estimator"].tobytes(), list(self.trusted))
        except UntrustedTypesFoundException as error:
            raise InputError(
                f"{error} If the estimator needs them, list them in {type(self).__name__}.trusted."
            ) from None

    def save(self, folder: Path) -> None:
        self.set_state(state := self.get_state(resumable=False))  # so that it is known to open
        (folder / "estimator.skops").write_bytes(state["estimator"].tobytes())

    def load(self, folder: Path) -> None:
        self.set_state({"estimator": np.fromfile(folder / "estimator.skops", np.uint8)})
