import csv
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from support import QUICK, SAMPLE, absa, absa_json, json_lines, write

import absakit
from absakit import InputError, storage

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture(params=["lcr_run", "finetune_run"])
def run(request):
    return request.getfixturevalue(request.param)


def test_a_reloaded_run_predicts_what_training_did(run):
    saved = json_lines((run / "predictions.jsonl").read_text())
    again = json_lines(absa("predict", run, SAMPLE / "test.csv").stdout)
    for key in ("text", "start", "polarity", "probabilities", "decided_by"):
        assert [row[key] for row in again if not row["left_out"]] == [row[key] for row in saved]
    evaluated = absa_json("evaluate", run, SAMPLE / "test.csv")
    assert evaluated["test"] == json.loads((run / "metrics.json").read_text())["test"]


def test_each_row_gets_the_result_that_it_would_get_alone(run):
    model = absakit.load(run)
    a, b, *others = absakit.read(SAMPLE / "train.csv").opinions[:108]
    rows = [a, b, a] + [b] * 20 + others
    together = model.judge(rows)
    assert [p.text for p in together] == [o.text for o in rows]
    assert len(together) == 129
    for opinion, said in list(zip(rows, together, strict=True))[::4]:
        assert model.judge([opinion])[0].probabilities == pytest.approx(
            said.probabilities, abs=1e-4
        )


def test_other_columns_order_and_empty_cells_are_kept(lcr_run):
    content = "id;Review;Aspect;polarity\n007;=Great soup, bad soup;soup;mine\n8;;tea;\n9;Nice;;x\n"
    done = absa("predict", lcr_run, write("in.csv", content), "-o out.csv")
    assert "1 empty text, 1 no aspect" in done.stderr
    with Path("out.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(r["id"], r["start"], r["input_polarity"], r["left_out"]) for r in rows] == [
        ("007", "7", "mine", ""),
        ("007", "17", "mine", ""),
        ("8", "", "", "empty text"),
        ("9", "", "x", "no aspect"),
    ]
    assert sum(float(rows[0][f"probabilities.{x}"]) for x in absakit.LABELS) == pytest.approx(
        1, 1e-4
    )
    absa("predict", lcr_run, "-o out.xlsx", stdin=content)
    assert [c.value for c in openpyxl.load_workbook("out.xlsx").active["A"]][1:] == [
        "007",
        "007",
        "8",
        "9",
    ]


def test_a_bad_row_leaves_the_old_output_alone(lcr_run):
    write("out.csv", "precious")
    path = write("in.csv", "text,aspect\nGood tea,tea\nGood tea,pie\n")
    assert "row 3 of in.csv" in absa("predict", lcr_run, path, "-o out.csv", status=2).stderr
    assert Path("out.csv").read_text() == "precious"
    assert sorted(p.name for p in Path().iterdir()) == ["in.csv", "out.csv"]


def test_whole_reviews_are_judged_by_the_aspects_sentence(run):
    model, sentence = absakit.load(run), "The wine was sour."
    (alone,) = model.predict([sentence], ["wine"])
    (within,) = model.predict(["We loved it all so much. " * 100 + sentence], ["wine"])
    assert within.text[within.start : within.end] == "wine"
    assert within.probabilities == alone.probabilities


def test_prediction_leaves_no_trace_of_the_text(lcr_run):
    before = set(storage.cache_folder("").rglob("*"))
    absa("predict", lcr_run, "--text 'A secret pudding' --aspect pudding")
    assert set(storage.cache_folder("").rglob("*")) == before


def test_raw_reviews_need_an_extractor_and_work_with_one(lcr_run, finetune_run):
    path = write(
        "reviews.txt", "We came at six. The pizza was great but the waiter was rude.\nHm.\n"
    )
    assert "--extract" in absa("predict", lcr_run, path, status=2).stderr
    rows = json_lines(absa("predict", finetune_run, path).stdout)
    assert [row["aspect"] for row in rows] == ["pizza", "waiter", None]
    assert all(row["text"][row["start"] : row["end"]] == row["aspect"] for row in rows[:2])
    shop = write("shop.csv", "category,review\nCafés,The pizza was great.\n")
    assert "--extract" in absa("predict", lcr_run, shop, status=2).stderr
    metrics = json.loads((finetune_run / "metrics.json").read_text())
    assert metrics["extraction"]["f1"] > max(0.7, metrics["extraction"]["f1_with_polarity"])


def test_implicit_aspects_are_predicted_and_scored_apart(finetune_run):
    metrics = json.loads((finetune_run / "metrics.json").read_text())
    assert (metrics["test"]["n"], metrics["implicit"]["n"]) == (118, 1)
    done = absa("predict", finetune_run, "--text 'Too dear.' --category RESTAURANT#PRICES")
    (row,) = json_lines(done.stdout)
    assert row["start"] is None
    assert row["polarity"] in absakit.LABELS


def test_explain(run):
    text = "--text 'Hello there. Sadly the waiter was not friendly.' --aspect waiter"
    shown = absa("explain", run, text).stdout
    assert all(word in shown for word in ("left context", "right context", "Decided by the"))
    assert "Hello" not in shown
    if run.parent.name.startswith("lcr"):
        assert "Friendly (bound to this aspect), negated by 'not': negative" in shown


def test_reports_keep_users_text_as_text(lcr_run):
    page = Path(absa("report", lcr_run, "-o run.html").stdout.strip()).read_text()
    assert page.count("data:image/png") == 2
    assert "labelled <b" in page
    rows = "text,aspect\n<script>alert(1)</script> Delicious pizzas,pizzas\nDelicious Pizza,Pizza\n"
    absa("predict", lcr_run, write("in.csv", rows), "-o out.xlsx")
    absa("report out.xlsx")
    page = Path("out.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "http" not in page.replace("http-equiv", "")
    assert "<td>pizza</td><td>2</td>" in page


def test_a_plural_joins_its_own_singular():
    names = ["pan", "pane", "panes", "dish", "dishes"]
    rows = "".join(f"Bad {name},{name},negative\n" for name in names)
    absa("report", write("in.csv", "text,aspect,polarity\n" + rows))
    page = Path("in.html").read_text()
    for name, count in [("pan", 1), ("pane", 2), ("dish", 2)]:
        assert f"<td>{name}</td><td>{count}</td>" in page


def test_evaluate_shows_extraction(finetune_run):
    assert "Aspect extraction" in absa("evaluate", finetune_run, SAMPLE / "test.csv").stdout


def test_suggest_picks_the_least_certain_unlabelled_rows():
    folder = absakit.run(QUICK, ontology="none").folder
    opinions = absakit.read(SAMPLE / "test.csv").opinions
    rows = [{"text": o.text, "start": o.start, "end": o.end} for o in opinions]
    pool = write("pool.jsonl", "\n".join(map(json.dumps, [*rows, *rows])))
    picked = json_lines(absa("suggest", folder, pool, "-n 5 --by margin --difficulty 0").stdout)

    def margin(probabilities):
        return -sum(
            sign * p for sign, p in zip((0, 1, -1), sorted(probabilities.values()), strict=True)
        )

    every = sorted(margin(p.probabilities) for p in absakit.load(folder).judge(opinions))
    assert [margin(row["probabilities"]) for row in picked] == pytest.approx(every[:5])
    assert "no unlabelled row" in absa("suggest", folder, SAMPLE / "test.csv", status=2).stderr


@pytest.mark.parametrize("name", ["format-1-lcr", "format-1-finetune"])
def test_saved_runs_open_anywhere_with_no_network(name, monkeypatch, tmp_path):
    monkeypatch.setenv("ABSA_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("ABSA_PRECISION", "float32")
    shutil.copytree(FIXTURES / name, "moved")
    expected = json_lines(Path("moved/expected.jsonl").read_text())
    for got, row in zip(
        json_lines(absa("predict moved moved/expected.jsonl").stdout), expected, strict=True
    ):
        assert got["probabilities"] == pytest.approx(row["probabilities"], abs=2e-3)
        assert got["decided_by"] == row["decided_by"]


def test_a_damaged_or_newer_run_is_refused():
    shutil.copytree(FIXTURES / "format-1-lcr", "run")
    weights = Path("run/model/network/network.bin")
    weights.write_bytes(weights.read_bytes()[:-1] + b"!")
    with pytest.raises(InputError, match="damaged"):
        absakit.load("run")
    write("run/model/model.json", '{"format": 99}')
    with pytest.raises(InputError, match="newer"):
        absakit.load("run")


def test_three_lines_of_python(lcr_run):
    model = absakit.load(lcr_run)
    said = model.predict(["Delicious soup.", "Rude staff."], ["soup", "staff"])
    assert [asdict(prediction)["polarity"] for prediction in said] == ["positive", "negative"]
    assert model.predict([], []) == []
    with pytest.raises(InputError, match="same length"):
        model.predict(["a", "b"], ["a"])


def test_predictions_say_which_text_they_answer_and_take_arrays():
    model = absakit.load(FIXTURES / "format-1-finetune")
    said = model.predict(np.array(["Tea or tea", "Pie"]), np.array(["tea", "pie"]))
    assert [prediction.index for prediction in said] == [0, 0, 1]
    with pytest.raises(InputError, match="Item 1 is nan"):
        model.predict(["Tea", np.nan], ["tea", "pie"])
    with pytest.raises(InputError, match="not in the text"):  # though it knows implicit aspects
        model.predict(["Great pizza"], ["piza"])


def test_predictions_never_pass_for_true_labels(lcr_run):
    saved = lcr_run / "predictions.jsonl"
    assert "--column polarity=" in absa("evaluate", lcr_run, saved, status=2).stderr
    figures = absa_json("evaluate", lcr_run, saved, "--column polarity=gold")
    assert figures["test"] == json.loads((lcr_run / "metrics.json").read_text())["test"]


def test_freeing_the_runtimes_kernels_changes_no_result(monkeypatch):
    opinions = absakit.read(SAMPLE / "test.csv").opinions[:12]
    model = absakit.load(FIXTURES / "format-1-finetune")
    before = model.judge(opinions)
    monkeypatch.setattr("absakit_encoders.runtime.MOST_SHAPES", 1)
    assert model.judge(opinions) == before
