"""What is written opens right in other programs."""

import json
import re
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import absa, csv_rows, json_lines, write

import absakit
from absakit import InputError


def predict(run, path, output):
    absakit.predict_file(absakit.load(run), path, output)


def first_row(path):
    return dict(zip(*list(openpyxl.load_workbook(path).active.values)[:2], strict=True))


def test_a_csvs_numbers_and_dates_are_typed_in_a_workbook(words_run):
    cells = {
        "stars": 4,
        "price": 4.5,
        "zip": "00501",
        "id": "1234567890123456",
        "day": datetime(2024, 2, 1),
    }
    path = write(
        "a.csv",
        "stars,price,zip,id,day,text,aspect\n4,4.50,00501,1234567890123456,2024-02-01,10,10\n",
    )
    predict(words_run, path, "b.xlsx")
    assert first_row("b.xlsx").items() >= (cells | {"text": "10"}).items()


def test_a_workbooks_cells_come_out_as_they_went_in(words_run):
    cells = {"found": "#N/A", "code": "12", "n": 12, "ok": True, "text": "Bad tea", "aspect": "tea"}
    book = openpyxl.Workbook()
    book.active.append(list(cells)), book.active.append(list(cells.values()))
    book.save("a.xlsx")
    predict(words_run, "a.xlsx", "b.xlsx")
    assert first_row("b.xlsx").items() >= cells.items()


def test_a_cell_too_long_for_excel_is_refused_and_not_cut(words_run):
    path = write("a.csv", f"note,text,aspect\n{'😍' * 20_000},Bad tea,tea\n")
    with pytest.raises(InputError, match="does not fit"):
        predict(words_run, path, "b.xlsx")


def test_csv_has_a_byte_order_mark(words_run):
    predict(words_run, write("a.csv", "text,aspect\nNice café,café\n"), "b.csv")
    assert Path("b.csv").read_bytes().startswith(b"\xef\xbb\xbftext,")


def test_prose_is_not_guarded_and_a_users_apostrophe_stays(words_run):
    predict(words_run, write("a.csv", "note,text,aspect\n'-5 stars',- Great tea!,tea\n"), "b.csv")
    (row,) = csv_rows("b.csv")
    assert (row["note"], row["text"]) == ("'-5 stars'", "- Great tea!")


@given(st.lists(st.sampled_from([*"'=+-@ \t1(|!", "tea", "A1"]), max_size=6).map("".join))
def test_a_cell_round_trips_and_cannot_act(cell):
    absakit.read(
        write("a.jsonl", json.dumps({"note": cell, "text": "Tea", "aspect": "Tea"}))
    ).write("b.csv")
    assert absakit.read("b.csv").columns == [{"note": cell}]
    written = csv_rows("b.csv")[0]["note"].lstrip()
    assert not written.startswith(("=", "@"))
    assert not (written.startswith(("+", "-")) and re.search(r"\w\(|\||!A1", written))


def test_predicting_on_predictions_doubles_no_header(words_run):
    predict(words_run, write("a.csv", "text,aspect\nBad tea,tea\n"), "b.csv")
    predict(words_run, "b.csv", "c.csv")
    names = Path("c.csv").read_text().splitlines()[0].split(",")
    assert len(names) == len(set(names))


def test_a_users_own_probabilities_column_converts():
    absakit.read(write("a.csv", "text,aspect,probabilities\nBad tea,tea,0.4\n")).write("b.csv")
    assert csv_rows("b.csv")[0]["probabilities"] == "0.4"


def test_predicting_needs_no_label_column_so_two_are_no_obstacle(words_run):
    path = write("a.csv", "text,aspect,label,sentiment\nBad tea,tea,x,y\n")
    (row,) = json_lines(absa("predict", words_run, path).stdout)
    assert (row["label"], row["sentiment"], row["start"]) == ("x", "y", 4)


def test_output_cannot_grow_with_the_square_of_the_input(words_run):
    path = write("a.csv", f"text,aspect\n{'The tea was very good. ' * 4300},tea\n")
    with pytest.raises(InputError, match="limit of 20,000,000"):
        predict(words_run, path, "b.csv")
