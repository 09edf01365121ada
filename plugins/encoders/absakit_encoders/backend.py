"""Keras on TensorFlow, whatever the user's keras.json names. Networks import both from here."""

import os
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any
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

__all__ = ["custom_gradient", "keras", "tf", "use_threads"]


def custom_gradient(forward: Callable[..., tuple[Any, Any]]) -> Any:
    """`tf.custom_gradient`, but a network that uses it can be freed.

    TensorFlow registers each traced gradient for the life of the process, which would keep its
    graph and all the weights. So it gets a weak reference, and the graph has the only strong one.
    """

    def weakly(*inputs: Any) -> tuple[Any, Any]:
        result, backward = forward(*inputs)
        if tf.executing_eagerly():
            return result, backward
        tf.compat.v1.add_to_collection("custom gradients", backward)
        weak = weakref.proxy(backward)
        return result, lambda above: weak(above)

    return tf.custom_gradient(weakly)


def use_threads(within_an_operation: int) -> None:
    """Left to itself, TensorFlow counts cores that a container's quota does not give it."""
    with suppress(RuntimeError):  # it has started already
        tf.config.threading.set_intra_op_parallelism_threads(max(1, within_an_operation))
        tf.config.threading.set_inter_op_parallelism_threads(cores())


if not tf.config.threading.get_intra_op_parallelism_threads():
    use_threads(cores())
