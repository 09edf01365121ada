import json
import tomllib
from pathlib import Path

import pytest
from support import (
    QUICK_FLAGS,
    TINY,
    absa,
    absa_json,
    without_times,
    write,
)

from absakit.training import layers, resolve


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


def test_a_saved_config_keeps_the_encoder_for_a_later_extract():
    saved = resolve({"classifier": "finetune", "encoder": TINY}).table()
    assert resolve(saved, {"extract": True}).extractor.options.encoder == TINY


def test_with_a_preset_the_joint_network_is_the_whole_model_unless_an_extractor_is_set():
    def parts(*tables):
        config = resolve(*tables)
        assert resolve(config.table()) == config
        return config.classifier.name, config.extractor and config.extractor.name

    fast, extract = layers("fast"), {"extract": True}
    assert parts(*fast) == ("finetune", None)
    assert parts(*fast, extract) == ("joint", None)
    assert parts(*fast, extract | {"extractor.epochs": 2}) == ("joint", "joint")
    assert parts(extract) == parts(extract | {"extractor": "tagger"}) == ("lcr-rot-hop++", "joint")
