"""The encoder that BERT, DistilBERT, RoBERTa and XLM-R share, on a checkpoint's weights.

It trains on real tokens only, and is written in the forms that OpenVINO compiles quickly and fuses.
"""

from collections.abc import Sequence
from typing import Any

from absakit_encoders.backend import keras, tf
from absakit_encoders.pretrained import Pretrained

PARTS = ("query", "key", "value", "mix", "first_norm", "up", "down", "second_norm")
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
    def __init__(self, source: Pretrained, number: int, dtype: str) -> None:
        super().__init__(dtype=dtype, name=f"layer_{number}")
        self.heads, self.epsilon = source.config.num_attention_heads, source.epsilon
        self.activation = keras.activations.get(source.activation)
        self.drop = keras.layers.Dropout(DROPOUT, dtype=dtype)
        self.own = []
        for name in (f"{part}.{kind}" for part in PARTS for kind in ("weight", "bias")):
            value = source.weight(f"{self.name}.{name}").T
            self.own.append(self.add_weight(value.shape, "zeros", autocast=False, name=name))
            self.own[-1].assign(value)

    def call(self, x: Any, layout: Layout) -> Any:
        values = [weight.value for weight in self.own]
        *qkv, mix, first_norm, up, down, second_norm = zip(values[::2], values[1::2], strict=True)
        width, training = x.shape[-1], layout.training
        size = width // self.heads
        q, k, v = (
            tf.transpose(layout.padded(_dense(x, *weights), self.heads, size), (0, 2, 1, 3))
            for weights in qkv
        )
        hidden = (tf.cast(layout.mask, x.dtype)[:, None, None] - 1) * 1e4
        attention = tf.nn.softmax(tf.matmul(q, k, transpose_b=True) * size**-0.5 + hidden)
        heard = tf.transpose(self.drop(attention, training=training) @ v, (0, 2, 1, 3))
        x += self.drop(_dense(layout.rows(heard, width), *mix), training=training)
        x = _normalised(x, first_norm, self.epsilon)
        x += self.drop(_dense(self.activation(_dense(x, *up)), *down), training=training)
        return _normalised(x, second_norm, self.epsilon)


def _normalised(x: Any, weights: Sequence[Any], epsilon: float) -> Any:
    wide, (scale, shift) = tf.cast(x, "float32"), weights
    centred = wide - tf.reduce_mean(wide, [-1], keepdims=True)
    spread = tf.sqrt(tf.reduce_mean(centred**2, [-1], keepdims=True) + epsilon)
    return tf.cast(centred / spread * scale + shift, x.dtype)


def _dense(x: Any, kernel: Any, bias: Any) -> Any:
    return tf.nn.bias_add(x @ tf.cast(kernel, x.dtype), tf.cast(bias, x.dtype))


def each_output(
    layers: Sequence[TransformerLayer], states: Any, mask: Any, training: bool = False
) -> list[Any]:
    """`states`, and what each layer makes of it in turn: all [sentences, length, width]."""
    layout, width = Layout(mask, training), states.shape[-1]
    rows = [layout.rows(states, width)]
    for layer in layers:
        rows.append(layer(rows[-1], layout=layout))
    return [states, *(layout.padded(output, width) for output in rows[1:])]
