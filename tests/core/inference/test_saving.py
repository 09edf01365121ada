import json
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, SAMPLE, absa, absa_json, json_lines, write

import absakit
from absakit import InputError


def test_a_reloaded_run_predicts_what_training_did(run):
    saved = json_lines((run / "predictions.jsonl").read_text())
    again = json_lines(absa("predict", run, SAMPLE / "test.csv").stdout)
    for key in ("text", "start", "polarity", "probabilities", "decided_by"):
        assert [row[key] for row in again if not row["left_out"]] == [row[key] for row in saved]
    evaluated = absa_json("evaluate", run, SAMPLE / "test.csv")
    assert evaluated["test"] == json.loads((run / "metrics.json").read_text())["test"]


@pytest.mark.parametrize(
    "name", ["format-1-lcr", "format-1-finetune", "format-2-lcr", "format-2-finetune"]
)
def test_saved_runs_open_anywhere_with_no_network(name, monkeypatch, tmp_path):
    monkeypatch.setenv("ABSA_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("ABSA_PRECISION", "float32")
    shutil.copytree(FIXTURES / name, "moved")
    expected = json_lines(Path("moved/expected.jsonl").read_text())
    for got, row in zip(
        json_lines(absa("predict moved moved/expected.jsonl").stdout), expected, strict=True
    ):
        assert got["probabilities"] == pytest.approx(row["probabilities"], abs=2e-3)
        assert got["decided_by"] == row["decided_by"]


def test_a_damaged_or_newer_run_is_refused():
    shutil.copytree(FIXTURES / "format-1-lcr", "run")
    weights = Path("run/model/network/network.bin")
    weights.write_bytes(weights.read_bytes()[:-1] + b"!")
    with pytest.raises(InputError, match="damaged"):
        absakit.load("run")
    write("run/model/model.json", '{"format": 99}')
    with pytest.raises(InputError, match="newer"):
        absakit.load("run")
