import json
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from support import (
    QUICK,
    TOY,
    absa,
    command,
    without_times,
)

import absakit
from absakit.training import resolve
from absakit.training.loop import out_of_patience, paper_converged


def test_the_papers_protocol_holds_out_a_fifth_and_keeps_the_last_model():
    metrics = absakit.run(QUICK, protocol="paper", curriculum="one-pass").metrics
    assert metrics["sizes"] == {"train": 396, "validation": 99}
    assert [stage["updates"] / stage["epochs"] for stage in metrics["stages"]] == [132] * 3
    assert metrics["kept_epoch"] == len(metrics["curve"])
    assert resolve({"protocol": "paper"}).classifier.options.optimizer == "sgd"


def test_the_default_protocol_keeps_the_best_on_validation():
    metrics = absakit.run(QUICK, curriculum="one-pass").metrics
    best = max(point["validation"] for point in metrics["curve"])
    assert metrics["network"]["validation_accuracy"] == best


@pytest.mark.parametrize("margin", [0.5, 1, 100])
def test_a_margin_keeps_the_last_epoch_that_is_near_the_best(margin):
    metrics = absakit.run(QUICK | {"training.margin": margin}, curriculum="one-pass").metrics
    curve = np.array([point["validation"] for point in metrics["curve"]])
    error = np.sqrt(curve.max() * (1 - curve.max()) / metrics["sizes"]["validation"])
    last = np.flatnonzero(curve > curve.max() - margin * error)[-1]
    assert metrics["kept_epoch"] == last + 1
    assert metrics["network"]["validation_accuracy"] == curve[last]


def test_convergence_rules():
    assert paper_converged([0.8, 0.8005, 0.7, 0.7])
    assert not paper_converged([0.8, 0.7, 0.75, 0.75])
    assert not paper_converged([0.8, 0.8, 0.8])
    assert out_of_patience([0.7, 0.8, 0.8, 0.75], 2)
    assert not out_of_patience([0.7, 0.6, 0.8, 0.75], 2)


@pytest.mark.parametrize("curriculum", ["none", "baby-steps", "competence", "self-paced"])
def test_a_budget_is_spent_exactly_over_all_stages(curriculum):
    paced = {} if curriculum == "none" else {"scorer": "length", "k": 3}
    metrics = absakit.run(
        {"training.updates": 900} | paced, classifier="words", curriculum=curriculum
    ).metrics
    assert metrics["updates"] == 900
    assert metrics["stages"][-1]["size"] == metrics["sizes"]["train"]


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_metrics():
    flags = "run --scorer length --curriculum self-paced --k 3 --set classifier.units=8"
    flags += f" --set training.max_epochs=3 --encoder {TOY}"
    alone = subprocess.Popen(command(flags, "--out alone"))  # it shares the cache meanwhile
    killed = subprocess.Popen(command(flags, "--out killed"))
    while not any(Path("killed").glob("checkpoint/network/0000002")):
        assert killed.poll() is None
        time.sleep(0.01)
    killed.kill()
    assert killed.wait() != 0
    assert "unfinished" in absa("predict killed --text x --aspect x", status=2).stderr
    resumed = absa("run --resume --out killed --json")
    assert "Resuming after epoch" in resumed.stderr
    assert alone.wait() == 0
    expected = json.loads(Path("alone/metrics.json").read_text())
    assert without_times(json.loads(resumed.stdout)) == without_times(expected)
    assert (
        Path("killed/predictions.jsonl").read_text() == Path("alone/predictions.jsonl").read_text()
    )


@pytest.mark.slow
@pytest.mark.parametrize("stop", [3, 32], ids=["the classifier", "the extractor"])
def test_every_network_follows_the_curriculum_and_resumes_within_an_epoch(
    monkeypatch, caplog, stop
):
    from absakit.training import checkpoints, loop

    flags = {"classifier": "finetune", "encoder": TOY, "extract": True, "scorer": "length", "k": 2}
    settings = {"training.max_epochs": 1, "extractor.epochs": 1, "training.curve_size": 0}
    (
        monkeypatch.setattr(loop, "WITHIN_EPOCH", 0),
        monkeypatch.setattr(checkpoints, "WORK_FOR_SAVING", 0),
    )
    reached, updates = loop.Loop._reached, []

    def interrupted(self, done):
        reached(self, done)
        updates.append(done)
        if len(updates) == stop:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop.Loop, "_reached", interrupted)
    with pytest.raises(KeyboardInterrupt):
        absakit.run(settings, out="stopped", **flags)
    absakit.run(out="stopped", resume=True)
    assert f"and {updates[stop - 1]} more updates" in caplog.text
    both = len(updates)
    absakit.run(settings, out="whole", **flags)
    assert updates[:both] == updates[both:]
    assert updates[:both].count(1) == 4  # two stages for each network
    for part in ("network", "extractor"):
        assert (
            len(
                {
                    Path(run, "model", part, "weights.safetensors").read_bytes()
                    for run in ("stopped", "whole")
                }
            )
            == 1
        )
