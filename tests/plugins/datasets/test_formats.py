import csv
import json
from dataclasses import replace
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import absa, absa_json, json_lines, write

import absakit
from absakit import LABELS, InputError, Opinion
from absakit.data import fields
from absakit.data import write as write_rows
from absakit.options import InputOptions

TEA = Opinion("The tea was cold", 4, 7, None, "negative")


def read(name, content, encoding="utf-8", **options):
    return absakit.read(write(name, content, encoding), InputOptions(**options))


def sentence(inside, text="The tea was cold"):
    return f"<sentences><sentence><text>{text}</text>{inside}</sentence></sentences>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml.gold", sentence('<Opinion target="tea" polarity="negative" from="4" to="7"/>')),
        ("mams.xml", sentence('<aspectTerm term="tea" polarity="negative" from="4" to="7"/>')),
        ("a.raw", "The $T$ was cold\ntea\n-1\n"),
        ("a.seg", "\r\nThe $T$ was cold\r\ntea\r\nNegative\r\n\r\n"),
        ("a.dat", "The [B-ASP]tea[E-ASP] was cold $LABEL$ Negative\n"),
        ("a.csv", "text,aspect,polarity\nThe tea was cold,tea,negative\n"),
        ("a.csv", "Survey, May\n\nSENTENCE;Target;Label\n;;\nThe tea was cold;tea;NEG\n"),
        (
            "a.csv",
            "\ufeffsep=;\rReview;Term;Sentiment;From;To\rThe tea was cold;tea;-1;4,0;7.0E+00",
        ),
        ("a.csv", 'text, span, ordinal, label\n"The tea was cold", tea, 0, Neg\n'),
        ("a.txt", "text\taspect\tpolarity\nThe tea was cold\ttea\tnegative\n"),
        ("a.jsonl", '{"Text": "The tea was cold", "start": 4, "end": 7, "label": -1}\n\n'),
        ("a.json", '[\n {"text": "The tea was cold", "aspect": "tea", "polarity": "negative"}]'),
    ],
)
def test_every_format_gives_the_same_opinion(name, content):
    assert read(name, content).opinions == [TEA]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(encoding):
    (opinion,) = read("a.csv", "text,aspect\nJoe’s café… £5,café\n", encoding).opinions
    assert opinion.text == "Joe’s café… £5"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Пицца была очень вкусной, но официант грубил", "cp1251"),
        ("ピザはとても美味しかったですが、店員の態度が悪かった", "cp932"),
        *(
            (text, "cp1252")
            for text in ["a £5 deal", "jalapeño", "süß", "good\xa0food", "it’s", "é"]
        ),
    ],
)
def test_legacy_encodings(text, encoding):
    data = read(
        "a.txt", "The soup was cold and the waiter was rude.\nWe loved the view.\n" + text, encoding
    )
    assert data.passages[-1].text == text


def test_haabsas_files_and_their_markers():
    content = "Well… the$T$ beat the other $T$\r\npizza\r\n1\r\nAn $T$\r\negg\r\n0\r\n"
    first, second = read("a.txt", content, "cp1252").opinions
    assert first == Opinion("Well… thepizza beat the other pizza", 9, 14, None, "positive")
    assert second.polarity == "neutral"
    assert len(read("b.txt", "A\x85 $T$\ntea\n1\n").opinions) == 1
    with pytest.raises(InputError, match=r"line 1 .* incomplete"):
        read("c.txt", "The $T$\ntea\nThe $T$\ntea\n1\n")


def test_tagged_lines_may_have_several_aspects_or_no_label():
    content = (
        "[B-ASP]Tea[E-ASP] or [B-ASP]pie[E-ASP] $LABEL$ Positive, Neutral\nAn [B-ASP]egg[E-ASP]\n"
    )
    found = [(o.aspect, o.polarity) for o in read("a.txt", content).opinions]
    assert found == [("Tea", "positive"), ("pie", "neutral"), ("egg", None)]


def test_null_targets_and_conflicts_are_left_out_and_counted():
    opinions = '<Opinion target="NULL" category="A#B" polarity="positive" from="4" to="7"/>'
    opinions += '<Opinion category="LAPTOP#GENERAL" polarity="negative"/>'
    opinions += '<Opinion target="tea" polarity="conflict" from="4" to="7"/>'
    path = write("a.xml", sentence(opinions, "The\u00a0tea"))
    assert absa_json("data", path)["left_out"] == {"implicit": 2, "conflict": 1}
    kept = absakit.read(path, InputOptions(implicit=True)).opinions
    assert [(o.span, o.category) for o in kept] == [(None, "A#B"), (None, "LAPTOP#GENERAL")]


def test_plain_text_from_standard_input():
    summary = absa_json("data -", stdin="Good tea, nice text\n\nBad pie\n")
    assert (summary["format"], summary["texts"], summary["opinions"]) == ("text", 2, 0)


def test_columns_can_be_named_by_flag():
    path = write("a.csv", "Comment,About,Stars\nThe tea was cold,tea,1\n")
    assert "--column text=NAME" in absa("data", path, status=2).stderr
    flags = "--column text=comment --column aspect=About --column polarity=Stars"
    absa("data", path, flags, "--labels 1=negative -o b.jsonl")
    assert absakit.read("b.jsonl").opinions == [TEA]


def test_a_workbook_with_a_title_and_a_cover_sheet():
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    rows = [["Reviews"], [], [None, "Day", "Text", "Aspect", "Label"]]
    sheet = book.create_sheet("data")
    for row in [*rows, [None, date(2024, 2, 1), TEA.text, "tea", -1]]:
        sheet.append(row)
    book.save("a.xlsx")
    data = absakit.read("a.xlsx")
    assert (data.opinions, data.columns) == ([TEA], [{"Day": date(2024, 2, 1)}])
    book.copy_worksheet(sheet)
    book.save("b.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        absakit.read("b.xlsx")


def test_a_review_merged_over_its_aspects_rows():
    book = openpyxl.Workbook()
    for row in [[], [None, "text", "aspect"], [None, "Tea and pie", "tea"], [None, None, "pie"]]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save("a.xlsx")
    assert [opinion.aspect for opinion in absakit.read("a.xlsx").opinions] == ["Tea", "pie"]


def test_a_tsv_without_quoting_keeps_its_quotes():
    data = read("a.tsv", 'text\taspect\n"Fresh" tea\ttea\n"Old pie\tpie\n')
    assert [o.text for o in data.opinions] == ['"Fresh" tea', '"Old pie']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,aspect\nGood, hot tea,tea\n", "row 2 .* more cells"),
        ("a.csv", 'text,aspect\n"Good tea,tea\nBad pie,pie\n', "line 2 .* quotes"),
        ("a.csv", "text,aspect,label,sentiment\nx,x,pos,neg\n", "could each be the polarity"),
        ("a.csv", "text,aspect,start\nx,x,first\n", "not a whole number"),
        ("a.csv", "text,aspect,label\nx,x,splendid\n", "row 2 .* 'splendid' is unknown"),
        ("a.csv", "text\n" + "x" * 100_001, "limit of 100,000"),
        ("a.csv", "", "no column called text"),
        ("a.jsonl", '{"text": "x"}\n{"text": \n', "line 2"),
        ("a.jsonl", '{"text": "x", "aspect": ["x", "y"]}', "several values"),
        ("a.jsonl", '{"text": "x"}\n' + "[" * 100_000, "line 2"),
        ("a.xml", "<sentences><sentence>", "not well-formed"),
        ("a.xml", "<sentences>" + "<a>" * 200, "limit of 100 levels"),
        ("a.xml", '<!DOCTYPE s [<!ENTITY e "x">]>' + sentence("", "&e;"), "entities"),
        ("a.xlsx", "PK\x03\x04 and nothing more", "no readable workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_get_a_message_with_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_formulas_stay_text():
    texts = ["=1+1 tea", "@tea", "-1+tea()", "<r>tea</r>"]
    rows = [{"text": text, "n": "-5"} for text in texts]
    write_rows(rows, "a.csv")
    write_rows(rows, "a.xlsx")
    with Path("a.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1:4] == [[f"'{text}", "-5"] for text in texts[:3]]
    cells = list(openpyxl.load_workbook("a.xlsx").active["A"])[1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]


def test_a_conversion_never_replaces_its_input():
    path = write("a.jsonl", json.dumps({"id": 7, "text": TEA.text, "aspect": "tea"}))
    assert "is the input file" in absa("data a.jsonl -o ./a.jsonl", status=2).stderr
    absa("data", path, "-o b.jsonl")
    assert json_lines(Path("b.jsonl").read_text())[0]["id"] == 7


pieces = st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("\n\t\"',;= "),
    max_size=12,
)


@st.composite
def opinions(draw):
    left, right = draw(pieces), draw(pieces)
    aspect = draw(pieces.map(str.strip).filter(bool))
    category = draw(st.sampled_from([None, "FOOD#QUALITY"]))
    start, polarity = len(left), draw(st.sampled_from(LABELS))
    return Opinion(left + aspect + right, start, start + len(aspect), category, polarity)


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "jsonl", "xml"])
@given(st.lists(opinions(), min_size=1, max_size=4), st.sampled_from([None, "r1"]))
def test_round_trips(extension, written, review):
    written = [replace(opinion, review=review) for opinion in written]
    write_rows([fields(opinion) | {"review_id": review} for opinion in written], f"a.{extension}")
    assert absakit.read(f"a.{extension}").opinions == written


@pytest.mark.parametrize(
    ("name", "labels", "left_out"),
    [
        ("ABSA16_Restaurants_Train_SB1_v2.xml", [1319, 489, 72], {"implicit": 627}),
        ("EN_REST_SB1_TEST.xml.gold", [483, 135, 32], {"implicit": 209}),
        ("ABSA-15_Restaurants_Train_Final.xml", [963, 280, 36], {"implicit": 375}),
        ("ABSA15_Restaurants_Test.xml", [353, 207, 37], {"implicit": 248}),
        ("Laptop_Train_v2.xml", [987, 866, 460], {"conflict": 45}),
        ("Laptops_Test_Gold.xml", [341, 128, 169], {"conflict": 16}),
    ],
)
def test_semeval_counts(semeval, name, labels, left_out):
    summary = absakit.read(semeval / name, labelled=True).summary()
    assert (list(summary["labels"].values()), summary["left_out"]) == (labels, left_out)
