"""The auxiliary feed-forward network (section 3.4.1)."""

from typing import Any

import numpy as np

from absakit import LABELS
from absakit.arrays import Floats, Indices, Probabilities
from absakit_encoders.backend import keras, tf, use_threads
from absakit_scorers import AuxiliaryOptions


def build(inputs: int, options: AuxiliaryOptions, seed: int) -> Any:
    """ReLU layers with dropout, Glorot weights and zero biases. It gives logits."""
    rng = np.random.default_rng(seed)

    def dense(units: int, activation: str | None) -> Any:
        glorot = keras.initializers.GlorotUniform(int(rng.integers(2**31)))
        return keras.layers.Dense(units, activation, kernel_initializer=glorot, dtype="float32")

    layers = [keras.Input((inputs,))]
    for units in [options.first_units] + [options.later_units] * (options.layers - 1):
        dropout = keras.layers.Dropout(options.dropout, seed=int(rng.integers(2**31)))
        layers += [dense(units, "relu"), dropout]
    return keras.Sequential([*layers, dense(len(LABELS), None)])


def fit_and_predict(
    features: Floats, labels: Indices, wanted: Floats, options: AuxiliaryOptions, seed: int
) -> Probabilities:
    """Trains with Adam on cross-entropy (equation 12), and predicts the `wanted` rows."""
    use_threads(1)  # these matrices are tiny
    network, optimizer = (
        build(features.shape[1], options, seed),
        keras.optimizers.Adam(options.learning_rate),
    )
    optimizer.build(network.trainable_variables)
    x, y = tf.constant(features, "float32"), tf.constant(labels, "int32")

    # A step is too small to be worth a call from Python, so one call makes a whole epoch.
    def epoch(batches: Any) -> None:
        def step(number: Any) -> list[Any]:
            rows = batches[number]
            with tf.GradientTape() as tape:
                logits = network(tf.gather(x, rows), training=True)
                loss = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.gather(y, rows), logits)
                loss = tf.reduce_mean(loss)
            optimizer.apply(tape.gradient(loss, network.trainable_variables))
            return [number + 1]

        tf.while_loop(lambda number: number < batches.shape[0], step, [0])

    compiled, rng = (
        tf.function(epoch, autograph=False, jit_compile=True),
        np.random.default_rng(seed),
    )
    size = min(options.batch_size, len(labels))
    for _ in range(options.epochs):
        order = rng.permutation(len(labels)).astype(np.int32)
        compiled(order[: len(order) // size * size].reshape(-1, size))
    return np.asarray(tf.nn.softmax(network(tf.constant(wanted, "float32"))), np.float64)
