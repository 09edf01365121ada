import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import (
    QUICK,
    QUICK_FLAGS,
    SAMPLE,
    absa,
    absa_json,
    command,
    write,
)

import absakit
from absakit.authoring.scaffold import scaffold

pytestmark = pytest.mark.slow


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
    grid = f"{GRID} --seeds 5 {QUICK_FLAGS}"
    processes = [subprocess.Popen([*dask, "scheduler", "--port", str(port), *quiet])]
    try:
        for name in "ab":
            (tmp_path / name).mkdir()
            processes.append(subprocess.Popen(worker, cwd=tmp_path / name))
        processes.append(subprocess.Popen(command(grid, "--out remote --scheduler", address)))
        while len(list(Path("remote").glob("cells/*.json"))) < 8:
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
