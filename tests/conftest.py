import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import TINY, WORDS, absa, install

import absakit
from absakit import registry, storage
from absakit.authoring.scaffold import scaffold

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")
NLTK_DATA = storage.cache_folder("nltk_data")
"""In the user's cache, so that it is downloaded once."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"lcr_run", "finetune_run", "run", "nltk"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.xdist_group("shared runs"))  # so they are trained once


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """A cache of the tests' own, and the plugin `words`: a classifier that trains in a blink."""
    root = tmp_path_factory.mktemp("environment")
    install(root / "site", "words", scaffold("classifier", "words", root).read_text())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(NLTK_DATA), prepend=os.pathsep)
        patch.setenv("ABSA_CACHE", str(root / "cache"))
        patch.setenv("PYTHONPATH", str(root / "site"), prepend=os.pathsep)
        patch.setenv("COLUMNS", "200")
        patch.setattr(sys, "path", [str(root / "site"), *sys.path])
        registry.entries.cache_clear()
        yield


@pytest.fixture(autouse=True)
def in_scratch_folder(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Installs a plugin from its source, for this process and for the command."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    modules = []

    def add(name, source):
        modules.append(install(site, name, source))
        monkeypatch.syspath_prepend(site)
        registry.entries.cache_clear()

    yield add
    for module in modules:
        sys.modules.pop(module, None)
    registry.entries.cache_clear()


@pytest.fixture(scope="session")
def nltk(environment):
    from absakit_scorers import nltk_data

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ABSA_CACHE", str(NLTK_DATA.parent))
        nltk_data.ensure()


@pytest.fixture(scope="session")
def words_run(tmp_path_factory, environment):
    """For tests that need a run, and no network in particular."""
    return absakit.run(WORDS, out=tmp_path_factory.mktemp("words") / "run").folder


@pytest.fixture(scope="session")
def lcr_run(tmp_path_factory, nltk):
    """The paper's whole system, small, through the command."""
    folder = tmp_path_factory.mktemp("lcr") / "run"
    done = absa(
        "run --scorer swn-aux --curriculum one-pass --k 4 --set classifier.units=16",
        "--set training.max_epochs=3 --set classifier.learning_rate=0.01 --encoder",
        TINY,
        "--out",
        folder,
    )
    (folder.parent / "stdout").write_text(done.stdout)
    (folder.parent / "stderr").write_text(done.stderr)
    return folder


@pytest.fixture(scope="session")
def finetune_run(tmp_path_factory, environment):
    folder = tmp_path_factory.mktemp("finetune") / "run"
    absa(
        "run --classifier finetune --extract --implicit --ontology learn",
        "--set training.max_epochs=4",
        "--set classifier.learning_rate=1e-3 --set extractor.learning_rate=1e-3",
        "--set extractor.epochs=4 --encoder",
        TINY,
        "--out",
        folder,
    )
    return folder


@pytest.fixture(params=["lcr_run", "finetune_run"])
def run(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def semeval():
    folder = Path(os.environ.get("ABSA_DATA", "absent"))
    if not (folder / "EN_REST_SB1_TEST.xml.gold").is_file():
        pytest.skip("needs the public data files, in the folder that ABSA_DATA names")
    return folder.resolve()
