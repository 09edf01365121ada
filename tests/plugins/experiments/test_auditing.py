from pathlib import Path

import numpy as np
import pytest
from support import SAMPLE, absa, json_lines, template, write

import absakit
from absakit import InputError, data
from absakit.data.splits import with_noise
from absakit_experiments.auditing import _judges

STRANGERS_ONLY = """
_prepare, _predict = Classifier.prepare, Classifier.predict

def prepare(self, opinions, seed):
    self.met = {o.text for o in opinions}
    _prepare(self, opinions, seed)

def predict(self, opinions):
    return np.array([[0, 0, 1.0] if o.text in self.met else [1.0, 0, 0] for o in opinions])

Classifier.prepare, Classifier.predict = prepare, predict
"""


def test_changed_labels_come_first_with_their_rows_and_cells():
    true = absakit.read(SAMPLE / "train.csv").opinions
    noisy = with_noise(true, 0.1, np.random.default_rng(0))
    rows = [{"shop": f"s{n}"} | data.fields(o) for n, o in enumerate(noisy)]
    data.write([{"text": "No label.", "aspect": "label"}, *rows], "in.csv")
    done = absa("audit in.csv -n 30 -o out.jsonl --classifier words")
    assert "1 no label" in done.stderr
    listed = json_lines(Path("out.jsonl").read_text())
    assert [row["score"] for row in listed] == sorted((r["score"] for r in listed), reverse=True)
    assert all(row["shop"] == f"s{row['row'] - 1}" for row in listed)
    assert all(
        row["polarity"] == noisy[row["row"] - 1].polarity != row["suggested"] for row in listed
    )
    assert (
        sum(noisy[row["row"] - 1] != true[row["row"] - 1] for row in listed) >= 5
    )  # chance gives 3


def test_no_opinion_is_judged_by_a_model_that_trained_on_it(plugin, words_run):
    plugin("mine", template("classifier") + STRANGERS_ONLY)
    rows = absakit.audit(SAMPLE / "train.csv", 10_000, {"classifier": "mine"})
    assert {row["suggested"] for row in rows if row["polarity"] == "negative"} == {"positive"}
    with pytest.raises(InputError, match="trained on some of these"):
        absakit.audit(SAMPLE / "train.csv", 5, {"start_from": words_run})


def test_too_few_reviews_and_the_input_as_output_are_refused():
    write("in.csv", "text,aspect,polarity\nGood tea,tea,positive\nBad tea,tea,negative\n")
    assert "needs 8 reviews" in absa("audit in.csv --classifier words", status=2).stderr
    assert "is the input" in absa("audit in.csv -o in.csv", status=2).stderr


def test_only_what_the_ready_model_has_seen_is_judged_without_it():
    rows = [data.fields(o) for o in absakit.read(SAMPLE / "train.csv").opinions[:40]]
    known = {"text": "Good price.", "aspect": "price", "polarity": "positive"}
    data.write([*rows, known], "in.jsonl")
    judges = _judges(absakit.read("in.jsonl"), None, {})
    assert [(c.classifier.options.encoder, own.sum(), own[-1]) for c, own in judges] == [
        ("general", 40, False),
        ("bert-base-uncased", 1, True),
    ]
