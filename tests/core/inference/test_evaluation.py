import json

from support import SAMPLE, absa, absa_json, json_lines

import absakit


def test_implicit_aspects_are_predicted_and_scored_apart(finetune_run):
    metrics = json.loads((finetune_run / "metrics.json").read_text())
    assert (metrics["test"]["n"], metrics["implicit"]["n"]) == (118, 1)
    done = absa("predict", finetune_run, "--text 'Too dear.' --category RESTAURANT#PRICES")
    (row,) = json_lines(done.stdout)
    assert row["start"] is None
    assert row["polarity"] in absakit.LABELS


def test_evaluate_shows_extraction(finetune_run):
    assert "Aspect extraction" in absa("evaluate", finetune_run, SAMPLE / "test.csv").stdout


def test_predictions_never_pass_for_true_labels(words_run):
    saved = words_run / "predictions.jsonl"
    assert "--column polarity=" in absa("evaluate", words_run, saved, status=2).stderr
    figures = absa_json("evaluate", words_run, saved, "--column polarity=gold")
    assert figures["test"] == json.loads((words_run / "metrics.json").read_text())["test"]


def test_each_extraction_score_counts_what_it_should():
    from dataclasses import replace

    from absakit import Opinion, Passage
    from absakit.data import Examples
    from absakit.inference.evaluation import extraction

    text = "Cold tea, and far too dear"
    tea = Opinion(text, 5, 8, "DRINKS", "negative", None, 0, 4)
    dear = Opinion(text, None, None, "PRICE", "negative", None, 14, 26)
    found = [replace(tea, category="FOOD"), replace(dear, phrase_start=18)]
    scores = extraction(found, Examples([tea, dear], [Passage(text, (tea.span,))]))
    assert list(scores.items())[2:] == [
        ("f1", 1),
        ("f1_with_polarity", 1),
        ("triplet_f1", 0.5),
        ("quad_f1", 0),
        ("category_f1", 0.5),
    ]
    missed = extraction(found, Examples([tea], [Passage(text, (tea.span,), unplaced=2)]))
    assert missed["triplet_f1"] == 0.5
