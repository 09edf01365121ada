"""Finding an encoder: in a folder, in the hub's cache, and behind a proxy."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support import TINY, TOY, absa, write

from absakit import InputError
from absakit_encoders.checkpoint import identify

COMMIT = "a" * 40


def python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_a_folder_with_no_tokenizer_is_refused():
    shutil.copytree(TOY, "toy", ignore=shutil.ignore_patterns("tokenizer*"))
    with pytest.raises(InputError, match="no tokenizer"):
        identify("toy")


def test_a_hub_encoder_has_one_digest_however_full_the_cache_and_takes_a_revision(monkeypatch):
    repository = Path("hub/models--some--toy")
    snapshot = shutil.copytree(TOY, repository / "snapshots" / COMMIT)
    (repository / "refs").mkdir(), write(repository / "refs/main", COMMIT)
    monkeypatch.setenv("HF_HUB_CACHE", "hub")
    script = "from absakit_encoders.checkpoint import identify; print(identify({!r}))"
    partial = python(script.format("some/toy")).stdout
    write(snapshot / "vocab.txt", "more")
    assert COMMIT in partial
    assert python(script.format(f"some/toy@{COMMIT}")).stdout == partial


class Refusing(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_error(403)


def test_a_proxy_that_refuses_gets_one_line(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        for name in ("HF_HUB_OFFLINE", "no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("HF_ENDPOINT", "https://hub.invalid")
        monkeypatch.setenv("HF_HOME", "empty")
        error = absa("run --encoder some/toy", status=1).stderr.splitlines()[-1]
        proxy.shutdown()
    assert "ProxyError" in error
    assert "HTTPS_PROXY" in error


@pytest.mark.slow
def test_a_first_run_has_one_tidy_line_for_each_step_whatever_keras_json_says(monkeypatch):
    Path("keras").mkdir(), write("keras/keras.json", '{"backend": "jax"}')
    monkeypatch.delenv("KERAS_BACKEND", raising=False)
    for name, folder in {
        "KERAS_HOME": "keras",
        "HF_HUB_CACHE": "hub",
        "ABSA_CACHE": "cache",
    }.items():
        monkeypatch.setenv(name, str(Path(folder).resolve()))
    monkeypatch.setenv("ABSA_PRECISION", "bfloat16")  # 8 bits add steps on some processors
    lines = absa(
        "run --set classifier.units=2 --set training.updates=1 --encoder", TINY
    ).stderr.splitlines()
    assert [
        line.split()[0] for line in lines
    ] == "Using Downloading Preparing Encoding Stage Calibrating Saving Testing Saved".split()  # noqa: SIM905


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_the_api_trains_whatever_keras_json_says_on_the_cores_that_it_may_use(monkeypatch):
    Path("keras").mkdir(), write("keras/keras.json", '{"backend": "jax"}')
    monkeypatch.setenv("KERAS_HOME", "keras"), monkeypatch.delenv("KERAS_BACKEND", raising=False)
    done = python(
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "os.cpu_count = lambda: 96; import absakit\n"
        f"absakit.run({{'classifier.units': 2, 'training.updates': 1}}, encoder={str(TOY)!r})\n"
        "from tensorflow import config; print(config.threading.get_intra_op_parallelism_threads())"
    )
    assert done.stdout == "1\n", done.stderr
