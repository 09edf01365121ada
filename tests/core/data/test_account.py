"""Rows in = rows used + rows counted with a reason."""

import csv
import json
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape
from support import FIXTURES, PIZZA, SAMPLE, WORDS, absa, absa_json, csv_rows, json_lines, write

import absakit
from absakit import InputError
from absakit.options import InputOptions

WRITERS = ["csv", "tsv", "xlsx", "jsonl", "xml"]
TABLES = ["csv", "tsv", "xlsx", "jsonl", "json"]
LENIENT = InputOptions(keep_going=True)

awkward = st.lists(st.sampled_from([*"\"'\t\n,;|=-é ", '""', "word", "Review"]), max_size=6).map(
    "".join
)
texts = st.sampled_from(["", "Good tea", "tea or tea"]) | st.tuples(awkward, awkward).map(
    " tea ".join
)
rows = st.lists(
    st.tuples(
        texts,
        st.sampled_from(["tea", "tea", "", "NULL", "pie"]),
        st.sampled_from(["positive", "NEG", "", "conflict", "splendid"]),
        awkward.map(str.strip),
    ),
    min_size=1,
    max_size=6,
).map(lambda drawn: drawn + drawn[:1])


def saved(form, drawn):
    """As another program would write it. Gives the path."""
    path, names = Path(f"in.{form}"), ["id", "text", "aspect", "polarity", "note"]
    table = [[f"n{number}", *row] for number, row in enumerate(drawn)]
    objects = [dict(zip(names, row, strict=True)) for row in table]
    flat = [" ".join(["So", *text.split()]) for text, *_ in drawn]
    if form in ("csv", "tsv"):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="," if form == "csv" else "\t").writerows([names, *table])
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for number, row in enumerate([names, *table], 1):
            for column, value in enumerate(row, 1):
                book.active.cell(number, column, value).data_type = "s"
        book.save(path)
    elif form in ("jsonl", "json"):
        write(path, json.dumps(objects) if form == "json" else "\n".join(map(json.dumps, objects)))
    elif form == "xml":
        sentence = '<sentence><text>{}</text><Opinion target="{}" polarity="{}"/></sentence>'
        inside = "".join(sentence.format(escape(text), *rest[:2]) for text, *rest in drawn)
        write(path, f"<sentences>{inside}</sentences>")
    else:
        line = {
            "raw": "{} $T$\ntea\n1\n",
            "dat": "{} [B-ASP]tea[E-ASP]\n",
            "txt": "{} and so on.\n",
        }
        write(path, "".join(map(line[form].format, flat)))
    return path


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("form", [*TABLES, "xml", "raw", "dat", "txt"])
@settings(max_examples=6)
@given(rows)
def test_every_reader_and_writer_accounts_for_every_row(words_run, form, writer, drawn):
    path, out = saved(form, drawn), Path(f"out.{writer}")
    data = absakit.read(path, LENIENT)
    summary = data.summary()
    assert summary["rows"] == len(drawn) == summary["rows_used"] + data.left_out.total()

    def written():
        """What each row of the output says, with those of one input row taken once."""
        records = [row.record for row in absakit.read(out, LENIENT).rows]
        assert len(records) >= len(drawn)
        return list(
            {
                r.columns["id"]: (r.text, r.columns.get("note") or "")
                for r in records
                if "id" in r.columns
            }.values()
        )

    expected = [(text, note) for text, _, _, note in drawn] if form in TABLES else []
    data.write(out)
    assert written() == expected
    model = absakit.load(FIXTURES / "format-1-finetune" if form == "txt" else words_run)
    try:
        account = absakit.predict_file(model, path, out, LENIENT)
    except InputError as error:
        assert "No aspects were given" in str(error)
        return
    assert account.rows == len(drawn) == account.used + account.left_out.total()
    assert written() == expected
    numbers = {int(row.record.columns["row"]) for row in absakit.read(out, LENIENT).rows}
    assert numbers == set(range(len(drawn)))


def test_converting_keeps_every_row_and_column():
    absa("data", write("r.csv", "review,rating\nGood app,5\nGood app,4\n"), "-o r.jsonl")
    converted = json_lines(Path("r.jsonl").read_text())
    assert [(row["text"], row["rating"]) for row in converted] == [
        ("Good app", "5"),
        ("Good app", "4"),
    ]


def test_converting_keeps_texts_with_no_aspect():
    path = write("a.csv", "text,aspect,polarity\nBad tea,tea,neg\nWe came on Tuesday.,,\n")
    absakit.read(path).write("b.csv")
    assert absakit.read("b.csv").passages == absakit.read(path).passages


@pytest.mark.parametrize("writer", WRITERS)
def test_converting_semeval_keeps_its_2000_texts(semeval, writer):
    data = absakit.read(semeval / "ABSA16_Restaurants_Train_SB1_v2.xml")
    data.write(f"a.{writer}")
    again = absakit.read(f"a.{writer}")
    assert (again.passages, again.opinions, again.left_out) == (
        data.passages,
        data.opinions,
        data.left_out,
    )


def test_lines_skipped_as_titles_are_counted_and_shown():
    done = absa("data --json", write("a.csv", "Great pizza.\nRude waiter.\nReview\nCold soup.\n"))
    assert json.loads(done.stdout)["left_out"] == {"above the header": 2}
    assert "Rude waiter." in done.stderr


def test_several_training_files_are_all_used():
    header, *lines = (SAMPLE / "train.csv").read_text().splitlines(True)
    write("a.csv", "".join([header, *lines[:200]])), write("b.csv", "".join([header, *lines[200:]]))
    metrics = absa_json(
        "run --classifier words --train a.csv --train b.csv --test", SAMPLE / "test.csv"
    )
    assert metrics["data"]["train"]["opinions"] == 495
    again = absakit.run(WORDS, config=next(Path("runs").glob("*/config.toml"))).metrics
    assert again["data"]["train"] == metrics["data"]["train"]


@pytest.mark.slow
@pytest.mark.parametrize("writer", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("name", "column"), [("zomato.csv", "Review"), ("amazon_alexa.tsv", "verified_reviews")]
)
def test_real_exports_come_back_with_every_cell(semeval, plugin, name, column, writer):
    plugin("pizza", PIZZA)
    pizza_run = absakit.run(WORDS, extract=True, extractor="pizza").folder
    path, out = semeval / "raw" / name, f"out.{writer}"
    absa("predict", pizza_run, path, f"--column text={column} -o", out)
    if writer == "csv":
        got = csv_rows(out)
    else:
        names, *cells = openpyxl.load_workbook(out, read_only=True).active.values
        got = [
            {n: "" if c is None else unescape(str(c)) for n, c in zip(names, row, strict=True)}
            for row in cells
        ]
    by_row = {int(row["row"]): row | {column: row["text"]} for row in got}
    given = csv_rows(path) if name.endswith("csv") else []
    if name.endswith("tsv"):  # one of its quotes is never closed, so each line is a row
        names, *lines = (
            line.split("\t") for line in path.read_text("utf-8-sig").split("\n") if line
        )
        given = [dict(zip(names, line, strict=False)) for line in lines]
    assert len(by_row) == len(given)
    for number, row in enumerate(given):
        for key, cell in row.items():
            guarded = (
                f"'{cell}" if writer == "csv" and cell.lstrip().startswith(tuple("=+-@")) else cell
            )
            assert by_row[number][key] in (cell, guarded)


def test_converting_keeps_a_mapped_label_and_a_bad_cell():
    path = write("a.csv", "text,aspect,label,start\nBad tea,tea,1,4\nBad pie,pie,1,soon\n")
    absakit.read(path, InputOptions(labels={"1": "negative"}, keep_going=True)).write("b.csv")
    good, bad = csv_rows("b.csv")
    assert (good["label"], good["polarity"], bad["input_start"]) == ("1", "negative", "soon")
