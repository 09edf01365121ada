"""A setting takes effect or is refused, and no result is stale."""

import shutil
from pathlib import Path

import pytest
import tomli_w
import typer
from support import SAMPLE, TOY, WORDS, absa, template, write
from typer.testing import CliRunner

import absakit
from absakit import InputError
from absakit_cli.run import run as command

FLAGS = {
    "--data": "semeval2015",
    "--train": "a.csv",
    "--test": "b.csv",
    "--validation": "c.csv",
    "--scorer": "length",
    "--curriculum": "one-pass",
    "--k": "4",
    "--classifier": "words",
    "--encoder": "other/encoder",
    "--ontology": "learn",
    "--router": "ontology-first",
    "--protocol": "paper",
    "--preset": "best",
    "--from": "earlier",
    "--extract": None,
    "--with-encoder": None,
    "--seed": "3",
    "--config": "other.toml",
    "--set": "classifier.dropout=0.25",
    "--column": "text=Comment",
    "--labels": "0=negative",
    "--sheet": "data",
    "--encoding": "cp1250",
    "--implicit": None,
    "--keep-going": None,
}
NO_SETTINGS = {"--out", "--resume", "--json"}
BASES = {
    "nothing": "",
    "fast": "--preset fast",
    "best": "--preset best",
    "saved": "--config saved.toml",
}


class Resolved(Exception):
    """Stops a run once its config is filled."""


@pytest.fixture
def filled(monkeypatch):
    """The config that the real command arrives at."""

    def stop(config):
        raise Resolved(config.table())

    monkeypatch.setitem(absakit.run.__globals__, "load_corpus", stop)
    app = typer.Typer(add_completion=False)
    app.command()(command)

    def fill(line):
        with pytest.raises(Resolved) as stopped:
            CliRunner().invoke(app, line.split(), catch_exceptions=False)
        return stopped.value.args[0]

    write("saved.toml", tomli_w.dumps(fill(""))), write("other.toml", "seed = 9\n")
    fill.flags = {name for option in typer.main.get_command(app).params for name in option.opts}
    return fill


def test_no_flag_is_missing_from_the_next_test(filled):
    assert filled.flags == FLAGS.keys() | NO_SETTINGS


@pytest.mark.parametrize("base", BASES)
@pytest.mark.parametrize("flag", FLAGS)
def test_each_flag_changes_the_config_or_is_refused(filled, words_run, base, flag):
    if flag == "--from":
        shutil.copytree(words_run, "earlier")
    value = "fast" if (flag, base) == ("--preset", "best") else FLAGS[flag]
    before = filled(BASES[base])
    if flag in ("--test", "--validation") or (flag, base) == ("--preset", "saved"):
        with pytest.raises(InputError):
            filled(f"{BASES[base]} {flag} {value}")
        return
    after = filled(f"{BASES[base]} {flag} {value or ''}")
    assert after != before
    if flag in ("--scorer", "--k", "--protocol"):
        assert after["curriculum"]["name"] == "baby-steps"
    if flag == "--ontology":
        assert after["router"]["name"] == "validated"


def test_the_whole_protocol_applies_beside_a_saved_config(filled):
    assert filled("--config saved.toml --protocol paper") == filled("--protocol paper")
    write("mine.toml", "[classifier]\nlearning_rate = 0.005\n")
    assert filled("--config mine.toml --protocol paper")["classifier"]["learning_rate"] == 0.005


@pytest.mark.parametrize(
    "flags",
    [
        "--curriculum none --k 4",
        "--curriculum none --set scorer.epochs=3",
        "--ontology none --router ontology-first",
        "--set ontology.precision=0.8",
        "--set extractor.epochs=2",
        "--protocol paper --set training.patience=1",
        "--set training.updates=9 --set training.max_epochs=1",
        "--config idle.toml",
    ],
)
def test_a_setting_with_no_effect_is_refused(filled, flags):
    write("idle.toml", 'curriculum = "none"\nk = 4\n')
    with pytest.raises(InputError, match="has no effect"):
        filled(flags)


def test_a_flag_may_switch_off_what_a_file_set_up(filled):
    write("paced.toml", 'k = 4\nscorer = "length"\n')
    assert filled("--config paced.toml --curriculum none")["curriculum"]["name"] == "none"


def test_resuming_a_finished_run_notices_changed_data():
    path = Path(shutil.copy(SAMPLE / "train.csv", "a.csv"))
    first = absakit.run(WORDS, train=path, out="run")
    assert absakit.run(out="run", resume=True).metrics["test"] == first.metrics["test"]
    path.write_text(path.read_text().replace("cosy", "cozy"))
    with pytest.raises(InputError, match="data has changed"):
        absakit.run(out="run", resume=True)


def test_a_one_stage_run_goes_on_from_its_last_epoch(plugin):
    count = (
        "        open('epochs', 'a').write('.')\n        assert open('epochs').read() != '....'\n"
    )
    plugin("mine", template("classifier").replace("        order = ", f"{count}        order = "))
    settings = {"classifier": "mine", "training.max_epochs": 5, "training.patience": 5}
    with pytest.raises(AssertionError):
        absakit.run(settings, out="run")
    resumed = absakit.run(out="run", resume=True).metrics
    assert Path("epochs").read_text() == "." * 6
    assert resumed["curve"] == absakit.run(settings).metrics["curve"]


def test_validation_accuracy_is_that_of_the_saved_model():
    plain, skewed = (
        absakit.run(WORDS | {"training.neutral_odds": odds}).metrics["network"] for odds in (1, 50)
    )
    assert skewed["validation_accuracy"] < plain["validation_accuracy"] - 0.1


@pytest.mark.slow
def test_the_learning_rate_falls_over_the_whole_course(monkeypatch):
    from absakit_encoders.trainer import Trainer

    rates, build = [], Trainer.__init__

    def watched(self, *arguments):
        build(self, *arguments)
        step = self._steps[False]
        self._steps[False] = lambda *given: rates.append(given[2][0]) or step(*given)

    monkeypatch.setattr(Trainer, "__init__", watched)
    settings = {"classifier.decay": 1, "classifier.warmup": 0, "classifier.learning_rate": 1e-3}
    flags = {"classifier": "finetune", "encoder": str(TOY), "scorer": "length", "k": 3}
    stages = absakit.run(settings | {"training.max_epochs": 2}, **flags).metrics["stages"]
    assert rates == sorted(rates, reverse=True)
    assert rates[stages[0]["updates"]] > 7e-4
    assert rates[-1] == pytest.approx(1e-4)


@pytest.mark.slow
def test_compare_runs_again_with_another_precision_or_encoder(plugin, monkeypatch):
    source = template("classifier").replace("(absakit.Options)", "(NetworkOptions)")
    plugin("mine", f"from absakit_encoders import NetworkOptions\n{source}")
    shutil.copytree(TOY, "toy")
    line = "compare --classifier mine --encoder toy --vary classifier.learning_rate=0.1,0.2"
    line += " --seeds 1 --updates 1 --out grid"
    counts = []
    for change in (
        list,
        lambda: monkeypatch.setenv("ABSA_PRECISION", "float32"),
        lambda: write("toy/config.json", Path("toy/config.json").read_text() + "\n"),
    ):
        change()
        absa(line)
        counts.append(len(list(Path("grid/cells").iterdir())))
    assert counts == [2, 4, 6]


def test_an_edit_to_a_saved_config_is_not_ignored(filled):
    write("saved.toml", Path("saved.toml").read_text().replace("k = 7", "k = 4"))
    with pytest.raises(InputError, match="no effect with no curriculum"):
        filled("--config saved.toml")
    assert filled("--config saved.toml --curriculum one-pass")["curriculum"]["k"] == 4
    write("paced.toml", 'k = 4\nscorer = "length"\n')
    off = filled("--config paced.toml --curriculum none")
    assert filled(f"--config {write('off.toml', tomli_w.dumps(off))}") == off


def test_a_saved_configs_sheet_does_not_stop_a_csv():
    absakit.read(SAMPLE / "train.csv").write("a.xlsx")
    first = absakit.run(WORDS | {"input.sheet": "Sheet1"}, train="a.xlsx")
    again = absakit.run(config=first.folder / "config.toml", train=SAMPLE / "train.csv")
    assert again.metrics["test"] == first.metrics["test"]
