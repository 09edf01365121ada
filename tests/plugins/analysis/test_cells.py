"""Dates, ratings and the column of reviews, as exports have them."""

import json
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from absakit import InputError
from absakit.options import InputOptions
from absakit_analysis import dates, ratings
from absakit_analysis.reviews import read_export

STYLES = [
    "%Y-%m-%d", "%Y-%m-%dT%H:%M:%S+02:00", "%m/%d/%Y %H:%M", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%y",
    "%B %d, %Y", "Reviewed on %d %B %Y", "%Y%m%d", "%m/%d/%y %I:%M %p",
]  # fmt: skip


@given(st.lists(st.datetimes(datetime(2001, 1, 1), datetime(2030, 1, 1))), st.sampled_from(STYLES))
def test_a_column_of_dates_is_read_back_in_any_style(moments, style):
    moments = [*moments, datetime(2020, 3, 25)]
    assert dates.read([f"{x:{style}}" for x in moments], "d", None) == [x.date() for x in moments]


def test_numbers_and_spreadsheet_cells_are_dates_and_scraps_are_not():
    day = date(2019, 5, 25)
    cells = [datetime(2019, 5, 25, 9), day, 43610.6, "43610", "1558785600", 1558785600000]
    assert dates.read(cells, "d", None) == [day] * 6
    assert dates.read(["", None, "5", "two weeks ago", "May 5", "n/a"], "d", None) == [None] * 6


def test_the_order_of_day_and_month_is_settled_for_the_whole_column_or_asked():
    assert dates.read(["1/2/2020", "13/2/2020"], "d", None)[0] == date(2020, 2, 1)
    assert dates.read(["1/2/2020"], "d", "mdy") == [date(2020, 1, 2)]
    for cells, order, words in [
        (["1/2/2020", "3/4/2020"], None, "--date-order dmy"),
        (["13/2/2020", "2/13/2020"], None, "first in some"),
        (["13/2/2020"], "mdy", "don't fit"),
    ]:
        with pytest.raises(InputError, match=words):
            dates.read(cells, "d", order)


def test_ratings_are_put_on_the_usual_scale():
    cells = ["4/5", "4,5/5", "8/10", "3 out of 5 stars", 2.0, "★★★☆☆", "Like", "", None, "99"]
    assert ratings.read(cells) == [4, 4.5, 4, 3, 2, 3, None, None, None, None]
    assert ratings.read([5, 1] * 50 + [999, -1])[-3:] == [1, None, None]


ROWS = [("5", "Blue XL", "Soft, and it fits well."), ("1", "Blue XL", "The zip broke, sadly.")] * 2
NAMES = ("stars", "model", "What did you think?")


def table(separator):
    return "\n".join(separator.join(f'"{cell}"' for cell in row) for row in [NAMES, *ROWS])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table(",")),
        ("a.csv", "Survey of May\n\n" + table(";")),
        ("a.tsv", table("\t")),
        ("a.json", json.dumps([dict(zip(NAMES, row, strict=True)) for row in ROWS])),
        ("a.txt", "\n".join(row[2] for row in ROWS)),
    ],
)
def test_the_one_column_of_prose_is_the_text(name, content):
    export = read_export(write(name, content), InputOptions())
    assert [review.text for review in export.reviews] == [row[2] for row in ROWS]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("liked,disliked\nThe room was large,The bed was too hard\n", "could each be the text"),
        ("5,The room was very large.\n4,The bed was too hard.\n", "no header"),
        ("text,decided_by\nFine tea,network\n", "absa report"),
    ],
)
def test_an_unclear_export_gets_a_message(content, words):
    with pytest.raises(InputError, match=words):
        read_export(write("a.csv", content), InputOptions())


def test_columns_that_mean_something_in_labelled_files_are_plain_in_an_export():
    content = "From,Sentiment,Category,Review\nOslo,3,Hats,Warm hat\nRome,7,Hats,\n"
    export = read_export(write("a.csv", content), InputOptions())
    assert (export.columns, export.left_out) == (
        ["From", "Sentiment", "Category"],
        {"empty text": 1},
    )
