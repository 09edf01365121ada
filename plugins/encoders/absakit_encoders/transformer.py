"""The layer that BERT and its relatives share, on a checkpoint's weights.

It computes what `keras_hub.layers.TransformerEncoder` does, but trains on real tokens only, and is
written in the forms that OpenVINO compiles quickly and fuses. It also takes the checkpoint's own
activation: keras-hub's BERT always approximates the GELU, which moves the vectors by up to 0.05.
"""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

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


class TransformerLayer(keras.layers.Layer):  # type: ignore[misc]
    def __init__(self, original: Any, activation: str, dtype: str) -> None:
        super().__init__(dtype=dtype)
        self.heads, self.epsilon = original.num_heads, original.layer_norm_epsilon
        self.activation = keras.activations.get(activation)
        self.drop = keras.layers.Dropout(DROPOUT, dtype=dtype)
        # Checkpoints of unfinished runs hold the weights in this order and in these shapes.
        self.own = [self.add_weight(w.shape, "zeros", autocast=False) for w in original.weights]
        for ours, theirs in zip(self.own, original.weights, strict=True):
            ours.assign(theirs.value)

    def call(self, x: Any, layout: Layout) -> Any:
        values = [weight.value for weight in self.own]
        *qkv, mix, first_norm, second_norm, up, down = zip(values[::2], values[1::2], strict=True)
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
        x = self._normalised(x, *first_norm)
        x += self.drop(_dense(self.activation(_dense(x, *up)), *down), training=training)
        return self._normalised(x, *second_norm)

    def _normalised(self, x: Any, scale: Any, shift: Any) -> Any:
        wide = tf.cast(x, "float32")
        centred = wide - tf.reduce_mean(wide, [-1], keepdims=True)
        spread = tf.sqrt(tf.reduce_mean(centred**2, [-1], keepdims=True) + self.epsilon)
        return tf.cast(centred / spread * scale + shift, x.dtype)


def _dense(x: Any, kernel: Any, bias: Any) -> Any:
    kernel, bias = tf.reshape(kernel, (x.shape[-1], -1)), tf.reshape(bias, [-1])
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
