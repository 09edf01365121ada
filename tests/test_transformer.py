import keras_hub
import numpy as np
import pytest
import tensorflow as tf

from absakit_encoders import transformer
from absakit_encoders.batching import mask_for

MASK = mask_for([5, 1, 3])


@pytest.mark.parametrize("training", [False, True], ids=["predicting", "training"])
@pytest.mark.parametrize(("dtype", "within"), [("float32", 1e-4), ("mixed_bfloat16", 0.05)])
def test_outputs_and_gradients_are_keras_hubs(monkeypatch, training, dtype, within):
    monkeypatch.setattr(transformer, "DROPOUT", 0.0)
    rng = np.random.default_rng(0)
    theirs = keras_hub.layers.TransformerEncoder(16, num_heads=2, activation="gelu")
    theirs.build((None, None, 8))
    for weight in theirs.weights:
        weight.assign(rng.normal(0, 0.4, weight.shape))
    ours = transformer.TransformerLayer(theirs, "gelu", dtype)
    states, mask = tf.constant(rng.normal(size=(*MASK.shape, 8)), "float32"), MASK.astype("int32")

    def results(layer, call):
        with tf.GradientTape() as tape:
            real = tf.boolean_mask(tf.cast(call(), "float32"), MASK)
            loss = tf.reduce_mean(tf.sin(real))
        return [real, *tape.gradient(loss, [v.value for v in layer.trainable_variables])]

    cast = tf.cast(states, ours.compute_dtype)
    found = results(ours, lambda: transformer.each_output([ours], cast, mask, training)[-1])
    expected = results(theirs, lambda: theirs(states, padding_mask=mask))
    for a, b in zip(found, expected, strict=True):
        np.testing.assert_allclose(a, b, atol=within)
