"""How much a few labelled laptop sentences add to a ready model. Run it again, and it goes on.

labelling.py [SIZE…] [--model NAME] [--ways from,suggest,cold] [--seeds N] [--out FOLDER]
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from results import cell, row

import absakit
from absakit import data, registry


def chosen(texts, size, way, seed, arguments):
    pool = [texts[n] for n in data.rng_for(seed, "pool").permutation(len(texts))]
    if way != "suggest":
        return pool[:size]
    data.write([{"text": text} for text in pool], path := arguments.out / f"pool-{seed}.jsonl")
    return list(
        {x["text"]: None for x in absakit.suggest(absakit.load(arguments.model), path, size)}
    )


def metrics(size, way, seed, arguments):
    """The file's own labels stand in for a person's corrections."""
    (train,), (test,) = registry.find("dataset", "semeval2014-laptops").load()()
    folder = arguments.out / f"{arguments.model}-{way}-{size}-{seed}"
    if size != "all" and not (path := folder.with_suffix(".jsonl")).exists():
        whole, rows = absakit.read(train, labelled=True), defaultdict(list)
        for opinion in whole.opinions:
            rows[opinion.text].append(data.fields(opinion))
        texts = chosen(
            list({p.text: None for p in whole.passages}), int(size), way, seed, arguments
        )
        data.write(
            [x for text in texts for x in rows[text] or [{"text": text, "aspect": ""}]], path
        )
    start = ["--preset", "fast", "--extract"] if way == "cold" else ["--from", arguments.model]
    line = ["run", *start, "--train", train if size == "all" else path, "--test", test]
    line += ["--seed", str(seed), "--out", folder, "--resume", "--json"]
    return json.loads(subprocess.check_output([sys.executable, "-m", "absakit_cli", *line]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="*", default=["25", "100", "400", "all"])
    parser.add_argument("--model", default="general-fast")
    parser.add_argument("--ways", default="from,suggest,cold")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("runs/labelling"))
    arguments = parser.parse_args()
    for size in arguments.sizes:
        for way in (way for way in arguments.ways.split(",") if (size, way) != ("all", "suggest")):
            runs = [metrics(size, way, seed, arguments) for seed in range(arguments.seeds)]
            row(size, way, cell(runs, "extraction.f1_with_polarity"), cell(runs, "test.accuracy"))


if __name__ == "__main__":
    main()
