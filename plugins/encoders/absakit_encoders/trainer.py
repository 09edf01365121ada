"""Trains a Keras network whose call gives logits and attention."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from absakit import LABELS, Epoch, InputError
from absakit.protocols import State
from absakit_encoders import NetworkOptions, runtime
from absakit_encoders.backend import keras, tf
from absakit_encoders.runtime import Arrays

AVERAGE_EVERY = 4
"""Updates between two steps of the weight average, each of which is a pass over all weights."""


def learning_rate(epoch: Epoch, part: float, updates: int) -> float:
    """After this `part` of the epoch. It rises, and then falls over the whole course to a tenth."""
    options, falling = epoch.options, 1.0
    if options.decay:
        begins, ends = epoch.span()
        falling -= 0.9 * (begins + (ends - begins) * min(1, (epoch.number + part) / options.decay))
    return float(options.learning_rate * min(1, updates / max(1, options.warmup)) * falling)


class Network(keras.Model):  # type: ignore[misc]
    """A network for `Trainer`. `call(inputs, rate)` drops out at `rate`, unless that is None.

    Its layers and weights need names, since they are saved by them.
    """

    signature: list[Any]
    """Of the inputs to `objective`, and to `call` unless `parts` has others."""
    growing: tuple[str, ...] = ()
    """The layers that get larger with each category."""

    def __init__(self, seed: int, dtype: str) -> None:
        super().__init__(dtype=dtype, autocast=False)
        self.seeds = keras.random.SeedGenerator(seed)
        self.targets = [tf.TensorSpec((None, len(LABELS)), "float32")]
        self.parts: dict[str, list[Any]] = {}
        """The signature of each graph that prediction needs, if `call` takes a `part`."""

    def build(self, _: Any = None) -> None:
        """Every weight is made in `__init__`, so Keras need not trace a call to find them."""

    def objective(self, inputs: list[Any], targets: list[Any], rate: Any) -> Any:
        """The loss, from a weight on each class of each row of logits."""
        return -tf.reduce_sum(targets[0] * tf.nn.log_softmax(self(inputs, rate=rate)[0]))

    def dropout(self, x: Any, rate: Any) -> Any:
        """The rate is a tensor, so that a stage can change it without a new trace."""
        if rate is None:
            return x
        kept = keras.random.uniform(tf.shape(x), dtype="float32", seed=self.seeds) >= rate
        return x * tf.cast(tf.cast(kept, "float32") / (1 - rate), x.dtype)

    def graphs(self) -> dict[str, tuple[list[Any], dict[str, str]]]:
        """The signature of each, and the arguments that make `call` choose it."""
        chosen = {name: (list(own), {"part": name}) for name, own in self.parts.items()}
        return chosen or {"network": (list(self.signature), {})}

    def export(self, weights: State, folder: Path) -> None:
        """Writes the graphs that prediction runs, with these weights."""
        self.build()
        for variable in self.trainable_variables:
            variable.assign(weights[variable.path].astype(np.float32))
        for part, (signature, choice) in self.graphs().items():
            call = tf.function(partial(self.__call__, **choice), autograph=False)
            runtime.export(call.get_concrete_function(signature), folder / f"{part}.xml")

    def rate_factors(self) -> dict[int, float]:
        """Learning-rate multipliers, by the `id` of a variable."""
        return {}


class Trainer:
    """Uses TensorFlow's fused update kernels: Keras's optimisers make a pass for each term."""

    def __init__(self, build: Callable[[str], Network], options: NetworkOptions) -> None:
        on_gpu = bool(tf.config.list_physical_devices("GPU"))
        mixed = runtime.precision() == "bfloat16" and not on_gpu
        self._options, self._updates = options, 0
        self.network = build("mixed_bfloat16" if mixed else "float32")
        self.network.build()
        self._weights = [variable.value for variable in self.network.trainable_variables]
        self._names = [variable.path for variable in self.network.trainable_variables]
        self._seeds = [state.value for state in self.network.non_trainable_variables]
        self._first = [tf.Variable(tf.zeros_like(weight)) for weight in self._weights]
        adam = options.optimizer == "adam"
        self._second = [tf.Variable(tf.zeros_like(w)) for w in self._weights] if adam else []
        averaged = options.average
        self._kept = [tf.Variable(w) for w in self._weights] if averaged else self._weights
        signature, vector = list(self.network.signature), tf.TensorSpec((None,), "float32")
        targets = list(self.network.targets)
        self._steps = {
            decaying: tf.function(
                partial(self._update, decaying), [signature, targets, vector], autograph=False
            )
            for decaying in (False, True)
        }
        self._infer = {
            part: tf.function(partial(self._forward, choice), [own], autograph=False)
            for part, (own, choice) in self.network.graphs().items()
        }
        self._blend = tf.function(self._average, [tf.TensorSpec((), "float32")], autograph=False)

    def train(self, batches: Iterable[tuple[Arrays, Arrays]], epoch: Epoch, of: int) -> None:
        """Makes an update for each batch, in an epoch `of` this many."""
        options = epoch.options
        for number, state in enumerate([] if epoch.done else self._seeds):
            state.assign([epoch.seed, number << 20])  # these are the dropout masks' seeds
        for done, (inputs, targets) in enumerate(batches, epoch.done + 1):
            self._updates += 1
            rate = learning_rate(epoch, done / of, self._updates)
            settings = [rate, options.momentum, options.dropout, options.l2]
            self._steps[options.l2 > 0](
                list(inputs), list(targets), np.array([*settings, self._updates], "float32")
            )
            if options.average and self._updates % AVERAGE_EVERY == 0:
                # The window grows with training, so that the first weights are soon forgotten.
                # It is never over an epoch, or a small stage would hide behind the one before.
                window = min(options.average, of, self._updates / 4)
                self._blend(min(1.0, AVERAGE_EVERY / window))
            elif options.average and self._updates < AVERAGE_EVERY:
                self._blend(1.0)
            epoch.reached(done)

    def __call__(self, part: str, inputs: Arrays) -> Arrays:
        return [output.numpy() for output in self._infer[part](list(inputs))]

    def get_state(self, resumable: bool) -> State:
        state = {name: variable.numpy() for name, variable in self._variables(resumable).items()}
        return state | ({"updates": np.array([self._updates])} if resumable else {})

    def set_state(self, state: State) -> None:
        for name, variable in self._variables("updates" in state).items():
            variable.assign(state[name])
        self._updates = int(state.get("updates", [self._updates])[0])

    def weights(self) -> State:
        """By name, and in float16 as the exported network has them."""
        return {
            n: w.numpy().astype(np.float16, order="C")
            for n, w in zip(self._names, self._kept, strict=True)
        }

    def set_weights(self, weights: State) -> None:
        """A matrix may have grown at its ends, for new categories. That part keeps its start."""
        if weights.keys() != set(self._names):
            raise InputError("--from needs a network of the size that that run had.")
        for name, live, kept in zip(self._names, self._weights, self._kept, strict=True):
            value, earlier = live.numpy().copy(), weights[name]
            grown = name.split("/")[-2] in self.network.growing
            if not (grown or value.shape == earlier.shape):
                raise InputError("--from needs a network of the size that that run had.")
            value[tuple(map(slice, earlier.shape))] = earlier
            kept.assign(live.assign(value))

    def _variables(self, resumable: bool) -> dict[str, Any]:
        groups = {"kept": self._kept}
        if resumable:
            groups |= {"first": self._first, "second": self._second}
            groups |= {"live": self._weights} if self._options.average else {}
            groups["seeds"] = self._seeds
        return {f"{name}/{n}": v for name, group in groups.items() for n, v in enumerate(group)}

    def _forward(self, choice: dict[str, str], inputs: list[Any]) -> Any:
        return self.network.stateless_call(self._kept, self._seeds, inputs, **choice)[0]

    def _update(self, decaying: bool, inputs: list[Any], targets: list[Any], settings: Any) -> None:
        rate, momentum, dropout, l2, step = tf.unstack(settings, 5)
        with tf.GradientTape() as tape:
            loss = self.network.objective(inputs, targets, dropout)
        gradients = [tf.convert_to_tensor(g) for g in tape.gradient(loss, self._weights)]
        if decaying:
            gradients = [g + l2 * w for g, w in zip(gradients, self._weights, strict=True)]
        factors = self.network.rate_factors()
        for n, variable in enumerate(self.network.trainable_variables):
            lr, weight, first = (
                rate * factors.get(id(variable), 1.0),
                self._weights[n],
                self._first[n],
            )
            if self._second:
                tf.raw_ops.ResourceApplyAdam(
                    var=weight.handle, m=first.handle, v=self._second[n].handle, grad=gradients[n],
                    lr=lr, beta1=momentum, beta2=0.999, epsilon=1e-7,
                    beta1_power=momentum**step, beta2_power=0.999**step,
                )  # fmt: skip
            else:
                tf.raw_ops.ResourceApplyKerasMomentum(
                    var=weight.handle,
                    accum=first.handle,
                    grad=gradients[n],
                    lr=lr,
                    momentum=momentum,
                )

    def _average(self, share: Any) -> None:
        for kept, weight in zip(self._kept, self._weights, strict=True):
            tf.raw_ops.ResourceApplyGradientDescent(
                var=kept.handle, alpha=share, delta=kept - weight
            )
