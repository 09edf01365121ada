import json
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from support import QUICK, QUICK_FLAGS, SAMPLE, TINY, absa, absa_json, command, without_times, write

import absakit
from absakit.config import resolve
from absakit.fitting import divide
from absakit.training import out_of_patience, paper_converged


def test_the_papers_system_runs_and_reports(lcr_run):
    metrics = json.loads((lcr_run / "metrics.json").read_text())
    assert metrics["test"]["accuracy"] > metrics["majority"]["accuracy"]
    assert metrics["ontology"]["coverage"] > 0.4
    easiest, *_, hardest = (stage["labels"] for stage in metrics["stages"])
    assert easiest["positive"] > 3 * hardest["positive"]
    assert metrics["network"]["last_accuracy"] < metrics["network"]["accuracy"]
    files = {"config.toml", "versions.json", "metrics.json", "predictions.jsonl", "curve.png"}
    assert {path.name for path in lcr_run.iterdir()} - {"report.html"} == files | {"model"}
    stdout, stderr = ((lcr_run.parent / name).read_text() for name in ("stdout", "stderr"))
    assert all(word in stdout for word in ("majority", "hybrid", "implicit", "also occur"))
    assert "model-labelled" in stderr
    assert "oneDNN" not in stderr


def test_the_sample_has_600_opinions_and_a_separate_test_split():
    train, test = (absakit.read(SAMPLE / name, labelled=True) for name in ("train.csv", "test.csv"))
    assert len(train.opinions) + len(test.opinions) >= 600
    assert not {o.text for o in train.opinions} & {o.text for o in test.opinions}


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        ("--curriculum babysteps", "Did you mean 'baby-steps'"),
        ("--k 0", "greater than or equal to 1"),
        ("--train nowhere.csv", "nowhere.csv does not exist"),
        ("--data semeval2061", "Did you mean 'semeval2016'"),
        ("--set classifier.dropuot=0.1", "Did you mean 'classifier.dropout'"),
        ("--set oops", "KEY=VALUE"),
        ("--ontology missing.owl", "path of an OWL file"),
        ("--resume", "no run to resume"),
        ("--config none.toml", "no config file"),
        ("--data sample --train x.csv", "not both"),
    ],
)
def test_bad_usage_names_the_remedy_and_leaves_nothing(flags, remedy):
    assert remedy in absa("run --out out", flags, status=2).stderr
    assert not Path("out").exists()


def test_flags_beat_the_config_file_which_beats_the_defaults():
    write("c.toml", 'seed = 4\n[curriculum]\nname = "one-pass"\nk = 5\nbalanced = true\n')
    absa("run --config c.toml --k 2 --curriculum baby-steps --out a", QUICK_FLAGS)
    saved = tomllib.loads(Path("a/config.toml").read_text())
    assert saved["seed"] == 4
    assert saved["curriculum"] == {"name": "baby-steps", "k": 2, "balanced": True, "reverse": False}
    again = absa_json("run --config a/config.toml")
    assert without_times(again) == without_times(json.loads(Path("a/metrics.json").read_text()))


def test_no_curriculum_is_the_default_unless_a_setting_needs_one():
    assert len(absa_json("run --classifier words --set training.max_epochs=1")["stages"]) == 1
    for asked in [{"k": 3}, {"scorer": "length"}, {"protocol": "paper"}, {"stages": [{}]}]:
        assert resolve(asked).curriculum.name == "baby-steps"
        assert resolve({"curriculum": "none"}, asked).curriculum.name == "none"


def test_a_run_never_overwrites_another():
    first, second = absakit.run(QUICK), absakit.run(QUICK)
    assert first.folder != second.folder
    with pytest.raises(absakit.InputError, match="not empty"):
        absakit.run(QUICK, out=first.folder, seed=1)
    with pytest.raises(absakit.InputError, match="other settings"):
        absakit.run(QUICK, out=first.folder, seed=1, resume=True)
    assert first.load().predict(["Great soup"], ["soup"])


def test_test_labels_decide_nothing():
    flipped = (SAMPLE / "test.csv").read_text().replace(",positive", ",neutral")
    runs = [
        absakit.run(QUICK, train=SAMPLE / "train.csv", test=test)
        for test in (SAMPLE / "test.csv", write("flipped.csv", flipped))
    ]
    assert len({(run.folder / "model/checksums.json").read_text() for run in runs}) == 1


def test_without_a_test_file_whole_reviews_are_held_out():
    data = absakit.run(QUICK, train=SAMPLE / "train.csv").metrics["data"]
    assert data["test"]["opinions"] == pytest.approx(0.15 * 495, abs=3)
    assert data["test_texts_in_training"] == 0
    assert data["test"]["texts_without_aspects"] > 0


def test_validation_shares_no_review_with_training():
    opinions = [absakit.Opinion(f"t{n}", 0, 1, None, "positive", f"r{n // 4}") for n in range(200)]
    train, validation = divide(resolve(), opinions)
    assert not {o.review for o in train} & {o.review for o in validation}
    assert len(validation) == pytest.approx(30, abs=2)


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


def test_neutral_odds_are_applied_and_saved():
    models = [
        absakit.run(QUICK | {"training.neutral_odds": x}, ontology="none").load() for x in (1, 2)
    ]
    plain, raised = (model.predict(["Fine tea"], ["tea"])[0].probabilities for model in models)
    odds = [p["neutral"] / p["positive"] for p in (plain, raised)]
    assert odds[1] == pytest.approx(2 * odds[0], rel=1e-3)


def test_convergence_rules():
    assert paper_converged([0.8, 0.8005, 0.7, 0.7])
    assert not paper_converged([0.8, 0.7, 0.75, 0.75])
    assert not paper_converged([0.8, 0.8, 0.8])
    assert out_of_patience([0.7, 0.8, 0.8, 0.75], 2)
    assert not out_of_patience([0.7, 0.6, 0.8, 0.75], 2)


@pytest.mark.parametrize("curriculum", ["none", "baby-steps", "competence", "self-paced"])
def test_a_budget_is_spent_exactly_over_all_stages(curriculum):
    metrics = absakit.run(QUICK | {"training.updates": 900}, curriculum=curriculum).metrics
    assert metrics["updates"] == 900
    assert metrics["stages"][-1]["size"] == metrics["sizes"]["train"]


def test_noise_and_fraction_touch_only_training():
    opinions = absakit.read(SAMPLE / "train.csv").opinions
    clean, validation = divide(resolve(), opinions)
    noisy, same = divide(resolve({"training.label_noise": 0.2}), opinions)
    assert np.mean([a != b for a, b in zip(clean, noisy, strict=True)]) == pytest.approx(0.2, 0.02)
    half, still = divide(resolve({"training.fraction": 0.5}), opinions)
    assert len(half) == pytest.approx(len(clean) / 2, abs=2)
    assert validation == same == still


def test_two_labels_still_give_probabilities_by_name():
    lines = (SAMPLE / "train.csv").read_text().splitlines(keepends=True)
    train = write("two.csv", "".join(line for line in lines if ",positive" not in line))
    model = absakit.run(QUICK, train=train, ontology="none").load()
    (said,) = model.predict(["The soup was cold and greasy."], ["soup"])
    assert said.polarity == "negative" == max(said.probabilities, key=said.probabilities.get)
    assert said.probabilities["positive"] < 0.2


def test_a_killed_run_resumes_to_the_same_metrics():
    flags = "run --scorer length --curriculum self-paced --k 3 --set classifier.units=8"
    flags += f" --set training.max_epochs=3 --encoder {TINY}"
    alone = subprocess.Popen(command(flags, "--out alone"))  # it shares the cache meanwhile
    killed = subprocess.Popen(command(flags, "--out killed"))
    while not any(Path("killed").glob("checkpoint/*/00002")):
        assert killed.poll() is None
        time.sleep(0.01)
    killed.kill()
    assert killed.wait() != 0
    assert "unfinished" in absa("predict killed --text x --aspect x", status=2).stderr
    resumed = absa("run --resume --out killed --json")
    assert "Resuming after stage 2" in resumed.stderr
    assert alone.wait() == 0
    expected = json.loads(Path("alone/metrics.json").read_text())
    assert without_times(json.loads(resumed.stdout)) == without_times(expected)
    assert (
        Path("killed/predictions.jsonl").read_text() == Path("alone/predictions.jsonl").read_text()
    )


def test_listing_and_importing_stay_light_and_change_nothing():
    script = (
        "import os, sys, logging; before = dict(os.environ); import absakit; absakit.load;"
        "import absakit_cli.main; from absakit import registry; registry.entries();"
        "assert dict(os.environ) == before and not logging.root.handlers; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"tensorflow", "keras", "nltk", "sklearn", "openvino", "scipy"} & set(loaded)
    listed = absa_json("list")
    assert {"swn-aux", "one-pass", "lcr-rot-hop++", "validated"} <= {c["name"] for c in listed}
    assert not any(component["error"] for component in listed)


def test_a_saved_config_keeps_the_encoder_for_a_later_extract():
    saved = resolve({"classifier": "finetune", "encoder": TINY}).table()
    assert resolve(saved, {"extract": True}).extractor.options.encoder == TINY
