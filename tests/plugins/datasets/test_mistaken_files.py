"""A file is never taken for something else."""

import gzip
import json
from pathlib import Path

import openpyxl
import pytest
from support import FIXTURES, absa, absa_json, write

import absakit
from absakit import InputError
from absakit.options import InputOptions


def texts(path, **options):
    return [passage.text for passage in absakit.read(path, InputOptions(**options)).passages]


def test_nul_bytes_are_named_as_the_cause():
    with pytest.raises(InputError, match="NUL bytes"):
        absakit.read(write("a.csv", "id,text\n1,Cold\0 soup\n"))


def test_a_quote_never_swallows_the_rows_of_a_tsv():
    path = write("a.tsv", 'id\ttext\n1\t"Best pizza in town\n2\tCold soup\n3\tWe had the 12"\n')
    with pytest.raises(InputError, match=r"line 2 .* runs to line 4"):
        absakit.read(path)


def test_broken_quoting_names_the_first_line_with_the_wrong_number_of_cells():
    path = write("a.csv", 'shop,review,stars\nA,"Fine\nreally",4\nB,Cold soup\nand slow\nSad,1\n')
    with pytest.raises(InputError, match="line 4 has 2, and the header 3"):
        absakit.read(path)
    assert absakit.read(path, InputOptions(keep_going=True)).left_out == {"unreadable": 3}
    assert len(texts(write("b.csv", "text,aspect,label\nBad tea,tea,neg\nWe came at six.\n"))) == 2


def test_a_lone_row_that_has_lost_its_last_cell_is_kept():
    assert len(texts(write("a.csv", "shop,review,stars\nA,Fine,4\nB,Cold\nC,Slow,1\n"))) == 3


def test_two_sheets_with_texts_need_choosing_but_a_hidden_one_does_not():
    book = openpyxl.Workbook()
    for row in [["text"], *([f"Review {n}"] for n in range(100))]:
        book.active.append(row)
    example = book.create_sheet("Example")
    example.append(["text", "aspect", "polarity"]), example.append(["Bad tea", "tea", "neg"])
    book.save("a.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        absakit.read("a.xlsx")
    example.sheet_state = "hidden"
    book.save("a.xlsx")
    assert len(texts("a.xlsx")) == 100


@pytest.mark.parametrize("name", ["tea.ods", "tea.xls"])
def test_the_other_workbooks(name):
    assert absakit.read(FIXTURES / name).opinions == [
        absakit.Opinion("The tea was cold", 4, 7, None, "negative")
    ]


@pytest.mark.parametrize("content", ["Review\tStars\nGreat pizza.\t5\n", "Review\nGreat pizza.\n"])
def test_a_table_is_one_under_any_name(content):
    assert texts(write("a.txt", content)) == ["Great pizza."]


def test_a_table_on_standard_input_gets_the_message_that_its_file_gets():
    content = "id,comment,stars\n1,Great pizza,5\n2,Cold soup,1\n"
    assert "--column text=NAME" in absa("data -", stdin=content, status=2).stderr
    assert absa_json("data - --column text=comment", stdin=content)["texts"] == 2
    assert len(texts(write("a.txt", "Good tea, nice staff\nBad pie, rude staff\n"))) == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zupa była zimna, a obsługa bardzo wolna. Żałuję, że przyszliśmy.", "cp1250"),
        ("The crème brûlée was superb", "mac_roman"),
        ("Çorba soğuktu ve garson çok kabaydı, bir daha gelmeyiz.", "cp1254"),
        ("Η σούπα ήταν κρύα και ο σερβιτόρος αγενής.", "cp1253"),
        ("這家餐廳的披薩很難吃，服務生態度很差。", "big5"),
    ],
)
def test_an_encoding_is_recognised_and_named(caplog, text, encoding):
    assert texts(write("a.txt", text + "\n", encoding)) == [text]
    assert caplog.text.count("--encoding") == 1


def test_control_characters_gzip_and_parquet():
    assert texts(write("a.txt", "Bad\x1b tea\n")) == ["Bad\x1b tea"]
    assert texts(write("a.csv", "text\nBad tea\n\x1a")) == ["Bad tea"]
    Path("a.csv.gz").write_bytes(gzip.compress(b"id,text\n1,Bad tea\n"))
    assert texts("a.csv.gz") == ["Bad tea"]
    Path("cut.gz").write_bytes(Path("a.csv.gz").read_bytes()[:-9])
    with pytest.raises(InputError, match="can't be unpacked"):
        absakit.read("cut.gz")
    with pytest.raises(InputError, match="Parquet"):
        absakit.read(write("a.parquet", "PAR1\x15\x04\x00\x00PAR1"))


def test_a_mistyped_aspect_is_no_implicit_one():
    def read(text, aspect):
        return absakit.read(
            write("a.csv", f"text,aspect\n{text},{aspect}\n"), InputOptions(implicit=True)
        )

    with pytest.raises(InputError, match=r"row 2 .* 'piza' .* 'pizza'"):
        read("Great pizza", "piza")
    assert read("Too pricey", "price").opinions[0].category == "price"


def test_any_hyphen_matches_any_other():
    path = write("a.jsonl", json.dumps({"text": "A fine stir\u2011fry", "aspect": "stir-fry"}))
    assert absakit.read(path).opinions[0].span == (7, 15)


@pytest.mark.parametrize("flag", ["--sheet x", "--encoding cp1252", "--column text=x"])
def test_a_reading_flag_that_means_nothing_to_the_format_is_refused(flag):
    path = write("a.xml", "<sentences><sentence><text>Tea</text></sentence></sentences>")
    assert "has no effect on xml" in absa("data", path, flag, status=2).stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"Best pizza\n2,Cold soup\n3,We had the 12"\n'),
        ("a.tsv", 'id\ttext\tstars\n1\t"Best pizza\t5\n2\tCold soup\n3\tWe had the 12"\t4\n'),
    ],
)
def test_nor_do_stray_quotes_swallow_the_rows_of_other_tables(name, content):
    with pytest.raises(InputError, match="line 2"):
        absakit.read(write(name, content))
    assert len(texts(write("a.txt", 'Review\n"Best pizza\nCold soup\nWe had the 12"\n'))) == 3


@pytest.mark.parametrize(
    "content",
    [
        "No.\tComment\nA\tGreat pizza\nB\tCold soup\n",
        "Timestamp,What did you think of the food?\n2024-01-02,Great\n2024-01-03,Cold\n",
        "id, comment, stars\n1, Great pizza, 5\n2, Cold soup, 1\n",
    ],
)
def test_a_table_with_other_headings_is_not_read_as_lines(content):
    with pytest.raises(InputError, match="--column text=NAME"):
        absakit.read(write("a.txt", content))


def test_labelled_rows_may_leave_off_their_empty_cells():
    content = "text,aspect,label,notes\nGreat pizza,pizza,pos\nCold soup,soup,neg\nWe came at six\n"
    assert len(texts(write("a.csv", content))) == 3


def test_a_header_merged_over_two_rows_is_no_review():
    book = openpyxl.Workbook()
    for row in [["text", "score"], [None, "of 5"], ["Great pizza", 5]]:
        book.active.append(row)
    book.active.merge_cells("A1:A2")
    book.save("a.xlsx")
    assert texts("a.xlsx") == ["Great pizza"]
