import json

import pytest
from support import (
    QUICK,
    SAMPLE,
    write,
)

import absakit


def test_the_papers_system_runs_and_reports(lcr_run):
    metrics = json.loads((lcr_run / "metrics.json").read_text())
    assert metrics["test"]["accuracy"] > metrics["majority"]["accuracy"]
    assert metrics["ontology"]["coverage"] > 0.4
    easiest, *_, hardest = (stage["labels"] for stage in metrics["stages"])
    assert easiest["positive"] > 3 * hardest["positive"]
    assert metrics["network"]["last_accuracy"] < metrics["network"]["accuracy"]
    files = {"config.toml", "versions.json", "metrics.json", "predictions.jsonl", "curve.png"}
    assert {path.name for path in lcr_run.iterdir()} - {"report.html"} == files | {"model"}
    stdout, stderr = ((lcr_run.parent / name).read_text() for name in ("stdout", "stderr"))
    assert all(word in stdout for word in ("majority", "hybrid", "implicit", "also occur"))
    assert "model-labelled" in stderr
    assert "oneDNN" not in stderr


def test_a_run_never_overwrites_another():
    first, second = absakit.run(QUICK), absakit.run(QUICK)
    assert first.folder != second.folder
    with pytest.raises(absakit.InputError, match="not empty"):
        absakit.run(QUICK, out=first.folder, seed=1)
    with pytest.raises(absakit.InputError, match="other settings"):
        absakit.run(QUICK, out=first.folder, seed=1, resume=True)
    assert first.load().predict(["Great soup"], ["soup"])


def test_test_labels_decide_nothing():
    flipped = (SAMPLE / "test.csv").read_text().replace(",positive", ",neutral")
    runs = [
        absakit.run(QUICK, train=SAMPLE / "train.csv", test=test)
        for test in (SAMPLE / "test.csv", write("flipped.csv", flipped))
    ]
    assert len({(run.folder / "model/checksums.json").read_text() for run in runs}) == 1


def test_neutral_odds_are_applied_and_saved():
    models = [
        absakit.run(QUICK | {"training.neutral_odds": x}, ontology="none").load() for x in (1, 2)
    ]
    plain, raised = (model.predict(["Fine tea"], ["tea"])[0].probabilities for model in models)
    odds = [p["neutral"] / p["positive"] for p in (plain, raised)]
    assert odds[1] == pytest.approx(2 * odds[0], rel=1e-3)


def test_two_labels_still_give_probabilities_by_name():
    lines = (SAMPLE / "train.csv").read_text().splitlines(keepends=True)
    train = write("two.csv", "".join(line for line in lines if ",positive" not in line))
    model = absakit.run(QUICK, train=train, ontology="none").load()
    (said,) = model.predict(["The soup was cold and greasy."], ["soup"])
    assert said.polarity == "negative" == max(said.probabilities, key=said.probabilities.get)
    assert said.probabilities["positive"] < 0.2
