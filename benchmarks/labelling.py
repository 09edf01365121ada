"""How much a few labelled laptop sentences add to a ready model. Run it again, and it goes on.

labelling.py [SIZE…] [--model NAME] [--ways from,suggest,cold,added] [--seeds N] [--out FOLDER]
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


def folder_of(size, way, seed, arguments):
    return arguments.out / f"{arguments.model}-{way}-{size}-{seed}"


def added(train, size, seed, arguments):
    """The cold run's file, and 50 aspects of other sentences that its model suggests."""
    metrics(size, "cold", seed, arguments)
    cold, pool = folder_of(size, "cold", seed, arguments), arguments.out / "pool.jsonl"
    used = {passage.text for passage in absakit.read(cold.with_suffix(".jsonl")).passages}
    true = {(o.text, o.start): o for o in absakit.read(train).opinions if o.text not in used}
    data.write([data.fields(o) | {"polarity": None} for o in true.values()], pool)
    rows = absakit.suggest(absakit.load(cold), pool, 50)
    rows = [x | {"polarity": true[x["text"], x["start"]].polarity} for x in rows]
    data.write(rows, path := arguments.out / f"added-{size}-{seed}.jsonl")
    return [cold.with_suffix(".jsonl"), path]


def metrics(size, way, seed, arguments):
    """The file's own labels stand in for a person's corrections."""
    (train,), (test,) = registry.find("dataset", "semeval2014-laptops").load()()
    folder = folder_of(size, way, seed, arguments)
    files = [train if size == "all" else folder.with_suffix(".jsonl")]
    if way == "added":
        files = added(train, size, seed, arguments)
    elif not files[0].exists():
        whole, rows = absakit.read(train, labelled=True), defaultdict(list)
        for opinion in whole.opinions:
            rows[opinion.text].append(data.fields(opinion))
        texts = chosen(
            list({p.text: None for p in whole.passages}), int(size), way, seed, arguments
        )
        data.write(
            [x for text in texts for x in rows[text] or [{"text": text, "aspect": ""}]], files[0]
        )
    cold = way in ("cold", "added")
    line = ["run", *(["--preset", "fast", "--extract"] if cold else ["--from", arguments.model])]
    line += [*(word for file in files for word in ("--train", file)), "--test", test]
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
        for way in (x for x in arguments.ways.split(",") if size != "all" or x in ("from", "cold")):
            runs = [metrics(size, way, seed, arguments) for seed in range(arguments.seeds)]
            row(size, way, cell(runs, "extraction.f1_with_polarity"), cell(runs, "test.accuracy"))


if __name__ == "__main__":
    main()
