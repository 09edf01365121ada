import json
import socket
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score
from support import QUICK, QUICK_FLAGS, SAMPLE, TINY, absa, absa_json, command, write

import absakit
from absakit import metrics
from absakit.authoring.scaffold import scaffold
from absakit.calibration import fit_temperature, temper
from absakit_experiments import statistics, tuning

GRID = "compare --curriculum baby-steps,none --k 2..3 --seeds 2"


def numbers(rows):
    return [{k: v for k, v in row.items() if not k.startswith("seconds")} for row in rows]


def test_a_comparison_pairs_its_arms_and_writes_every_form(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    done = absa(GRID, "--controls --out grid", QUICK_FLAGS)
    assert "Best on validation" in " ".join(done.stdout.split())
    assert "difference [95%]" in done.stdout
    rows = json.loads(Path("grid/results.json").read_text())
    assert [row["arm"] for row in rows[:5]] == [
        "none",
        "baby-steps k=2",
        "baby-steps k=3",
        "baby-steps k=2, random order",
        "baby-steps k=2, reversed",
    ]
    singles = [absakit.run(QUICK, seed=seed).metrics["network"]["accuracy"] for seed in (0, 1)]
    assert rows[2]["accuracy"] == pytest.approx(np.mean(singles))
    assert rows[2]["difference"] == pytest.approx(rows[2]["accuracy"] - rows[0]["accuracy"])
    assert rows[2]["low"] < rows[2]["difference"] < rows[2]["high"]
    best = max(rows, key=lambda row: row["validation_accuracy"])
    assert [row for row in rows if row["best_on_validation"]] == [best]
    assert len(Path("grid/results.csv").read_text().splitlines()) == 8
    assert r"$\pm$" in Path("grid/results.tex").read_text()
    assert "data:image/png" in Path("grid/report.html").read_text()
    assert len(list(Path("grid/cells").iterdir())) == 14 + 4  # two scorers, for each seed


def test_a_failed_cell_loses_no_other_and_an_edited_plugin_runs_again(plugin):
    good = scaffold("curriculum", "mine", Path()).read_text()
    plugin("mine", good.replace("    buckets =", "    1 / 0\n    buckets ="))
    flags = "compare --curriculum none,mine --seeds 2 --out grid"
    assert "ZeroDivisionError" in absa(flags, QUICK_FLAGS, status=1).stderr
    kept = {path: path.stat().st_mtime_ns for path in Path("grid/cells").iterdir()}
    plugin("mine", good)
    first = absa_json(flags, QUICK_FLAGS)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    plugin("mine", good.replace("    yield course.order()\n", ""))
    assert absa_json(flags, QUICK_FLAGS)[1]["updates"] != first[1]["updates"]


def test_each_arm_trains_on_its_own_file_and_all_are_tested_on_one():
    write("few.csv", "".join((SAMPLE / "train.csv").read_text().splitlines(True)[:101]))
    arms = f"[[arms]]\nname = 'few'\ntrain = 'few.csv'\n[[arms]]\ntrain = '{SAMPLE}/train.csv'\n"
    flags = "compare", write("arms.toml", arms), "--seeds 1 --set k=2", QUICK_FLAGS
    assert "another test set" in absa(*flags, status=2).stderr
    few, whole = absa_json(*flags, "--test", SAMPLE / "test.csv")
    assert 3 * few["updates"] < whole["updates"]


def test_a_failed_scorer_loses_only_the_arms_that_need_it(plugin):
    source = scaffold("scorer", "mine", Path()).read_text()
    plugin("mine", source.replace("    return", "    1 / 0\n    return", 1))
    absa("compare --classifier words --scorer mine --seeds 1 --out grid", status=1)
    assert [row["seeds"] for row in json.loads(Path("grid/results.json").read_text())] == [1, 0]


def test_dask_gives_the_same_numbers_and_survives_a_workers_death(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *quiet]
    grid = f"{GRID} --scorer length --encoder {TINY}"
    grid += " --set classifier.units=4 --set training.max_epochs=1"
    processes = [subprocess.Popen([*dask, "scheduler", "--port", str(port), *quiet])]
    try:
        for name in "ab":
            (tmp_path / name).mkdir()
            processes.append(subprocess.Popen(worker, cwd=tmp_path / name))
        processes.append(subprocess.Popen(command(grid, "--out remote --scheduler", address)))
        while len(list(Path("remote").glob("cells/*.json"))) < 3:
            assert processes[-1].poll() is None
            time.sleep(0.05)
        processes[1].kill()
        assert processes[-1].wait(300) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    remote = json.loads(Path("remote/results.json").read_text())
    assert numbers(remote) == numbers(absa_json(grid, "--jobs 2"))


def claims(rng, seeds, seed_noise, effect):
    """One simulated comparison on 650 opinions in 90 reviews. Is a difference claimed?"""
    reviews = np.sort(np.arange(650) % 90)
    ease = rng.normal(1.9, 1, 650) + rng.normal(0, 0.7, 90)[reviews]

    def arm(shift):
        taste = rng.normal(0, 0.3, 90)[reviews]
        luck = rng.normal(0, seed_noise, (seeds, 1)) + rng.normal(0, 0.5, (seeds, 650))
        return (ease + shift + taste + luck > 0).astype(float)

    return statistics.paired_difference(arm(effect) - arm(0), reviews, draws=1000).p < 0.05


@pytest.mark.parametrize(("seeds", "seed_noise"), [(5, 0.0), (5, 0.1), (5, 0.6), (2, 0.6)])
def test_no_true_difference_is_rarely_claimed(seeds, seed_noise):
    rng = np.random.default_rng(0)
    assert np.mean([claims(rng, seeds, seed_noise, 0) for _ in range(600)]) <= 0.06


def test_a_planted_difference_is_found():
    rng = np.random.default_rng(0)
    assert np.mean([claims(rng, 5, 0.1, -0.45) for _ in range(100)]) >= 0.9


def test_an_interval_stays_within_what_an_accuracy_can_differ_by():
    found = statistics.paired_difference(np.array([[0.0] * 4, [-1.0] * 4]), np.arange(4))
    assert (found.low, found.high) == (-1, 1)


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_scores_are_scikit_learns(pairs):
    predicted, labels = np.array(pairs).T
    ours = metrics.scores(predicted, labels)
    assert ours["accuracy"] == pytest.approx(accuracy_score(labels, predicted))
    assert ours["macro_f1"] == pytest.approx(f1_score(labels, predicted, average="macro"))


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    true = rng.dirichlet([1, 1, 1], 3000)
    labels, brash = (rng.random((3000, 1)) > true.cumsum(1)).sum(1), temper(true, 1 / 3)
    assert fit_temperature(brash, labels) == pytest.approx(3, rel=0.1)
    assert metrics.calibration_error(true, labels) < 0.04 < metrics.calibration_error(brash, labels)


def test_tuning_a_plugins_option_is_seeded_resumable_and_gives_a_config():
    write("c.toml", '[classifier]\nname = "words"\nlearning_rate = 1e-4\n')
    flags = "tune --config c.toml --trials 6 --k 2 --param classifier.learning_rate=0.01..1"
    absa(flags, QUICK_FLAGS, "--out a")
    absa(flags, QUICK_FLAGS, "--out b")
    assert Path("a/best.toml").read_text() == Path("b/best.toml").read_text()
    assert "Training" not in absa(flags, QUICK_FLAGS, "--out a").stderr
    (search,) = json.loads(Path("a/searches.json").read_text())
    assert search["after"] > search["before"]
    assert (
        absa_json("run --config a/best.toml")["network"]["validation_accuracy"] == search["after"]
    )


@pytest.mark.parametrize(("present", "tried", "stages"), [(1e-6, "0.1..1", 3), (0.1, "0..1e-9", 0)])
def test_tuning_each_stage_is_kept_only_if_the_whole_run_gains(present, tried, stages):
    base, param = QUICK | {"classifier.learning_rate": present}, f"classifier.learning_rate={tried}"
    tuned = tuning.tune([base], [param], trials=2, per_stage=True)
    assert len(tomllib.loads(tuned.config.read_text()).get("stages", [])) == stages
    best = absakit.run(config=tuned.config).metrics["network"]["validation_accuracy"]
    assert best == tuned.searches[-1].after >= tuned.searches[-1].before


def test_tuning_the_auxiliary_network_trains_no_classifier():
    tuned = tuning.tune([{"encoder": "no/such-encoder", "scorer.epochs": 2}], ["scorer"], trials=2)
    assert 0.3 < tuned.searches[0].before <= tuned.searches[0].after


def test_tuning_says_how_many_trials_failed(plugin, caplog):
    source = scaffold("curriculum", "mine", Path()).read_text()
    plugin("mine", source.replace("    buckets =", "    assert options.k < 4\n    buckets ="))
    tuning.tune([QUICK, {"curriculum": "mine"}], ["curriculum.k=2..5"], trials=6)
    assert "trials failed" in caplog.text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--param training", "Name the option"),
        ("--param classifier=0.2..0.4", "Name the option"),
        ("--param classifier.l2", "no range"),
        ("--param classifier --set stages=[{dropout=0.3}]", "overrides dropout"),
    ],
)
def test_a_search_that_would_mean_nothing_is_refused(flags, cause):
    assert cause in absa("tune", flags, status=2).stderr
