"""No figure and no model misleads."""

import json
import re
from pathlib import Path

import pytest
from support import SAMPLE, WORDS, absa, absa_json, csv_rows, json_lines, template, write

import absakit
from absakit import InputError


def with_ids(ids):
    """The sample's opinions, each as often as `ids` gives it an id."""
    rows = [
        row | {"review_id": own}
        for number, row in enumerate(csv_rows(SAMPLE / "train.csv"))
        for own in ids(number)
    ]
    return write("a.jsonl", "\n".join(map(json.dumps, rows)))


def test_a_missing_id_is_no_review():
    path = with_ids(lambda number: ["NA" if number % 100 else f"r{number}"])
    data = absakit.run(WORDS, train=path).metrics["data"]
    assert data["test"]["opinions"] == pytest.approx(0.15 * 495, abs=3)


def test_a_text_is_on_one_side_whatever_its_ids():
    path = with_ids(lambda number: [f"a{number}", f"b{number}"])
    assert absakit.run(WORDS, train=path).metrics["data"]["test_texts_in_training"] == 0


def test_one_label_is_refused():
    lines = (SAMPLE / "train.csv").read_text().splitlines(True)
    path = write("a.csv", "".join([lines[0], *(line for line in lines if ",positive" in line)]))
    with pytest.raises(InputError, match="one label"):
        absakit.run(WORDS, train=path)


def test_every_accuracy_has_its_interval():
    path = write("a.csv", "".join((SAMPLE / "train.csv").read_text().splitlines(True)[:11]))
    shown = absa("run --classifier words --out run --train", path).stdout
    for line in ("network", "hybrid", "majority class", "in sample"):
        assert re.search(rf"{line}.*% \[\d+\.\d, \d+\.\d\]", shown)
    low, high = json.loads(Path("run/metrics.json").read_text())["test"]["accuracy_interval"]
    assert high - low > 0.5


def test_texts_seen_in_training_are_counted_and_the_rest_scored_apart(words_run):
    train, test = (
        (SAMPLE / name).read_text().splitlines(True) for name in ("train.csv", "test.csv")
    )
    path = write("a.csv", "".join(test + [line.upper() for line in train[1:3]]))
    figures = absa_json("evaluate", words_run, path)
    assert figures["seen_in_training"] == {"texts": 1, "opinions": 2}
    assert (
        figures["unseen"]["accuracy"]
        == json.loads((words_run / "metrics.json").read_text())["test"]["accuracy"]
    )
    assert "not seen in training" in absa("evaluate", words_run, path).stdout
    assert not any(
        b"unpretentious wine" in p.read_bytes() for p in words_run.rglob("*.*") if p.is_file()
    )


def test_an_english_model_does_not_judge_other_languages(words_run):
    refused = ["披萨很难吃,披萨", "La pizza estaba fatal,pizza", "Das Essen war kalt,Essen"]
    kept = [
        "Crème brûlée divine,Crème brûlée",
        "Pizza ok,Pizza",
        '"Great som tam, tom yum",som tam',
        "Loved the 饺子,饺子",
        "Chili con carne,Chili",
    ]
    done = absa("predict", words_run, write("a.csv", "\n".join(["text,aspect", *refused, *kept])))
    assert [row["left_out"] for row in json_lines(done.stdout)] == ["not English"] * 3 + [None] * 5
    assert "multilingual" in done.stderr


def test_a_model_trained_on_another_language_judges_it():
    lines = [
        f"La sopa estaba muy {word} el día {n},sopa,{label}"
        for n in range(9)
        for word, label in [("rica", "pos"), ("fría", "neg")]
    ]
    model = absakit.run(
        WORDS, train=write("a.csv", "\n".join(["text,aspect,label", *lines]))
    ).load()
    assert model.predict(["La pizza estaba muy fría"], ["pizza"])[0].polarity == "negative"


def test_a_classifier_is_never_shown_a_label_when_it_predicts(plugin):
    source = template("classifier").replace("self.predict([opinion])", "self.odds([opinion])")
    blind = "        assert not any(o.polarity for o in opinions)\n"
    blind += "        return self.odds(opinions)\n\n"
    plugin(
        "mine",
        source.replace(
            "        logits = ", f"{blind}    def odds(self, opinions):\n        logits = "
        ),
    )
    run = absakit.run(WORDS | {"classifier": "mine"}, curriculum="self-paced", scorer="length", k=2)
    assert run.metrics["test"]["accuracy"] > 0.5
