"""Users' files are never destroyed, and copies of them are never left behind."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import QUICK_FLAGS, WORDS, absa, command, template, wait_for, write

import absakit
from absakit import InputError

ROWS = "text,aspect\nA secret pudding,pudding\n"


def tree(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("resume", [True, False])
def test_a_run_touches_only_a_folder_that_absakit_began(resume):
    Path("proj/model").mkdir(parents=True)
    write("proj/config.toml", 'classifier = "words"\n'), write("proj/model/mine.txt", "mine")
    before = tree()
    with pytest.raises(InputError, match="not empty") as refusal:
        absakit.run(classifier="words", out="proj", resume=resume)
    assert "--resume" not in str(refusal.value)
    assert tree() == before


@pytest.mark.parametrize(("name", "own"), [("compare", "cells"), ("tune", "trials")])
def test_so_do_the_experiments(name, own):
    Path("proj", own).mkdir(parents=True)
    write("proj/results.csv", "mine"), write("proj/best.toml", "mine")
    before = tree()
    assert "not empty" in absa(name, QUICK_FLAGS, "--out proj", status=2).stderr
    assert tree() == before


@pytest.mark.parametrize("line", ["predict {run} -o a.csv", "data - -o a.csv"])
def test_standard_input_is_an_input_too(words_run, line):
    path = write("a.csv", ROWS)
    with path.open() as file:
        done = subprocess.run(command(line.format(run=words_run)), stdin=file, capture_output=True)
    assert (done.returncode, path.read_text()) == (2, ROWS)


def test_so_are_the_runs_own_files_and_the_file_behind_a_data_set():
    run, path = absakit.run(WORDS).folder, write("a.csv", ROWS)
    before = tree()
    absa("predict", run, path, "-o", run / "predictions.jsonl", status=2)
    with pytest.raises(InputError, match="is the input"):
        absakit.read(path).write(path)
    assert tree() == before


@pytest.mark.slow
def test_a_report_replaces_no_page_but_its_own():
    path = write("a.csv", "text,aspect,polarity\nBad tea,tea,negative\n")
    absa("report", path), absa("report", path)
    write("a.html", "mine")
    assert "-o" in absa("report", path, status=2).stderr
    assert Path("a.html").read_text() == "mine"


def test_a_folder_as_the_output_fails_before_any_work(words_run):
    Path("out.csv").mkdir()
    error = absa("predict", words_run, write("a.csv", ROWS), "-o out.csv", status=2).stderr
    assert "is a folder" in error
    assert "Predicting" not in error


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the next run clears the copy")
@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_killed_prediction_leaves_no_copy_of_its_input(plugin, monkeypatch, stop):
    wait = "        while os.environ.get('HANG'): Path('hung').touch(), time.sleep(0.1)\n"
    source = template("classifier").replace("        logits = ", f"{wait}        logits = ")
    plugin("mine", source.replace("import re\n", "import os, re, time\nfrom pathlib import Path\n"))
    run = absakit.run(WORDS | {"classifier": "mine"}).folder
    Path("temporary").mkdir(), Path("out").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").resolve()))
    line = command("predict", run, "-o out/a.csv")
    process = subprocess.Popen(line, stdin=subprocess.PIPE, env=os.environ | {"HANG": "1"})
    process.stdin.write(ROWS.encode()), process.stdin.close()
    wait_for(Path("hung").exists, process)
    getattr(process, stop)(), process.wait()
    assert not tree("temporary")
    assert stop == "kill" or not tree("out")
    absa("predict", run, "-o out/b.csv", stdin=ROWS)
    assert [*Path("temporary").iterdir(), *Path("out").iterdir()] == [Path("out/b.csv")]
