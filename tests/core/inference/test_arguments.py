"""The Python API answers the question that was asked, or says why it can't."""

import pickle
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, SAMPLE, absa, write

import absakit
from absakit import AbsaError, InputError, Opinion


@pytest.fixture(scope="module")
def model():
    return absakit.load(FIXTURES / "format-1-finetune")


class Table(list):
    """Loops over its columns' names, as a data frame does."""

    columns = ("text", "aspect")


MISUSES = {
    "a table": lambda m: m.predict(Table(Table.columns)),
    "a dict": lambda m: m.predict({"text": ["Great pizza"]}),
    "a set": lambda m: m.predict({"Great pizza"}),
    "an aspect for offsets": lambda m: Opinion("Great pizza", "pizza"),
    "offsets reversed": lambda m: Opinion("Great pizza", 8, 2),
    "offsets past the end": lambda m: Opinion("Great pizza", 6, 12),
    "an unknown polarity": lambda m: Opinion("Great pizza", 6, 11, None, "good"),
    "one text to extract": lambda m: m.extract("Great pizza"),
    "None": lambda m: m.predict(None),
    "None to extract": lambda m: m.extract([None]),
    "texts to judge": lambda m: m.judge(["Great pizza"]),
    "a text to explain": lambda m: m.explain("Great pizza"),
    "no labels": lambda m: m.evaluate([Opinion("Great pizza", 6, 11)]),
    "half a pair": lambda m: m.predict(["Great \ud83d pizza"]),
    "half a pair to judge": lambda m: m.judge([Opinion("Pizza \ud83d", 0, 5)]),
    "no path": lambda m: absakit.load(None),
    "a table to read": lambda m: absakit.read({"text": []}),
    "a folder for a model": lambda m: absakit.predict_file("run", SAMPLE / "test.csv", "a.csv"),
    "an unknown measure": lambda m: absakit.suggest(m, write("a.txt", "Great pizza"), 1, by="x"),
}


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_misuse_is_an_input_error(model, misuse):
    with pytest.raises(InputError):
        MISUSES[misuse](model)


def test_generators_work(model):
    said = model.predict((text for text in ["Bad tea"]), iter(["tea"]))
    assert said == model.judge(iter([Opinion("Bad tea", 4, 7)]))


def test_an_empty_text_is_left_out_as_the_command_leaves_it(model):
    said = model.predict(["", "Bad tea"], ["tea", "tea"])
    assert ([p.index for p in said], said.left_out) == ([1], {0: "empty text"})


def test_pickling_says_what_to_do_instead(model):
    with pytest.raises(AbsaError, match=r"absakit\.load"):
        pickle.dumps(model)


def test_a_truncated_metrics_file_is_named(words_run):
    shutil.copytree(words_run, "run")
    write("run/metrics.json", Path("run/metrics.json").read_text()[:50])
    with pytest.raises(InputError, match=r"metrics\.json"):
        absakit.run(out="run", resume=True)
    assert "damaged" in absa("report run", status=2).stderr
