"""Each family gives the vectors that transformers does. fixtures/encoders/make.py made those."""

from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file
from support import FIXTURES

from absakit_encoders.checkpoint import FAMILIES, identify
from absakit_encoders.encoder import Encoder

pytestmark = pytest.mark.slow

TEXT = "The soup was cold, but we loved the café."
ENCODERS = FIXTURES / "encoders"


def vectors(checkpoint, layers, text=TEXT):
    return Encoder(checkpoint, layers, caching=False).encode([text, "A cod."])[text].vectors


@pytest.mark.parametrize("family", FAMILIES)
def test_vectors_are_the_checkpoints(monkeypatch, family):
    monkeypatch.setenv("ABSA_PRECISION", "float32")
    states = load_file(ENCODERS / family / "reference.safetensors")["states"]
    found = vectors(identify(str(ENCODERS / family)), [0, 1, 2])
    np.testing.assert_allclose(found, states.sum(0), atol=0.02)


def test_a_format_1_run_keeps_the_roberta_vectors_that_it_was_trained_on(monkeypatch):
    """The expected vectors are from the released version, which left out the token type."""
    monkeypatch.setenv("ABSA_PRECISION", "float32")
    expected = load_file(ENCODERS / "roberta/format-1.safetensors")["vectors"]
    found = vectors(replace(identify(str(ENCODERS / "roberta")), recipe=2), [0, 1, 2])
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_padding_never_overruns_the_positions():
    found = vectors(identify(str(ENCODERS / "roberta")), [0, 1, 2], "we " * 700)
    assert len(found) == 702
    assert np.isfinite(found).all()


@pytest.mark.parametrize(("dtype", "within"), [("float32", 1e-4), ("mixed_bfloat16", 0.1)])
def test_training_without_the_padding_computes_what_prediction_does(monkeypatch, dtype, within):
    from absakit_encoders import transformer
    from absakit_encoders.backend import tf
    from absakit_encoders.batching import mask_for
    from absakit_encoders.pretrained import Pretrained

    monkeypatch.setattr(transformer, "DROPOUT", 0.0)
    monkeypatch.setattr(transformer, "_quick_gelu", tf.nn.gelu)  # whose slope is only near
    source, mask = Pretrained(identify(str(ENCODERS / "bert"))), mask_for([5, 1, 3])
    states = tf.constant(np.random.default_rng(0).normal(size=(*mask.shape, 16)), "float32")

    def results(dtype, training):
        layer = transformer.TransformerLayer(source, 0, dtype)
        with tf.GradientTape() as tape:
            given = tf.cast(states, layer.compute_dtype)
            output = transformer.each_output([layer], given, mask.astype("int32"), training)[-1]
            real = tf.boolean_mask(tf.cast(output, "float32"), mask)
            loss = tf.reduce_mean(tf.sin(real))
        return [real, *tape.gradient(loss, [v.value for v in layer.trainable_variables])]

    for ours, plain in zip(results(dtype, True), results("float32", False), strict=True):
        np.testing.assert_allclose(ours, plain, atol=within)
