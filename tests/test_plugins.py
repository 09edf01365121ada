import re
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import QUICK, QUICK_FLAGS, ROOT, TINY, absa, absa_json

import absakit
from absakit import registry
from absakit.authoring.checks import run_checks
from absakit.authoring.scaffold import KINDS, scaffold
from absakit.testing import check

SMALL = {
    "lcr-rot-hop++": {"encoder": TINY, "units": 8, "learning_rate": 0.01},
    "finetune": {"encoder": TINY, "learning_rate": 1e-3},
    "swn-aux": {"epochs": 5},
}


def template(kind, name="mine"):
    return scaffold(kind, name, Path()).read_text()


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, entry.name) for kind in KINDS for entry in registry.of_kind(kind)]
)
def test_every_built_in_passes_its_checks(kind, name):
    results = run_checks(name, SMALL.get(name), kind)
    assert len(results) >= 5
    assert results == dict.fromkeys(results)


@pytest.mark.parametrize("kind", KINDS)
def test_every_template_passes_and_runs(plugin, kind):
    plugin("mine", template(kind))
    check("mine")
    assert absakit.run(QUICK | {kind: "mine"}).metrics["test"]["accuracy"] > 0.5


def test_a_new_curriculum_installs_with_pip_and_uninstalls():
    venv.create("env")  # it sees this environment's packages, and takes the plugin for itself
    folder = Path(sysconfig.get_path("purelib", "venv", {"base": "env", "platbase": "env"}))
    (folder / "outer.pth").write_text(
        f"import site; [*map(site.addsitedir, {site.getsitepackages()})]"
    )
    python = Path(sysconfig.get_path("scripts", "venv", {"base": "env"})).absolute() / "python"

    def names():
        return [component["name"] for component in absa_json("list curriculum", python=python)]

    absa("new curriculum my-idea")
    subprocess.check_call(
        [
            python,
            "-m",
            "pip",
            "install",
            "--no-index",
            "--no-deps",
            "--no-build-isolation",
            "./my-idea",
        ]
    )
    assert "my-idea" in names()
    assert "FAILED" not in absa("check my-idea", python=python).stdout
    subprocess.check_call([python, "-m", "pytest", "-q", "my-idea"])
    flags = "run --curriculum my-idea --k 3 --set curriculum.window=1"
    stages = absa_json(flags, QUICK_FLAGS, python=python)["stages"]
    assert [stage["size"] for stage in stages] == [140, 140, 420]
    subprocess.check_call([python, "-m", "pip", "uninstall", "--yes", "my-idea"])
    assert "my-idea" not in names()


def test_the_tutorials_curriculum(plugin):
    (source,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    assert source == (ROOT / "examples/rehearsal/absa_rehearsal.py").read_text()
    assert len(source.splitlines()) <= 25
    plugin("rehearsal", source)
    absa("check rehearsal")
    assert "share=0.3" in absa("list").stdout
    stages = absa_json("run --curriculum rehearsal --k 3 --set curriculum.share=0.5", QUICK_FLAGS)
    assert [stage["size"] for stage in stages["stages"]] == [140, 210, 280]


BUCKETS = "    buckets = course.buckets()"
SCORES = "    sentences = ["
ROUTE = "        return [\n"
PREDICT = "        return odds / odds.sum(1, keepdims=True)"
LOAD = 'self.weights = np.load(folder / "weights.npy", allow_pickle=False)'
FAULTS = [
    ("scorer", "light import", "import absakit", "import absakit, scipy"),
    (
        "scorer",
        "options round-trip",
        "contrast: float = 10.0",
        "contrast: float = 10.0\n    pair: object = (1, 2)",
    ),
    ("scorer", "one finite value each", "len(words) +", "float('nan') +"),
    ("scorer", "same seed, same output", "len(words) +", "__import__('random').random() +"),
    ("scorer", "inputs unchanged", SCORES, f"    getattr(opinions, 'reverse', list)()\n{SCORES}"),
    ("curriculum", "valid indices", BUCKETS, f"    yield [-1]\n{BUCKETS}"),
    ("curriculum", "no empty stage", BUCKETS, f"    yield []\n{BUCKETS}"),
    ("curriculum", "it ends", BUCKETS, f"    while True: yield [0]\n{BUCKETS}"),
    (
        "curriculum",
        "ties",
        BUCKETS,
        f"    yield np.flatnonzero(course.difficulty < course.difficulty.max())\n{BUCKETS}",
    ),
    ("curriculum", "k = 1", BUCKETS, f"    yield course.buckets()[1]\n{BUCKETS}"),
    (
        "curriculum",
        "k > n",
        BUCKETS,
        f"    yield from np.array_split(course.order(), options.k)\n{BUCKETS}",
    ),
    (
        "curriculum",
        "same seed, same output",
        BUCKETS,
        f"    yield np.random.permutation(20)\n{BUCKETS}",
    ),
    ("curriculum", "inputs unchanged", BUCKETS, f"    course.difficulty.sort()\n{BUCKETS}"),
    ("classifier", "label order", "[opinion.label]", "[2 - opinion.label]"),
    ("classifier", "rows sum to 1", PREDICT, "        return odds"),
    (
        "classifier",
        "batching changes nothing",
        "np.exp(logits - ",
        "np.exp(logits - logits.mean(0) - ",
    ),
    ("classifier", "save and load", LOAD, "self.prepare([], 0)"),
    ("classifier", "state round-trip", 'state["weights"].copy()', 'state["weights"] * 0'),
    ("classifier", "evidence", "*match.span()", "0, 999"),
    ("classifier", "same seed, same output", "default_rng(epoch.seed)", "default_rng()"),
    (
        "classifier",
        "inputs unchanged",
        "        order = ",
        "        getattr(opinions, 'reverse', list)()\n        order = ",
    ),
    ("router", "one answer each", "strict=True)\n        ]", "strict=True)\n        ][1:]"),
    (
        "router",
        "in order",
        "strict=True)\n        ]",
        "strict=True)\n        ] if len(network) > 1 else [absakit.Decision('network', '')]",
    ),
    ("router", "all abstentions", "not math.isnan(rule[0]) and ", ""),
    (
        "router",
        "no abstentions",
        ROUTE,
        f"        max(r for r in ontology[:, 0] if math.isnan(r))\n{ROUTE}",
    ),
    ("router", "same seed, same output", "max(odds) <", "__import__('random').random() <"),
    ("router", "inputs unchanged", "        return None", "        network[:] = 1 / 3"),
]


@pytest.mark.parametrize(
    ("kind", "name", "good", "bad"), FAULTS, ids=[f"{f[0]} {f[1]}" for f in FAULTS]
)
def test_each_check_catches_a_broken_plugin(plugin, kind, name, good, bad):
    source = template(kind)
    assert good in source
    plugin("mine", source.replace(good, bad))
    with pytest.raises(AssertionError, match=f"\n{name}: "):
        check("mine")


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("import numpy as np", "import no_such_library", "No module named 'no_such_library'"),
        ("    return [Component", "    1 / 0\n    return [Component", "ZeroDivisionError"),
        ("def absa_curricula", "def absa_curriculum", "Did you mean 'absa_curricula'"),
        ("def absa_curricula()", "def absa_curricula(k)", "PluginValidationError"),
        ("@hookimpl\n", "", "lacks @hookimpl"),
    ],
)
def test_a_broken_plugin_is_listed_and_stops_only_its_own_runs(plugin, good, bad, cause):
    plugin("faulty", template("curriculum").replace(good, bad))
    (broken,) = (component for component in absa_json("list") if component["error"])
    assert broken["distribution"] == "faulty"
    assert cause in broken["error"]
    assert cause in absa("run --curriculum mine", status=2).stderr
    assert absakit.run(QUICK).metrics["test"]["n"] == 118


def test_a_shared_name_needs_qualifying(plugin):
    plugin("rival", template("curriculum").replace('"mine"', '"one-pass"'))
    error = absa("run --curriculum one-pass", status=2).stderr
    assert "absakit:one-pass or rival:one-pass" in error
    for name, last in [("absakit:one-pass", 140), ("rival:one-pass", 420)]:
        assert absakit.run(QUICK, curriculum=name).metrics["stages"][-1]["size"] == last


def test_the_bundle_holds_every_member_and_asks_for_none():
    subprocess.check_call(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()], cwd=ROOT
    )
    from zipfile import ZipFile

    with ZipFile(next(Path().glob("*.whl"))) as wheel:
        names = wheel.namelist()
        metadata = wheel.read(next(name for name in names if name.endswith("METADATA"))).decode()
    members = {path.name for path in ROOT.glob("plugins/*/absakit_*")} | {"absakit", "absakit_cli"}
    assert members <= {name.split("/")[0] for name in names}
    assert {"absakit_ontology/restaurant.owl", "absakit_datasets/sample/train.csv"} <= set(names)
    assert "Requires-Dist: absakit" not in metadata
