"""Keras on TensorFlow, whatever the user's keras.json names. Networks import both from here."""

import os
from contextlib import suppress
from unittest.mock import patch

from absakit import AbsaError
from absakit_encoders.runtime import cores

with patch.dict(os.environ, KERAS_BACKEND="tensorflow"):
    import keras as keras
    import tensorflow as tf

if keras.config.backend() != "tensorflow":
    raise AbsaError(
        f"Keras has started on {keras.config.backend()}, and absakit trains on TensorFlow. "
        "Set KERAS_BACKEND=tensorflow, or train in a process of its own."
    )

__all__ = ["keras", "tf", "use_threads"]


def use_threads(within_an_operation: int) -> None:
    """Left to itself, TensorFlow counts cores that a container's quota does not give it."""
    with suppress(RuntimeError):  # it has started already
        tf.config.threading.set_intra_op_parallelism_threads(max(1, within_an_operation))
        tf.config.threading.set_inter_op_parallelism_threads(cores())


if not tf.config.threading.get_intra_op_parallelism_threads():
    use_threads(cores())
