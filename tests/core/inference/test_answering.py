import subprocess
import time
from pathlib import Path

import pytest
from support import SAMPLE, absa, command, template, wait_for, write

import absakit
from absakit.data import write as write_rows

SPY = """
_predict, _load = Classifier.predict, Classifier.load

def predict(self, opinions):
    import os, pathlib, time
    if opinions[0].text[0].isdigit():
        with open(f"{HERE}/asked", "a") as log:
            print(os.getpid(), file=log)
        while opinions[0].text.startswith("6144") and pathlib.Path(f"{HERE}/hold").exists():
            pathlib.Path(f"{HERE}/held-{os.getpid()}").touch()
            time.sleep(0.02)
    return _predict(self, opinions)

def load(self, folder):
    import os
    with open(f"{HERE}/loaded", "a") as log:
        print(os.getpid(), file=log)
    _load(self, folder)

Classifier.predict, Classifier.load = predict, load
"""


@pytest.fixture
def spied(plugin):
    """A run that logs its calls, and waits in the fourth of the five chunks while `hold` exists."""
    plugin("spy", template("classifier", "spy") + f"HERE = {str(Path.cwd())!r}\n" + SPY)
    absakit.run({"training.max_epochs": 1}, classifier="spy", ontology="none", out="run")
    said = absakit.read(SAMPLE / "train.csv").opinions
    rows = [{"text": f"{n} mango. {said[n % 400].text}", "aspect": "mango"} for n in range(9000)]
    write_rows(rows, "in.csv")


def lines(name):
    return Path(name).read_text().split()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_killed_prediction_goes_on_and_gives_the_same_bytes(spied, kind):
    absa(f"predict run in.csv -o whole.{kind}")
    write("hold", "")
    process = subprocess.Popen(command(f"predict run in.csv -o out.{kind}"))
    wait_for(lambda: list(Path().glob("held-*")), process)
    process.kill(), process.wait(), Path("hold").unlink(), write("asked", "")
    (journal,) = Path().glob(".*journal")
    assert "mango" not in journal.read_text()
    journal.write_bytes(journal.read_bytes()[:-9])  # as if the kill had come while it wrote
    absa(f"predict run in.csv -o out.{kind} --resume")
    assert len(lines("asked")) == 4
    assert Path(f"out.{kind}").read_bytes() == Path(f"whole.{kind}").read_bytes()
    assert not list(Path().glob(".*"))


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_output(spied):
    import psutil
    from distributed import LocalCluster

    absa("predict run in.csv -o local.csv")
    for name in ("hold", "asked", "loaded"):
        write(name, "")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster:
        line = f"predict run in.csv -o far.csv --scheduler {cluster.scheduler_address}"
        process = subprocess.Popen(command(line))
        wait_for(lambda: list(Path().glob("held-*")), process)
        time.sleep(1)
        psutil.Process(int(next(Path().glob("held-*")).name[5:])).kill()
        Path("hold").unlink()
        assert process.wait(120) == 0
    assert Path("far.csv").read_bytes() == Path("local.csv").read_bytes()
    assert len(lines("loaded")) == len(set(lines("loaded")))
    assert str(process.pid) not in lines("asked")


@pytest.mark.parametrize("flags", ["in.csv --resume", "--text tea --scheduler tcp://127.0.0.1:1"])
def test_flags_that_could_do_nothing_are_refused(words_run, flags):
    write("in.csv", "text,aspect\nGood tea,tea\n")
    assert "--resume" in absa("predict", words_run, flags, status=2).stderr
