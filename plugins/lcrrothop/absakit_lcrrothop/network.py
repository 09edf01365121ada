"""The network of the paper's section 3.2. Numbers in brackets are its equations."""

from typing import Any

from absakit import LABELS
from absakit_encoders.backend import keras, tf
from absakit_encoders.trainer import Network
from absakit_lcrrothop.lstm import BiLSTM

ops = keras.ops


class BilinearAttention(keras.layers.Layer):  # type: ignore[misc]
    """[2] to [5]: weighs hidden states by `tanh(hᵀ W r + b)`."""

    def __init__(self, width: int, seeds: Any, dtype: str, name: str) -> None:
        super().__init__(dtype=dtype, name=name)
        self.kernel = self.add_weight(
            (width, width), keras.initializers.GlorotUniform(seeds), name="kernel"
        )
        self.bias = self.add_weight((1,), "zeros", name="bias")

    def call(self, states: Any, real: Any, query: Any) -> tuple[Any, Any]:
        key = (query @ self.kernel.value)[:, None]  # W r first: it is the same for every token
        f = ops.tanh(tf.matmul(key, states, transpose_b=True) + self.bias.value)
        alpha = normalised(ops.exp(f) * real)  # tanh bounds f, so exp can't overflow
        return (alpha @ states)[:, 0], alpha[:, 0]


class HierarchicalAttention(keras.layers.Layer):  # type: ignore[misc]
    """[7] to [9]: scales a pair of vectors by a softmax over `tanh(vᵀ w + b)`."""

    def __init__(self, width: int, seeds: Any, dtype: str, name: str) -> None:
        super().__init__(dtype=dtype, name=name)
        self.kernel = self.add_weight(
            (width, 1), keras.initializers.GlorotUniform(seeds), name="kernel"
        )
        self.bias = self.add_weight((1,), "zeros", name="bias")

    def call(self, left: Any, right: Any) -> tuple[Any, Any, Any]:
        kernel, bias = self.kernel.value, self.bias.value
        alpha = ops.sigmoid(ops.tanh(left @ kernel + bias) - ops.tanh(right @ kernel + bias))
        return alpha * left, (1 - alpha) * right, alpha


def normalised(weights: Any) -> Any:
    """Makes each row sum to 1. An empty one stays zero."""
    return weights / ops.maximum(ops.sum(weights, -1, keepdims=True), 1e-6)


class LcrRotHopNetwork(Network):
    def __init__(self, width: int, units: int, hops: int, seed: int, dtype: str) -> None:
        super().__init__(seed, dtype)
        self.hops = hops
        self.signature = [
            tf.TensorSpec((None, width), "float16"),
            tf.TensorSpec((None,), "int32"),
        ] * 3
        seeds = keras.random.SeedGenerator(seed)
        self.lstms = [
            BiLSTM(width, units, seeds, dtype, f"{n}_lstm") for n in ("left", "target", "right")
        ]
        self.attend = [
            BilinearAttention(2 * units, seeds, dtype, f"attend_{n}")
            for n in ("l", "r", "tl", "tr")
        ]
        self.weigh = [
            HierarchicalAttention(2 * units, seeds, dtype, f"weigh_{n}")
            for n in ("contexts", "targets")
        ]
        glorot = keras.initializers.GlorotUniform(seeds)
        self.classify = keras.layers.Dense(
            len(LABELS), kernel_initializer=glorot, dtype="float32", name="classify"
        )
        self.classify.build((None, 8 * units))

    def call(self, inputs: list[Any], rate: Any = None) -> tuple[Any, ...]:
        """From each part's packed tokens and lengths, to logits and each part's attention."""
        parts = []
        for lstm, tokens, lengths in zip(self.lstms, inputs[::2], inputs[1::2], strict=True):
            tokens = self.dropout(ops.cast(tokens, self.compute_dtype), rate)
            states = lstm(tokens, lengths, training=rate is not None)
            real = tf.range(tf.shape(states)[1]) < lengths[:, None, None]
            parts.append((states, ops.cast(real, states.dtype)))
        left, target, right = parts

        r_tl = r_tr = (normalised(target[1]) @ target[0])[:, 0]  # [1]
        for _ in range(self.hops):
            r_l, on_left = self.attend[0](*left, r_tl)  # step 1: target to context
            r_r, on_right = self.attend[1](*right, r_tr)
            r_tl, from_left = self.attend[2](*target, r_l)  # step 2: context to target
            r_tr, from_right = self.attend[3](*target, r_r)
            r_l, r_r, leftness = self.weigh[0](r_l, r_r)
            r_tl, r_tr, _ = self.weigh[1](r_tl, r_tr)
        v = ops.concatenate([r_l, r_tl, r_tr, r_r], -1)  # [6]
        logits = self.classify(self.dropout(v, rate))  # [10], less the softmax
        attention = on_left * leftness, (from_left + from_right) / 2, on_right * (1 - leftness)
        return logits, *(ops.cast(weights, "float32") for weights in attention)
