import json
import tomllib
from pathlib import Path

import pytest
from support import (
    QUICK,
    QUICK_FLAGS,
    absa,
    absa_json,
    write,
)

import absakit
from absakit.authoring.scaffold import scaffold
from absakit_experiments import tuning

pytestmark = pytest.mark.slow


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


def test_tuning_the_auxiliary_network_trains_no_classifier(nltk):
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
        ("--param classifier --set stages=[{dropout=0.3}]", "overrides it"),
    ],
)
def test_a_search_that_would_mean_nothing_is_refused(flags, cause):
    assert cause in absa("tune", flags, status=2).stderr
