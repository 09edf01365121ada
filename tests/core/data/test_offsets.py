import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

import absakit
from absakit import InputError, Opinion
from absakit.options import InputOptions

SOUP = "Lunch soup great, dinner soup awful"


def read(*rows, labelled=False, **options):
    path = write("a.jsonl", "\n".join(map(json.dumps, rows)))
    return absakit.read(path, InputOptions(**options), labelled=labelled)


@pytest.mark.parametrize(
    ("row", "spans"),
    [
        ({"text": "The price of the rice was fair", "aspect": "rice"}, [(17, 21)]),
        ({"text": "The price of the rice", "span": "rice", "ordinal": 1}, [(17, 21)]),
        ({"text": SOUP, "aspect": "soup", "start": 25, "end": 29}, [(25, 29)]),
        ({"text": SOUP, "aspect": "soup", "ordinal": 1}, [(25, 29)]),
        ({"text": SOUP, "aspect": "soup"}, [(6, 10), (25, 29)]),
        ({"text": "Loved thepizza", "aspect": "pizza", "start": 9, "end": 14}, [(9, 14)]),
        ({"text": "  Joe’s was good", "aspect": "joe's"}, [(2, 7)]),
        ({"text": "😍 10/10 ramen", "aspect": "ramen"}, [(8, 13)]),
        ({"text": "Nice cafe\u0301!", "aspect": "café"}, [(5, 10)]),
        ({"text": "Nice café!", "aspect": "cafe\u0301"}, [(5, 9)]),
        ({"text": "这家的饺子很好吃", "aspect": "饺子"}, [(3, 5)]),
    ],
)
def test_the_aspect_meant_is_found(row, spans):
    data = read(row)
    assert [opinion.span for opinion in data.opinions] == spans
    assert {opinion.text for opinion in data.opinions} == {row["text"]}


def test_training_counts_a_row_whose_occurrence_is_unknown():
    rows = [{"text": text, "aspect": "soup", "label": "neg"} for text in (SOUP, "Bad soup")]
    data = read(*rows, labelled=True)
    assert (len(data.opinions), data.left_out) == (1, {"ambiguous aspect": 1})


def test_offsets_that_miss_are_moved_and_counted():
    data = read({"text": SOUP, "aspect": "soup", "start": 23, "end": 27})
    assert (data.opinions[0].span, data.account.moved) == ((25, 29), 1)


def test_an_aspect_that_is_not_in_the_text():
    rows = [{"text": "Fine rice", "aspect": "rice"}, {"text": "A fair price", "aspect": "rice"}]
    with pytest.raises(InputError, match=r"line 2 .* 'rice' is not in the text"):
        read(*rows)
    assert read(*rows, implicit=True).opinions[1] == Opinion("A fair price", category="rice")
    assert read(*rows, keep_going=True).left_out == {"aspect not in text": 1}


def labelled(*labels, **options):
    rows = [{"text": "x", "aspect": "x", "label": label} for label in labels]
    return [opinion.polarity[:3] for opinion in read(*rows, **options).opinions]


def test_one_set_of_labels():
    assert labelled("POS", " Neg", "neutral", -1, 1.0, 0) == [
        "pos",
        "neg",
        "neu",
        "neg",
        "pos",
        "neu",
    ]
    assert labelled(0, 2, labels={"0": "negative", "2": "positive"}) == ["neg", "pos"]
    for ambiguous in ([0, 1, 2], [0, 1]):
        with pytest.raises(InputError, match="--labels"):
            labelled(*ambiguous)


@given(
    st.text(),
    st.text(st.characters(categories=["Ll", "Lu"]), min_size=1),
    st.sampled_from(["NFC", "NFD"]),
)
def test_found_offsets_mark_the_aspect_in_the_text_as_given(left, aspect, form):
    written = unicodedata.normalize(form, aspect)
    found = read({"text": f"{left} {written} !", "aspect": aspect}).opinions
    assert found[-1].span == (len(left) + 1, len(left) + 1 + len(written))
