"""The trained top of an encoder, and the pair classifier's head on it."""

from pathlib import Path
from typing import Any

from absakit import LABELS
from absakit.protocols import State
from absakit_encoders.backend import keras, tf
from absakit_encoders.encoder import Encoder
from absakit_encoders.pretrained import Pretrained
from absakit_encoders.trainer import Network
from absakit_encoders.transformer import TransformerLayer, each_output
from absakit_finetune import TopOptions

ops = keras.ops
HEAD_RATE = 10.0
"""The head starts from nothing, so it learns this much faster than the top layer."""
UPDATE_RATES = {"narrow": 4.0, "widen": 12.0}
"""A low-rank update needs a higher rate than a whole matrix, its second half most (LoRA+)."""


class Top(Network):
    def __init__(self, encoder: Encoder, options: TopOptions, seed: int, dtype: str) -> None:
        super().__init__(seed, dtype)
        source = Pretrained(encoder.checkpoint)
        self.stack = [
            TransformerLayer(source, number, dtype, options.rank, seed)
            for number in range(encoder.summed[0], encoder.checkpoint.depth)
        ]
        self.layer_decay, self.width, self._seed = options.layer_decay, encoder.width, seed
        self.signature = [
            tf.TensorSpec((None, None, encoder.width), "float16"),
            tf.TensorSpec((None, None), "int32"),
        ]

    def dense(self, inputs: int, outputs: int, **settings: Any) -> Any:
        self._seed += 1
        start = keras.initializers.RandomNormal(stddev=0.02, seed=self._seed % 2**31)
        layer = keras.layers.Dense(outputs, kernel_initializer=start, dtype="float32", **settings)
        layer.build((None, inputs))
        return layer

    def states(self, vectors: Any, mask: Any, rate: Any) -> Any:
        states = ops.cast(vectors, self.compute_dtype)
        return ops.cast(each_output(self.stack, states, mask, rate is not None)[-1], "float32")

    def export(self, weights: State, folder: Path) -> None:
        for layer in self.stack:
            layer.merged = True
        super().export(weights, folder)

    def rate_factors(self) -> dict[int, float]:
        factors = {id(variable): HEAD_RATE for variable in self.trainable_variables}
        for depth, layer in enumerate(reversed(self.stack)):
            factors |= {
                id(v): self.layer_decay**depth * UPDATE_RATES.get(v.name.rpartition(".")[2], 1)
                for v in layer.trainable_variables
            }
        return factors


class PolarityNetwork(Top):
    """Reads a sentence once for all its aspects. Each aspect then attends to the sentence."""

    growing = ("ask",)

    def __init__(
        self, encoder: Encoder, options: TopOptions, categories: int, seed: int, dtype: str
    ) -> None:
        super().__init__(encoder, options, seed, dtype)
        self.signature += [
            tf.TensorSpec((None,), "int32"),
            tf.TensorSpec((None, None), "float32"),
            tf.TensorSpec((None, categories), "float32"),
        ]
        self.ask = self.dense(self.width + categories, self.width, name="ask")
        self.classify = self.dense(2 * self.width, len(LABELS), name="classify")

    def call(self, inputs: list[Any], rate: Any = None) -> tuple[Any, Any]:
        vectors, mask, sentence, position, category = inputs
        states = tf.gather(self.states(vectors, mask, rate), sentence)
        aspect = (position[:, None] @ states)[:, 0]
        # A category is a few ones beside hundreds of numbers, so it is scaled up to be heard.
        query = self.ask(ops.concatenate([aspect, category * self.width**0.5], -1))
        match = tf.matmul(query[:, None], states, transpose_b=True)[:, 0] / self.width**0.5
        padding = 1 - ops.cast(tf.gather(mask, sentence), "float32")
        attention = ops.softmax(match - 1e4 * padding)
        summary = ops.concatenate([aspect, (attention[:, None] @ states)[:, 0]], -1)
        return self.classify(self.dropout(summary, rate)), attention
