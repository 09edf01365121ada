"""What every network on a frozen encoder shares: batching, training state, saving and loading.

This module imports no TensorFlow, so that a saved network predicts without it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import numpy as np
from safetensors.numpy import load_file, save

from absakit import LABELS, InputError, Opinion, storage
from absakit.arrays import Floats, Indices, Probabilities, labels_of
from absakit.protocols import WEIGHTS, Epoch, State
from absakit_encoders import NetworkOptions, cache, quantising, runtime
from absakit_encoders.checkpoint import RECIPE, identify
from absakit_encoders.encoder import Encoder, Tokens
from absakit_encoders.runtime import Arrays, Exported

if TYPE_CHECKING:
    from absakit_encoders.trainer import Network


class Text(Protocol):
    @property
    def text(self) -> str: ...


Item = TypeVar("Item", bound=Text)
Encoded = Mapping[str, Tokens]
_SAME_ENCODER = ("sha256", "updates_sha256", "summed")


class Head(ABC, Generic[Item]):
    parts: tuple[str, ...] = ("network",)
    """The graphs that prediction runs, as the network's `parts` names them."""
    exact: tuple[str, ...] = ()
    """Those that run in float32 on any processor."""
    weighs = True
    forward: Mapping[str, Callable[[Arrays], Arrays]]

    def __init__(self, options: Any) -> None:
        self.options = options
        self.start: Path | None = None
        self.each: Callable[..., Iterator[Any]] = map
        """Goes through batches: on every core, once TensorFlow no longer spreads each itself."""

    @property
    def multilingual(self) -> bool:
        return self.encoder.multilingual

    def start_from(self, folder: Path) -> None:
        self.start = folder

    @abstractmethod
    def summed(self, depth: int) -> Sequence[int]:
        """The layers, of an encoder this deep, whose sum the network reads."""

    @abstractmethod
    def build(self, seed: int, dtype: str) -> "Network": ...

    @abstractmethod
    def inputs(self, items: Sequence[Item], encoded: Encoded) -> Arrays: ...

    @abstractmethod
    def targets(self, items: Sequence[Item], encoded: Encoded, weights: Floats) -> Arrays:
        """What the network's `objective` takes."""

    @abstractmethod
    def batches(
        self, items: Sequence[Item], encoded: Encoded, rng: np.random.Generator | None
    ) -> list[Indices]:
        """Groups that need little padding. Training gives an `rng`, to vary them."""

    @abstractmethod
    def verdicts(self, opinions: Sequence[Opinion]) -> Probabilities:
        """Every choice that the network makes about these, to tell whether 8 bits change it."""

    def prepare(self, items: Sequence[Item], seed: int) -> None:
        checkpoint = identify(self.options.encoder)
        self.before_tensorflow()
        self.encoder = Encoder(checkpoint, self.summed(checkpoint.depth), caching=True)
        self.encoder.encode(item.text for item in items)

        from absakit_encoders.trainer import Trainer

        self._trainer = Trainer(lambda dtype: self.build(seed, dtype), self.options)
        self.forward = {part: partial(self._trainer, part) for part in self.parts}
        if self.start:
            earlier = storage.read_json(self.start / "encoder.json")
            if any(earlier.get(k) != self.encoder.described().get(k) for k in _SAME_ENCODER):
                raise InputError("--from needs the encoder and the layers that that run had.")
            self._trainer.set_weights(load_file(self.start / WEIGHTS))

    def before_tensorflow(self) -> None:
        """A chance to configure TensorFlow before it starts."""

    def train(self, items: Sequence[Item], epoch: Epoch) -> int:
        rng, encoded = np.random.default_rng(epoch.seed), self.encoder.encode(i.text for i in items)
        groups = self.batches(items, encoded, rng)
        order = rng.permutation(len(groups))
        order = np.resize(order, max(len(order), epoch.options.least_updates))
        chosen = [groups[n] for n in order[: epoch.max_updates]]
        weights = np.ones(len(items)) if epoch.weights is None else epoch.weights

        def batch(group: Indices) -> tuple[Arrays, Arrays]:
            own = [items[index] for index in group]
            return self.inputs(own, encoded), self.targets(own, encoded, weights[group])

        self._trainer.train(map(batch, chosen[epoch.done :]), epoch, of=len(order))
        return len(chosen)

    def outputs(self, items: Sequence[Item]) -> Iterator[tuple[int, Tokens, Arrays]]:
        """Each item's index, tokens and rows of the network's outputs, in no set order."""
        encoded = self.encoder.encode(item.text for item in items)
        groups = self.batches(items, encoded, None) if items else []

        def forward(group: Indices) -> Arrays:
            return self.forward["network"](self.inputs([items[n] for n in group], encoded))

        for group, outputs in zip(groups, self.each(forward, groups), strict=True):
            for row, index in enumerate(group.tolist()):
                yield index, encoded[items[index].text], [output[row] for output in outputs]

    def get_state(self, resumable: bool) -> State:
        return self._trainer.get_state(resumable)

    def set_state(self, state: State) -> None:
        self._trainer.set_state(state)

    def save(self, folder: Path) -> None:
        (folder / WEIGHTS).write_bytes(save(self._trainer.weights()))
        self._export(folder / WEIGHTS, folder)
        self.encoder.save(folder, whole=self.options.include_encoder)

    def load(self, folder: Path) -> None:
        """A folder may leave the graphs out, to be small. They are then made from its weights."""
        self.encoder = Encoder.load(folder)
        if not (folder / "network.xml").exists():
            weights = folder / WEIGHTS
            key = storage.digest(storage.file_digest(weights), self.encoder.checkpoint, RECIPE)
            folder = cache.prepared("networks", key, "the model", partial(self._export, weights))
        self.forward = graphs = {
            part: Exported(folder / f"{part}.xml", exact=part in self.exact) for part in self.parts
        }
        self.each = runtime.each
        quantising.where_it_pays(self, self.encoder.exported, graphs["network"])

    def _export(self, weights: Path, folder: Path) -> None:
        self.build(0, "float32").export(load_file(weights), folder)


class PolarityHead(Head[Opinion]):
    """A head that is a classifier, once it can `explain`."""

    def prepare(self, items: Sequence[Opinion], seed: int) -> None:
        self._lessons = label_targets(items, self.options)
        super().prepare(items, seed)

    def targets(self, items: Sequence[Opinion], encoded: Encoded, weights: Floats) -> Arrays:
        wanted = self._lessons[labels_of(items)] * weights[:, None]
        return [(wanted / self.options.batch_size).astype(np.float32)]

    def predict(self, opinions: Sequence[Opinion]) -> Probabilities:
        logits = np.zeros((len(opinions), len(LABELS)))
        for index, _, outputs in self.outputs(opinions):
            logits[index] = outputs[0]
        return softmax(logits)

    def verdicts(self, opinions: Sequence[Opinion]) -> Probabilities:
        return self.predict(opinions)


def label_targets(opinions: Sequence[Opinion], options: NetworkOptions) -> Floats:
    """For each label, the weight that its loss puts on each class."""
    counts = np.bincount(labels_of(opinions), minlength=len(LABELS)).clip(min=1)
    rarity = counts ** -float(options.class_weight)
    smoothed = np.eye(len(LABELS)) * (1 - options.smoothing) + options.smoothing / len(LABELS)
    return np.asarray(smoothed * (rarity * counts.sum() / (rarity @ counts))[:, None])


def softmax(logits: Any) -> Probabilities:
    odds = np.exp(logits - logits.max(-1, keepdims=True), dtype=np.float64)
    return np.asarray(odds / odds.sum(-1, keepdims=True))
