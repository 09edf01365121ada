import json
from pathlib import Path

import openpyxl
import pytest
from support import absa, csv_rows, json_lines, write

import absakit
from absakit import storage


def test_other_columns_order_and_empty_cells_are_kept(words_run):
    content = "id;Review;Aspect;polarity\n007;=Great soup, bad soup;soup;mine\n8;;tea;\n9;Nice;;x\n"
    done = absa("predict", words_run, write("in.csv", content), "-o out.csv")
    assert "1 empty text, 1 no aspect" in done.stderr
    rows = csv_rows("out.csv")
    assert [(r["id"], r["start"], r["input_polarity"], r["left_out"]) for r in rows] == [
        ("007", "7", "mine", ""),
        ("007", "17", "mine", ""),
        ("8", "", "", "empty text"),
        ("9", "", "x", "no aspect"),
    ]
    assert sum(float(rows[0][f"probabilities.{x}"]) for x in absakit.LABELS) == pytest.approx(
        1, 1e-4
    )
    absa("predict", words_run, "-o out.xlsx", stdin=content)
    assert [c.value for c in openpyxl.load_workbook("out.xlsx").active["A"]][1:] == [
        "007",
        "007",
        8,
        9,
    ]


def test_a_bad_row_leaves_the_old_output_alone(words_run):
    write("out.csv", "precious")
    path = write("in.csv", "text,aspect\nGood tea,tea\nGood tea,pie\n")
    assert "row 3 of in.csv" in absa("predict", words_run, path, "-o out.csv", status=2).stderr
    assert Path("out.csv").read_text() == "precious"
    assert sorted(p.name for p in Path().iterdir()) == ["in.csv", "out.csv"]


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
