"""The encoder that BERT, DistilBERT, RoBERTa and XLM-R share, on a checkpoint's weights.

It trains on real tokens only, and is written in the forms that OpenVINO compiles quickly and fuses.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from absakit_encoders.backend import custom_gradient, keras, tf
from absakit_encoders.pretrained import Pretrained

PARTS = ("query", "key", "value", "mix", "first_norm", "up", "down", "second_norm")
PRODUCTS: Sequence[tuple[str, ...]] = (("query", "key", "value"), ("mix",), ("up",), ("down",))
DROPOUT = 0.1
"""What these encoders were pretrained with."""


class Layout:
    """Between [sentences, length, width] and [tokens, width]. Training leaves the padding out."""

    def __init__(self, mask: Any, training: bool) -> None:
        self.mask, self.training = mask, training
        self._shape, self._real = tf.shape(mask, "int64"), tf.where(mask > 0) if training else None

    def rows(self, padded: Any, width: int) -> Any:
        return tf.reshape(
            tf.gather_nd(padded, self._real) if self.training else padded, (-1, width)
        )

    def padded(self, rows: Any, *inner: int) -> Any:
        shape = tf.concat([self._shape, inner], 0)
        if self.training:
            return tf.scatter_nd(self._real, tf.reshape(rows, (-1, *inner)), shape)
        return tf.reshape(rows, shape)


class Embeddings:
    """They are never trained."""

    def __init__(self, source: Pretrained) -> None:
        words, places = (
            source.weight(f"embeddings.{n}_embeddings.weight") for n in ("word", "position")
        )
        places, kinds = places[source.first_position :], "embeddings.token_type_embeddings.weight"
        dropped = source.checkpoint.recipe == 2 and source.config.model_type == "roberta"
        if kinds in source and not dropped:
            places = places + source.weight(kinds)[0]  # every token is of the first type
        self.words, self.places, self.longest = tf.Variable(words), tf.Variable(places), len(places)
        self.norm = [source.weight(f"embeddings.LayerNorm.{name}") for name in ("weight", "bias")]
        self.epsilon = source.epsilon

    def __call__(self, ids: Any) -> Any:
        place = tf.minimum(
            tf.range(tf.shape(ids)[1]), self.longest - 1
        )  # only padding lies past it
        summed = tf.gather(self.words, ids) + tf.gather(self.places, place)
        return _normalised(summed, self.norm, self.epsilon)


class TransformerLayer(keras.layers.Layer):  # type: ignore[misc]
    """With a `rank`, each matrix stays as it is, and a low-rank update to it is trained (LoRA)."""

    def __init__(
        self, source: Pretrained, number: int, dtype: str, rank: int = 0, seed: int = 0
    ) -> None:
        super().__init__(dtype=dtype, name=f"layer_{number}")
        self.heads, self.epsilon = source.config.num_attention_heads, source.epsilon
        self.activation = source.activation
        self.merged = False
        self.seeds = keras.random.SeedGenerator(seed)
        rng, self.own, self.frozen = np.random.default_rng([seed, number]), {}, {}
        for name in (f"{part}.{kind}" for part in PARTS for kind in ("weight", "bias")):
            value = source.weight(f"{self.name}.{name}").T
            trained: dict[str, Any] = {name: value}
            if rank and value.ndim == 2:
                rows, columns = value.shape
                trained = {
                    f"{name}.narrow": rng.normal(0, rows**-0.5, (rows, rank)),
                    f"{name}.widen": np.zeros((rank, columns)),
                }
            for key, start in trained.items():
                self.own[key] = self.add_weight(start.shape, "zeros", autocast=False, name=key)
                self.own[key].assign(start)
        for parts in PRODUCTS if rank else ():
            value = np.concatenate([source.weight(f"{self.name}.{p}.weight") for p in parts]).T
            self.frozen[parts] = tf.Variable(tf.cast(value, self.compute_dtype), trainable=False)

    def call(self, x: Any, layout: Layout) -> Any:
        width, training = x.shape[-1], layout.training
        size = width // self.heads
        together = layout.padded(self._dense(x, "query", "key", "value"), 3 * self.heads, size)
        q, k, v = tf.split(tf.transpose(together, (0, 2, 1, 3)), 3, 1)
        hidden = (tf.cast(layout.mask, x.dtype)[:, None, None] - 1) * 1e4
        attention = tf.nn.softmax(tf.matmul(q, k, transpose_b=True) * size**-0.5 + hidden)
        heard = tf.transpose(self._dropout(attention, training) @ v, (0, 2, 1, 3))
        x += self._dropout(self._dense(layout.rows(heard, width), "mix"), training)
        x = self._normalised(x, "first_norm", training)
        wide = self._dense(x, "up")
        wide = tf.nn.relu(wide) if self.activation == "relu" else _gelu(wide, training)
        x += self._dropout(self._dense(wide, "down"), training)
        return self._normalised(x, "second_norm", training)

    def _dropout(self, x: Any, training: bool) -> Any:
        """The mask is made of ready strips, since drawing each number takes a tenth of training."""
        if not training:
            return x
        strips, size = tf.constant(_strips(DROPOUT), x.dtype), tf.size(x)
        count = [size // strips.shape[1] + 1]
        picked = keras.random.randint(count, 0, strips.shape[0], seed=self.seeds)
        return x * tf.reshape(tf.reshape(tf.gather(strips, picked), [-1])[:size], tf.shape(x))

    def _dense(self, x: Any, *parts: str) -> Any:
        """Several parts that read the same `x` make one product, side by side."""

        def own(kind: str) -> list[Any]:
            return [tf.cast(self.own[f"{part}.{kind}"].value, x.dtype) for part in parts]

        if (frozen := self.frozen.get(parts)) is None:
            product = x @ tf.concat(own("weight"), -1)
        elif self.merged:  # the converter folds the update into the matrix
            updates = list(map(tf.matmul, own("weight.narrow"), own("weight.widen")))
            product = x @ (frozen + tf.concat(updates, -1))
        else:
            narrow, widen = tf.concat(own("weight.narrow"), -1), _diagonal(own("weight.widen"))
            product = x @ frozen + x @ narrow @ widen
        return tf.nn.bias_add(product, tf.concat(own("bias"), -1))

    def _normalised(self, x: Any, part: str, training: bool) -> Any:
        weights = [self.own[f"{part}.{kind}"].value for kind in ("weight", "bias")]
        return (_quickly_normalised if training else _normalised)(x, weights, self.epsilon)


def _diagonal(blocks: Sequence[Any]) -> Any:
    width, last = blocks[0].shape[1], len(blocks) - 1
    rows = [tf.pad(b, [(0, 0), (n * width, (last - n) * width)]) for n, b in enumerate(blocks)]
    return tf.concat(rows, 0)


@cache
def _strips(rate: float) -> Any:
    return (np.random.default_rng(0).random((1024, 61)) >= rate) / (1 - rate)


def _gelu(x: Any, training: bool) -> Any:
    """OpenVINO fuses this form, and not TensorFlow's own."""
    return _quick_gelu(x) if training else 0.5 * x * (1 + tf.math.erf(x / 2**0.5))


@custom_gradient
def _quick_gelu(x: Any) -> Any:
    """Three times as quick as TensorFlow's, which needs erfc. The slope is right to within 0.03."""
    half, erf = x * 0.5, tf.math.erf(x * 0.5**0.5)
    y = half + half * erf
    return y, lambda above: above * (1 + (1 - erf) * (0.9 * y - 0.5))


def _normalised(x: Any, weights: Sequence[Any], epsilon: float) -> Any:
    wide, (scale, shift) = tf.cast(x, "float32"), weights
    centred = wide - tf.reduce_mean(wide, [-1], keepdims=True)
    spread = tf.sqrt(tf.reduce_mean(centred**2, [-1], keepdims=True) + epsilon)
    return tf.cast(centred / spread * scale + shift, x.dtype)


def _quickly_normalised(x: Any, weights: Sequence[Any], epsilon: float) -> Any:
    """The same with its gradient written out, which takes a third as many passes over `x`."""

    def forward(x: Any, scale: Any, shift: Any) -> Any:
        def mean(values: Any) -> Any:
            return tf.cast(values @ tf.ones((x.shape[-1], 1), x.dtype), "float32") / x.shape[-1]

        def low(values: Any) -> Any:
            return tf.cast(values, x.dtype)

        centred = x - low(mean(x))
        inverse = low(tf.math.rsqrt(mean(centred * centred) + epsilon))
        unit = centred * inverse

        def backward(above: Any) -> Any:
            both, column, ones = above * unit, low(scale)[:, None], tf.ones_like(inverse)
            level, along = (
                low(tf.cast(v @ column, "float32") / x.shape[-1]) for v in (above, both)
            )
            sums = (
                tf.cast(tf.matmul(ones, v, transpose_a=True)[0], "float32") for v in (both, above)
            )
            return (above * low(scale) - level - unit * along) * inverse, *sums

        return tf.nn.bias_add(unit * low(scale), low(shift)), backward

    return custom_gradient(forward)(x, *map(tf.convert_to_tensor, weights))


def each_output(
    layers: Sequence[TransformerLayer], states: Any, mask: Any, training: bool = False
) -> list[Any]:
    """`states`, and what each layer makes of it in turn: all [sentences, length, width]."""
    layout, width = Layout(mask, training), states.shape[-1]
    rows = [layout.rows(states, width)]
    for layer in layers:
        rows.append(layer(rows[-1], layout=layout))
    return [states, *(layout.padded(output, width) for output in rows[1:])]
