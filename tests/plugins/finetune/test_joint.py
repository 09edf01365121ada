"""The joint network, small, on sentences whose every label follows from their words."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from support import SAMPLE, TINY, absa, absa_json, json_lines, write

import absakit

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("joint")]

THINGS = {
    "pizza": "FOOD",
    "green tea": "DRINKS",
    "waiter": "SERVICE",
    "soup": "FOOD",
    "wine": "DRINKS",
}
WORDS = {"great": "positive", "very good": "positive", "awful": "negative", "too cold": "negative"}
FILLER = ["We came on a Monday.", "My sister drove us there.", "It was raining that day."]


def opinion(thing, word):
    return {"aspect": thing, "phrase": word, "category": THINGS[thing], "polarity": WORDS[word]}


def quads():
    for (a, b), (x, y) in product(product(THINGS, repeat=2), product(WORDS, repeat=2)):
        if a != b and x != y:
            yield f"The {a} was {x} but the {b} was {y}.", [opinion(a, x), opinion(b, y)]
    for thing, x, y in product(THINGS, WORDS, WORDS):
        both = [opinion(thing, x), opinion(thing, y)]
        yield (
            (f"The {thing} was {x} and {y}.", both)
            if x != y
            else (f"The {thing} was {x}.", both[:1])
        )
    for n in range(12):
        dear = {"phrase": "overpriced", "category": "PRICE", "polarity": "negative"}
        yield from [
            (f"Simply overpriced at {n}.", [dear]),
            *((f"{text[:-1]} at {n}.", []) for text in FILLER),
        ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, environment):
    """One model from two files: the second has no phrases, categories or implicit aspects."""
    root, texts = tmp_path_factory.mktemp("joint"), list(quads())
    lines = [
        json.dumps({"text": texts[n][0], "opinions": texts[n][1]})
        for n in np.random.default_rng(0).permutation(len(texts))
    ]
    rows = [
        f"Our dessert {n} was {word}.,dessert,{WORDS[word]}" for n in range(12) for word in WORDS
    ]
    files = (
        write(root / "a.jsonl", "\n".join(lines)),
        write(root / "b.csv", "\n".join(["text,aspect,polarity", *rows])),
    )
    settings = {"classifier.learning_rate": 1e-3, "training.max_epochs": 10}
    return absakit.run(
        settings,
        preset="fast",
        extract=True,
        implicit=True,
        encoder=TINY,
        train=files,
        out=root / "run",
    ).folder


@pytest.fixture(scope="module")
def model(folder):
    return absakit.load(folder)


def found(model, text):
    return [(p.aspect, p.phrase, p.category, p.polarity) for p in model.predict([text])]


def test_it_is_the_whole_model_and_reports_each_score(folder):
    assert {path.name for path in (folder / "model").iterdir() if path.is_dir()} == {"network"}
    scores = json.loads((folder / "metrics.json").read_text())["extraction"]
    assert min(scores[f"{kind}f1"] for kind in ("", "triplet_", "quad_", "category_")) > 0.75


def test_it_gives_aspect_phrase_category_and_polarity(folder):
    text = "The waiter was awful but the green tea was very good."
    rows = json_lines(absa("predict", folder, "--text", Path(text)).stdout)
    assert [[row[key] for key in ("aspect", "phrase", "category", "polarity")] for row in rows] == [
        ["waiter", "awful", "SERVICE", "negative"],
        ["green tea", "very good", "DRINKS", "positive"],
    ]
    assert all(text[row["phrase_start"] : row["phrase_end"]] == row["phrase"] for row in rows)


def test_an_aspect_can_have_two_opinions_or_be_implicit(model):
    two = found(model, "The soup was great and too cold.")
    assert two == [("soup", "great", "FOOD", "positive"), ("soup", "too cold", "FOOD", "negative")]
    assert found(model, "Simply overpriced.") == [(None, "overpriced", "PRICE", "negative")]
    assert found(model, FILLER[0]) == []


def test_a_file_without_phrases_does_not_teach_that_there_are_none(model):
    ((aspect, phrase, _, polarity),) = found(model, "Our dessert was awful.")
    assert (aspect, phrase, polarity) == ("dessert", "awful", "negative")


def test_no_opinion_is_lost_or_doubled_at_a_seam(model):
    text = " ".join([f"The pizza was great. {FILLER[0]} {FILLER[1]}"] * 60)
    starts = [p.start for p in model.predict([text]) if p.aspect == "pizza"]
    assert sorted(set(starts)) == [n for n in range(len(text)) if text.startswith("pizza", n)]
    assert len({(p.start, p.phrase_start, p.category) for p in model.predict([text])}) == len(
        model.predict([text])
    )
    assert [p.start for p in model.predict([text], ["pizza"])] == sorted(set(starts))


def test_spans_hold_no_emoji_and_no_run_together_punctuation(model):
    assert "pizza" in [aspect for aspect, *_ in found(model, "The pizza👍 was great.")]
    assert all("," not in aspect for aspect, *_ in found(model, "The pizza,wine was great."))


def test_it_judges_given_aspects_explains_them_and_gives_each_text_its_own_result(model, folder):
    texts = [text for text, _ in list(quads())[::9]]
    together = model.predict(texts)
    for index in range(0, len(texts), 7):
        alone = [p.probabilities for p in model.predict([texts[index]])]
        assert [
            pytest.approx(p.probabilities, abs=1e-4) for p in together if p.index == index
        ] == alone
    shown = absa_json("explain", folder, "--text 'Hello. The wine was awful.' --aspect wine")[0]
    assert shown["prediction"]["polarity"] == "negative"
    assert sum(highlight["weight"] for highlight in shown["network"]) > 0.1


def test_a_given_aspect_that_suggest_picks_is_marked_as_partly_labelled(folder):
    pool = write("pool.csv", "text,aspect\nThe pizza was great but the soup was awful.,soup\n")
    absa("suggest", folder, pool, "-n 1 -o a.csv")
    (row,) = absakit.read("a.csv").passages
    assert (row.partial, len(row.spans)) == (True, 1)


def test_low_rank_updates_are_small_and_predict_as_they_trained():
    settings = {"classifier.rank": 4, "training.max_epochs": 2, "classifier.learning_rate": 1e-3}
    files = {"train": SAMPLE / "train.csv", "validation": SAMPLE / "test.csv"}
    run = absakit.run(
        settings, preset="fast", extract=True, encoder=TINY, test=files["validation"], **files
    )
    network, sizes = run.metrics["network"], run.metrics["sizes"]
    assert network["accuracy"] == pytest.approx(network["validation_accuracy"], abs=0.03)
    assert sizes["train"] == run.metrics["data"]["train"]["opinions"]
    weights = load_file(run.folder / "model/network/weights.safetensors")
    assert max(w.size for name, w in weights.items() if "layer_" in name) == 4 * 512
