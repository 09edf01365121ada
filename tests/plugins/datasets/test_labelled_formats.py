"""The field's own formats, each with one opinion or two, and the public files in them."""

import json
import re

import pytest
from support import write

import absakit
from absakit import InputError, registry
from absakit.options import InputOptions

TEXT = "The green tea was far too cold"
IMPLICIT = InputOptions(implicit=True)
SPAN = {"start": 4, "end": 13}
WORDS = {"aspect": {"from": 1, "to": 3}, "opinion": {"from": 4, "to": 7}}
TAGS = "The {O}\ngreen {B}\ntea {I}\nwas {O}\nfar {O}\ntoo {O}\ncold {O}\n\n"


def found(name, content):
    content = content if isinstance(content, str) else json.dumps(content)
    data = absakit.read(write(name, content), IMPLICIT)
    assert not data.left_out
    return [(o.aspect, o.phrase, o.category, o.polarity) for o in data.opinions]


@pytest.mark.parametrize(
    ("content", "phrase", "category"),
    [
        (f"{TEXT}####[([1, 2], [4, 5, 6], 'NEG')]", "far too cold", None),
        (f"{TEXT}####[([1, 2], [4, 6], 'NEG')]####Grocery", "far too cold", None),
        (
            f"{TEXT}####[['green tea', 'drinks', 'negative', 'far too cold']]",
            "far too cold",
            "drinks",
        ),
        (f"{TEXT}####[['green tea', 'drinks', 'negative']]", None, "drinks"),
        (f"{TEXT}####The=O green=T-NEG tea=T-NEG was=O far=O too=O cold=O", None, None),
        (f"{TEXT}\t1,3 DRINKS 0 4,7", "far too cold", "DRINKS"),
        (TAGS.format(O="O", B="B-NEG", I="I-NEG"), None, None),
        (TAGS.format(O="\tO\tNIL", B="\tT-NEG\tDRINKS", I="\tT-NEG\tDRINKS"), None, "DRINKS"),
        (TAGS.format(O="O -100", B="B-ASP Negative", I="I-ASP Negative"), None, None),
        (f"text,aspect,phrase,label\n{TEXT},green tea,far too cold,neg", "far too cold", None),
        ({"text": TEXT, "opinions": [{"aspect": "green tea", "polarity": "negative"}]}, None, None),
        (
            {
                "text": TEXT,
                "labels": [{"aspect": "green tea", "opinion": "cold", "polarity": "neg"}],
            },
            "cold",
            None,
        ),
        (
            [{"raw_words": TEXT, "quadruples": [WORDS | {"category": "A", "sentiment": "NEG"}]}],
            "far too cold",
            "A",
        ),
        (
            [
                {
                    "text": TEXT,
                    "targets": [
                        {
                            "text": "green tea",
                            "location": {"begin": 4, "end": 13},
                            "sentiment": "negative",
                        }
                    ],
                }
            ],
            None,
            None,
        ),
        ({"text": TEXT, "label": [[4, 13, "negative"]]}, None, None),
        (
            {"text": TEXT, "entities": [{"start_offset": 4, "end_offset": 13, "label": "NEG"}]},
            None,
            None,
        ),
        (
            [
                {
                    "data": {"text": TEXT},
                    "annotations": [{"result": [{"value": SPAN | {"labels": ["Negative"]}}]}],
                }
            ],
            None,
            None,
        ),
    ],
)
def test_each_gives_the_same_opinion(content, phrase, category):
    assert found("a.txt", content) == [("green tea", phrase, category, "negative")]


@pytest.mark.parametrize(
    "content",
    [
        "Far too cold####[([-1], [0, 2], 'NEG')]",
        "Far too cold####[['NULL', 'A', 'negative', 'Far too cold']]",
        "Far too cold\t-1,-1 A 0 0,3",
        "text,aspect,phrase,label\nFar too cold,,far too cold,neg",
    ],
)
def test_an_implicit_aspect_keeps_its_phrase(content):
    assert found("a.txt", content)[0][:2] == (None, "Far too cold")


def test_the_phrase_tells_which_occurrence_is_meant():
    data = absakit.read(
        write(
            "a.txt", "Lunch soup great , dinner soup awful####[['soup', 'A', 'negative', 'awful']]"
        )
    )
    assert data.opinions[0].span == (26, 30)


def test_a_bare_quote_in_a_list_is_text_and_code_is_not_run():
    assert found("a.txt", "Joe's is fine####[['Joe's', 'A', 'positive']]")[0][0] == "Joe's"
    with pytest.raises(InputError, match="line 1"):
        found("a.txt", "Tea####[open('ran', 'w')]")


def test_opinions_on_a_whole_review_are_implicit_ones_on_its_text():
    sentences = "<sentence><text>Yum!</text></sentence><sentence><text>Slow.</text></sentence>"
    opinion = '<Opinions><Opinion category="FOOD" polarity="positive"/></Opinions>'
    path = write(
        "a.xml", f"<Reviews><Review><sentences>{sentences}</sentences>{opinion}</Review></Reviews>"
    )
    assert absakit.read(path).left_out == {"implicit": 1}
    assert [o.text for o in absakit.read(path, IMPLICIT).opinions] == ["Yum! Slow."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps({"text": TEXT, "labels": [{"odd": 1}]}), "'labels' holds"),
        ("__label__pos Great tea\n__label__neg Cold tea\n", "looks labelled"),
        ("tea[+2]##Great tea\npie[-1]##Cold pie\n", "looks labelled"),
        (f"{TEXT}####[([9], [1], 'NEG')]", "words 9 to 9"),
    ],
)
def test_labels_that_cannot_be_read_are_refused_by_name(content, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        found("a.txt", content)


def test_a_kind_of_label_that_a_file_lacks_is_missing_and_not_none():
    write("a.txt", "Cold tea####[([1], [0], 'NEG'), ([-1], [0], 'NEG')]\nHello####[]\n")
    write("b.csv", "text,aspect,label,partial\nHot pie,pie,pos,\nBad pie and tea,pie,neg,TRUE\n")
    passages = absakit.read(["a.txt", "b.csv"], IMPLICIT).passages
    assert [(p.phrases, p.implicit, p.partial) for p in passages] == [
        (True, True, False),
        (True, True, False),
        (False, False, False),
        (False, False, True),
    ]


COUNTED = {
    "aste/*/*": r"'(POS|NEG|NEU)'\)",
    "dmaste/*/*": r"'(POS|NEG|NEU)'\)",
    "asqp/*/*": r"'(positive|negative|neutral)', ",
    "mams/*": r"<aspectTerm ",
    "tsa-md/*": r'"sentiment":',
    "xabsa/*": r"(?m)^\S+\t(T-\w+)\t.*\n(\S+\t\1\t.*\n)*",
    "formats/m-absa-zh/*": r"'(positive|negative|neutral)'\]",
    "formats/memd-books/*": r'"sentiment":',
    "formats/*.jsonl": r'"polarity":',
    "formats/*.atepc": r"B-ASP [A-Z]",
    "formats/*.tsv": r"\t-?\d+,",
    "formats/*.txt": r"=(T-\w+)( \S+=\1)*",
    "formats/*.xml": r"<Opinion ",
}


@pytest.mark.parametrize("pattern", COUNTED)
def test_every_public_file_has_the_count_that_a_search_of_it_gives(semeval, pattern):
    paths = list(semeval.glob(pattern))
    assert paths
    for path in paths:
        data = absakit.read(path, IMPLICIT, labelled=True)
        assert data.left_out.keys() <= {"conflict", "ambiguous aspect"}
        assert len(data.opinions) + data.left_out.total() == len(
            re.findall(COUNTED[pattern], path.read_text("utf-8"))
        )


@pytest.mark.parametrize("name", ["aste-14lap", "aste-16res", "asqp-rest16", "mams", "dmaste"])
def test_named_sets_are_found_by_checksum(semeval, monkeypatch, name):
    monkeypatch.setenv("ABSA_DATA", str(semeval))
    train, test, *_ = registry.find("dataset", name).load()()
    assert all("train" in path.name for path in train)
    assert [path.parent for path in test] == [path.parent for path in train]
