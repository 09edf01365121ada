"""A bidirectional LSTM that spends its training on real tokens only.

It computes what `keras.layers.Bidirectional(LSTM)` does. The inputs are projected before the
loop, both directions share one loop, and a sequence leaves the loop when it ends. The gradient
is written out, so that the recurrent weights' share of it is one matrix product after the loop
instead of one at every step.
"""

from typing import Any

from absakit_encoders.backend import custom_gradient, keras, tf


class BiLSTM(keras.layers.Layer):  # type: ignore[misc]
    """Each weight's first axis is the direction: forward, then backward."""

    def __init__(self, width: int, units: int, seeds: Any, dtype: str, name: str) -> None:
        super().__init__(dtype=dtype, name=name)
        glorot = keras.initializers.GlorotUniform(seeds)
        forget = keras.initializers.Constant([0.0] * units + [1.0] * units + [0.0] * 2 * units)
        self.kernel = self.add_weight((2, width, 4 * units), glorot, name="kernel")
        self.recurrent = self.add_weight((2, units, 4 * units), glorot, name="recurrent")
        self.bias = self.add_weight((2, 1, 4 * units), forget, name="bias")

    def call(self, tokens: Any, lengths: Any, training: bool = False) -> Any:
        """From packed tokens to hidden states, [batch, longest, 2 * units]. Mask them after."""
        batch, count = tf.shape(lengths)[0], tf.shape(tokens)[0]
        # These index [step, direction, sequence]. Padding reads the spare row, the last.
        step = tf.range(tf.maximum(1, tf.reduce_max(lengths)))[:, None, None]
        way, real = tf.constant([[0], [1]]), step < lengths
        position = tf.where(real, step + way * (lengths - 1 - 2 * step), step)
        rows = (
            tf.where(real, tf.cumsum(lengths, exclusive=True) + position, count - 1) + way * count
        )

        longest_first = tf.argsort(-lengths, stable=True)
        lane = tf.argsort(longest_first)
        rows = tf.gather(rows, longest_first, axis=2)
        active = tf.reduce_sum(tf.cast(real, "int32"), (1, 2))
        slots = tf.transpose((position * 2 + way) * batch + lane, (2, 0, 1))

        kernel, recurrent, bias = self.kernel.value, self.recurrent.value, self.bias.value
        if training:
            states = _trainable(tokens[None] @ kernel + bias, recurrent, rows, active, slots)
        else:
            projected = _each_way([tokens, tokens], kernel) + bias
            states = _rows(_loop(projected, recurrent, rows, active, training=False)[0], slots)
        return tf.reshape(states, (batch, -1, 2 * recurrent.shape[1]))


def _each_way(pair: Any, weights: Any) -> Any:
    """`pair @ weights`, as two plain products: OpenVINO mistakes the shapes of a batched one."""
    return tf.stack([pair[0] @ weights[0], pair[1] @ weights[1]])


def _rows(tensor: Any, rows: Any) -> Any:
    return tf.gather(tf.reshape(tensor, (-1, tensor.shape[-1])), rows)


def _widened(tensor: Any, lanes: Any) -> Any:
    return tf.pad(tensor, [(0, 0), (0, lanes - tf.shape(tensor)[1]), (0, 0)])


def _cell(z: Any, c: Any) -> tuple[Any, Any, Any]:
    """The new h and c, and what the gradient needs."""
    i, f, g, o = tf.split(tf.cast(z, c.dtype), 4, -1)
    i, f, g, o = tf.sigmoid(i), tf.sigmoid(f), tf.tanh(g), tf.sigmoid(o)
    new_c = f * c + i * g
    squashed = tf.tanh(new_c)
    return tf.cast(o * squashed, z.dtype), new_c, (i, f, g, o, c, squashed)


def _cell_gradient(dh: Any, dc: Any, gates: Any) -> tuple[Any, Any]:
    """The gradients of z and of the last c."""
    i, f, g, o, c, squashed = gates
    sigmoid, tanh, wide = tf.raw_ops.SigmoidGrad, tf.raw_ops.TanhGrad, tf.cast(dh, dc.dtype)
    dc += tanh(y=squashed, dy=wide * o)
    dz = [sigmoid(y=i, dy=dc * g), sigmoid(y=f, dy=dc * c), tanh(y=g, dy=dc * i)]
    dz += [sigmoid(y=o, dy=wide * squashed)]
    return tf.cast(tf.concat(dz, -1), dh.dtype), dc * f


def _loop(projected: Any, weights: Any, rows: Any, active: Any, *, training: bool) -> Any:
    """The hidden states, [step, direction, sequence, units].

    The first `active[step]` sequences are still going. Training gets each step's gates too.
    """
    steps, lanes = tf.shape(rows)[0], tf.shape(rows)[2]
    flat = tf.reshape(projected, (-1, projected.shape[-1]))

    def step(t: Any, h: Any, c: Any, states: Any, tape: Any) -> Any:
        n = tf.gather(active, t)
        fed_back = h[:, :n] @ weights if training else _each_way(h[:, :n], weights)
        h, c, gates = _cell(tf.gather(flat, tf.gather(rows, t)[:, :n]) + fed_back, c[:, :n])
        tape = [array.write(t, gate) for array, gate in zip(tape, gates, strict=False)]
        return t + 1, h, c, states.write(t, _widened(h, lanes)), tape

    h, c = (tf.zeros((2, lanes, weights.shape[1]), dtype) for dtype in (flat.dtype, "float32"))
    kept = 6 if training else 0
    tape = [tf.TensorArray("float32", steps, infer_shape=False) for _ in range(kept)]
    start = (0, h, c, tf.TensorArray(h.dtype, steps), tape)
    *_, states, tape = tf.while_loop(lambda t, *_: t < steps, step, start)
    return states.stack(), tape


def _trainable(projected: Any, weights: Any, rows: Any, active: Any, slots: Any) -> Any:
    """The loop's states at `slots`, with backpropagation through time as their gradient."""
    steps, lanes, count = tf.shape(rows)[0], tf.shape(rows)[2], tf.shape(projected)[1]

    def forward(projected: Any, weights: Any) -> Any:
        states, tape = _loop(projected, weights, rows, active, training=True)

        def backward(above: Any) -> tuple[Any, Any]:
            undo = tf.reshape(tf.math.invert_permutation(tf.reshape(slots, [-1])), tf.shape(rows))
            above = tf.reshape(above, (-1, states.shape[-1]))
            back, zeros = tf.transpose(weights, (0, 2, 1)), tf.zeros_like(states[0])

            def step(t: Any, dh: Any, dc: Any, dzs: Any) -> Any:
                n, shape = active[t], (2, None, weights.shape[1])
                gates = [tf.ensure_shape(array.read(t), shape) for array in tape]
                dh = tf.gather(above, undo[t, :, :n]) + _widened(dh, n)
                dz, dc = _cell_gradient(dh, _widened(dc, n), gates)
                return t - 1, dz @ back, dc, dzs.write(t, _widened(dz, lanes))

            none = zeros[:, : active[-1]]
            start = steps - 1, none, tf.cast(none, "float32"), tf.TensorArray(none.dtype, steps)
            dzs = tf.while_loop(lambda t, *_: t >= 0, step, start)[3].stack()
            # Each real token was read in one slot each way. The spare row needs no gradient.
            read_in = tf.scatter_nd(tf.reshape(rows, (-1, 1)), tf.range(tf.size(rows)), [2 * count])
            read_in = tf.reshape(read_in, (2, count))[:, :-1]
            dz, before = _rows(dzs, read_in), _rows(tf.concat([zeros[None], states], 0), read_in)
            return _widened(dz, count), tf.matmul(before, dz, transpose_a=True)

        return _rows(states, slots), backward

    return custom_gradient(forward)(projected, weights)
