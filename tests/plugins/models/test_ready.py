import json
import re
import runpy
import tomllib
from pathlib import Path

import openpyxl
import pytest
from support import ROOT, SAMPLE, absa, absa_json, json_lines, write

import absakit
from absakit import registry, storage
from absakit.inference import folder_of
from absakit.protocols import WEIGHTS

RECIPE = ROOT / "plugins/models/recipe"
NAMES = ["general", "general-fast", "multilingual"]


def slow(test):
    return pytest.mark.slow(pytest.mark.xdist_group("ready")(test))


@pytest.mark.parametrize("name", NAMES)
def test_a_ready_model_is_small_whole_and_pinned_and_has_a_card(name):
    folder = folder_of(name)
    assert sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) < 15_000_000
    assert storage.intact(folder / "model")
    assert json.loads((folder / "model/network/encoder.json").read_text())["revision"]
    assert (folder / "README.md").is_file()


def test_no_ready_model_trains_on_what_it_is_checked_on():
    marked = runpy.run_path(RECIPE / "marked.py")
    texts = {x.text.casefold() for path in RECIPE.glob("reviews/*/*") for x in marked["read"](path)}
    assert texts.isdisjoint(x.text.casefold() for x in marked["read"](RECIPE / "checks.txt"))
    known = tomllib.loads((RECIPE / "sources.toml").read_text())
    for name in NAMES:
        parts = tomllib.loads((RECIPE / f"configs/{name}.toml").read_text())["train"].values()
        sets = {part["set"] for part in parts if "set" in part}
        assert sets <= {"dmaste", "mams", "tsa-md"}
        assert not any(re.search("/(pet|toy)/", path) for x in sets for path in known[x]["files"])


def test_a_third_party_ships_a_model_and_a_folder_of_that_name_wins(plugin, words_run):
    plugin(
        "mine",
        "import absakit, pathlib as p\n@absakit.hookimpl\ndef absa_models():\n return "
        f"[absakit.Component('mine', '', absakit.Options, lambda: p.Path({str(words_run)!r}))]",
    )
    assert {entry.name for entry in registry.of_kind("model")} == {"mine", *NAMES}
    assert json_lines(absa("predict mine --text 'Great pizza' --aspect pizza").stdout)[0][
        "polarity"
    ]
    Path("general").symlink_to(words_run)
    assert absakit.load("general").extractor is None
    assert "general-fast" in absa("predict generel --text a", status=2).stderr


@slow
def test_it_works_with_no_labels_and_then_offline(monkeypatch):
    line = "predict general-fast --text 'The tent is great, but its poles are flimsy.'"
    rows = json_lines(absa(line).stdout)
    assert [(row["aspect"], row["phrase"], row["polarity"]) for row in rows] == [
        ("tent", "great", "positive"),
        ("poles", "flimsy", "negative"),
    ]
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert json_lines(absa(line).stdout) == rows
    assert absa_json("evaluate general-fast", SAMPLE / "test.csv")["test"]["accuracy"] > 0.8


@slow
def test_a_suggested_workbook_trains_once_its_rows_are_checked():
    texts = {opinion.text: None for opinion in absakit.read(SAMPLE / "train.csv").opinions}
    absa("suggest general-fast", write("pool.txt", "\n".join(texts)), "-n 30 -o next.xlsx")
    assert "is checked" in absa("run --from general-fast --train next.xlsx", status=2).stderr
    book = openpyxl.load_workbook("next.xlsx")
    header, *rows = book.active.rows
    column = {cell.value: place for place, cell in enumerate(header)}
    lists = {rule.formula1 for rule in book.active.data_validations.dataValidation}
    assert lists == {'"positive,negative,neutral"', '"yes,no"'}
    assert len({row[0].value for row in rows}) == 30
    for row in rows[3:]:
        row[column["checked"]].value = "yes"
        row[column["category"]].value = row[column["polarity"]].value and "MINE"
    book.save("next.xlsx")
    assert absakit.read("next.xlsx").left_out["not checked"] == 3
    run = absakit.run(start_from="general-fast", train="next.xlsx", test=SAMPLE / "test.csv")
    before = absakit.load("general-fast").evaluate(absakit.read(SAMPLE / "test.csv").opinions)
    assert run.metrics["test"]["accuracy"] >= before["test"]["accuracy"] - 0.03
    (said,) = run.load().predict(["The soup was awful."])
    assert (said.aspect, said.phrase, said.category) == ("soup", "awful", "MINE")


@slow
def test_the_papers_network_reads_a_ready_models_vectors_and_keeps_its_own_copy():
    settings = {"classifier.units": 16, "training.max_epochs": 4, "classifier.learning_rate": 0.01}
    run = absakit.run(settings, encoder="general-fast", ontology="none")
    assert run.metrics["network"]["accuracy"] > 0.8
    copy, weights = run.folder / "model/network", folder_of("general-fast") / "model/network"
    assert (copy / "updates.safetensors").read_bytes() == (weights / WEIGHTS).read_bytes()
