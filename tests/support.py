import csv
import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

from absakit.authoring.scaffold import scaffold

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "plugins/datasets/absakit_datasets/sample"
TINY = "google/bert_uncased_L-2_H-128_A-2"
FIXTURES = ROOT / "tests/fixtures"
TOY = FIXTURES / "encoders/bert"
"""Random weights, and no download."""
WORDS = {"classifier": "words", "training.max_epochs": 3}
QUICK = {"classifier": "words", "scorer": "length", "k": 3, "training.max_epochs": 3}
QUICK_FLAGS = "--classifier words --scorer length --set training.max_epochs=3"
PIZZA = """
import absakit

class Pizza:
    def __init__(self, options): pass
    def fit(self, train, validation, seed): assert train and validation
    def extract(self, texts):
        return [[(n, n + 5)] if (n := t.find("pizza")) >= 0 else [] for t in texts]
    def save(self, folder): pass
    def load(self, folder): pass

@absakit.hookimpl
def absa_extractors():
    return [absakit.Component("pizza", "", absakit.Options, Pizza)]
"""
"""A plugin whose extractor fits once, and takes no time."""


def command(*parts, python=sys.executable):
    """Strings are split as a shell would. Anything else is one argument."""
    words = [w for p in parts for w in (shlex.split(p) if isinstance(p, str) else [str(p)])]
    return [str(python), "-m", "absakit_cli", *words]


def absa(*parts, status=0, stdin="", python=sys.executable):
    done = subprocess.run(
        command(*parts, python=python), input=stdin, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def absa_json(*parts, **settings):
    return json.loads(absa(*parts, "--json", **settings).stdout)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write(name, content, encoding="utf-8"):
    path = Path(name)
    path.write_bytes(content.encode(encoding))
    return path


def install(site, name, source):
    """Lays a plugin out as pip would, and returns its module's name."""
    module = f"plugin_{name.replace('-', '_')}"
    info = site / f"{name.replace('-', '_')}-1.0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[absa]\n{name} = {module}\n")
    (site / f"{module}.py").write_text(source)
    return module


def without_times(metrics):
    return {key: value for key, value in metrics.items() if key != "seconds"}


def template(kind, name="mine"):
    return scaffold(kind, name, Path()).read_text()


def csv_rows(path, separator=","):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.01)
