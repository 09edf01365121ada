import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from support import TINY

from absakit import InputError, storage
from absakit_encoders import runtime
from absakit_encoders.checkpoint import identify
from absakit_encoders.encoder import Encoder

TEXT = "The risotto was wonderful."


@pytest.fixture(scope="module")
def encoder():
    return Encoder(identify(TINY), [1, 2], caching=False)


def bert(weights, ids, heads):
    """The checkpoint's own definition, with the exact GELU."""

    def get(name):
        return weights[f"bert.{name}"]

    def dense(x, name):
        return x @ get(f"{name}.weight").T + get(f"{name}.bias")

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * get(f"{name}.LayerNorm.weight") + get(f"{name}.LayerNorm.bias")

    word, place, kind = (
        get(f"embeddings.{n}_embeddings.weight") for n in ("word", "position", "token_type")
    )
    x, total = norm(word[ids] + place[: len(ids)] + kind[0], "embeddings"), 0
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{n}").reshape(len(ids), heads, -1).swapaxes(0, 1)
            for n in ("query", "key", "value")
        )
        odds = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1]))
        mixed = (odds / odds.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        h = dense(x, f"{layer}.intermediate.dense")
        h = h * (1 + np.vectorize(math.erf)(h / math.sqrt(2))) / 2
        x = norm(x + dense(h, f"{layer}.output.dense"), f"{layer}.output")
        total = total + x
    return total


def test_vectors_are_the_checkpoints(monkeypatch):
    monkeypatch.setenv("ABSA_PRECISION", "float32")
    exact = Encoder(identify(TINY), [1, 2], caching=False)
    weights = load_file(identify(TINY).folder() / "model.safetensors")
    expected = bert(weights, exact._tokenizer.encode(TEXT).ids, heads=2)
    np.testing.assert_allclose(exact.encode([TEXT])[TEXT].vectors, expected, atol=0.015)


@given(st.text(min_size=1, max_size=40), st.data())
def test_a_span_gets_exactly_the_tokens_that_overlap_it(encoder, text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    tokens = encoder.encode([text])[text]
    overlapping = [n for n, (a, b) in enumerate(tokens.offsets) if a < end and start < b]
    assert list(range(*tokens.covering((start, end)))) == overlapping


def test_nothing_is_cut_off_a_text_longer_than_the_encoders_limit(encoder):
    text = "so " * 1200 + "sour"
    tokens = encoder.encode([text])[text]
    assert len(tokens.vectors) == len(tokens) == 1203
    assert tokens.covering((len(text) - 4, len(text))) == (1201, 1202)


def test_the_cache_is_used_and_damage_to_it_is_never_read(monkeypatch, tmp_path, encoder):
    shutil.copytree(storage.cache_folder("encoders"), tmp_path / "encoders")
    monkeypatch.setenv("ABSA_CACHE", str(tmp_path))

    def encode():
        fresh = Encoder(identify(TINY), [1, 2], caching=True)
        return fresh.encode([TEXT, TEXT])[TEXT].vectors, "_request" in vars(fresh._network)

    first, _ = encode()
    (entry,) = (path for path in (tmp_path / "vectors").rglob("*") if path.is_file())
    assert not encode()[1]
    for damage in (entry.read_bytes()[:100], entry.read_bytes()[:-2] + b"xx", b""):
        entry.write_bytes(damage)
        vectors, computed = encode()
        assert computed
        assert (vectors == first).all()


def test_changed_weights_never_meet_old_vectors():
    shutil.copytree(identify(TINY).folder(), "mine")
    before = identify("mine")
    old = Encoder(before, [1, 2], caching=True).encode([TEXT])[TEXT].vectors
    weights = load_file("mine/model.safetensors")
    weights["bert.encoder.layer.1.output.LayerNorm.bias"] += 1
    save_file(weights, "mine/model.safetensors")
    new = Encoder(identify("mine"), [1, 2], caching=True).encode([TEXT])[TEXT].vectors
    np.testing.assert_allclose(new, old + 1, atol=0.2)
    with pytest.raises(InputError, match="not the one"):
        before.folder()


def test_an_unsupported_encoder_is_refused():
    Path("gpt").mkdir()
    Path("gpt/config.json").write_text(json.dumps({"model_type": "gpt2"}))
    Path("gpt/model.safetensors").touch()
    with pytest.raises(InputError, match="Choose one of type bert"):
        identify("gpt")


def test_the_runtimes_telemetry_is_never_loaded():
    script = f"import sys, {runtime.__name__} as runtime; runtime.version();"
    script += "print(*filter(sys.modules.get, sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "openvino " in loaded
    assert "openvino_telemetry" not in loaded
