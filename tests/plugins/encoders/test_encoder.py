import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from support import FIXTURES, SAMPLE, TINY

import absakit
from absakit import InputError, storage
from absakit_encoders import runtime
from absakit_encoders.checkpoint import identify
from absakit_encoders.encoder import Encoder


def test_freeing_the_runtimes_kernels_changes_no_result(monkeypatch):
    opinions = absakit.read(SAMPLE / "test.csv").opinions[:12]
    model = absakit.load(FIXTURES / "format-1-finetune")
    before = model.judge(opinions)
    monkeypatch.setattr("absakit_encoders.runtime.MOST_SHAPES", 1)
    assert model.judge(opinions) == before


pytestmark = pytest.mark.slow

TEXT = "The risotto was wonderful."


@pytest.fixture(scope="module")
def encoder():
    return Encoder(identify(TINY), [1, 2], caching=False)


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
        return fresh.encode([TEXT, TEXT])[TEXT].vectors, fresh.exported._compiled is not None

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
