"""Scores a ready model on test data that none has trained on, and prints JSON.

figures.py MODEL DATA    DATA is a folder with `dmaste`, `xabsa` and `raw`, as docs/models.md says
"""

import csv
import json
import sys
from pathlib import Path
from typing import Any

import absakit
from absakit import Model, registry
from absakit.inference import evaluate_file


def scores(model: Model, files: Any) -> dict[str, float]:
    found = evaluate_file(model, files)
    return {"accuracy": found["test"]["accuracy"], **found["extraction"]}


def complaints(model: Model, path: Path) -> dict[str, float]:
    """The share of reviews with a negative opinion, by their stars."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [
            row for row in csv.DictReader(file, delimiter="\t") if row["verified_reviews"].strip()
        ]
    shares = {}
    for stars in ("12", "5"):
        texts = [row["verified_reviews"] for row in rows if row["rating"] in stars]
        negative = {p.index for p in model.predict(texts) if p.polarity == "negative"}
        shares[stars] = len(negative) / len(texts)
    return shares


def main() -> None:
    model, data = absakit.load(sys.argv[1]), Path(sys.argv[2])
    sets: dict[str, Any] = {x: data / f"xabsa/gold-{x}-test.txt" for x in ("es", "fr")}
    if model.experience.english_only:
        names = ("semeval2016", "semeval2014-laptops")
        sets = {name: registry.find("dataset", name).load()()[1] for name in names}
        sets["pet and toy"] = [data / f"dmaste/{name}/test.txt" for name in ("pet", "toy")]
        print(json.dumps({"alexa": complaints(model, data / "raw/amazon_alexa.tsv")}))
    for name, files in sets.items():
        print(json.dumps({name: scores(model, files)}))


if __name__ == "__main__":
    main()
