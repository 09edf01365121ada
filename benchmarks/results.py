"""Makes the tables of docs/results.md. Run it again, and it goes on where it stopped.

results.py [TABLE…] [--out FOLDER] [--seeds N] [--only WORD] [--finished]
"""

import argparse
import json
import subprocess
import sys
from functools import reduce
from pathlib import Path
from statistics import mean, stdev

POLARITY = {
    "network": "network.accuracy",
    "hybrid": "test.accuracy",
    "hybrid's macro-F1": "test.macro_f1",
    "calibration error": "test.calibration_error",
}
ONTOLOGY = {"decided": "ontology.coverage", "accuracy": "ontology.accuracy"}
EXTRACTION = {
    name: f"extraction.{name}"
    for name in ("f1", "f1_with_polarity", "triplet_f1", "quad_f1", "category_f1")
} | {"given aspects": "test.accuracy"}
YEARS = ["semeval2016", "semeval2015"]
TASKS = ["semeval2016 --implicit", "aste-14lap", "aste-16res", "asqp-rest16 --implicit"]
LEARNED = "--ontology learn --preset fast --set training.updates=1"

TABLES = {
    "haabsa": (
        POLARITY,
        [f"--data {d}{encoder}" for encoder in ("", " --encoder general") for d in YEARS],
    ),
    "best": (POLARITY, ["--data semeval2016 --preset best"]),
    "extraction": (
        EXTRACTION,
        ["--data semeval2016 --preset fast --extract"]
        + [f"--data {d} --preset best --extract" for d in TASKS],
    ),
    "ontologies": (
        ONTOLOGY,
        [
            f"--data semeval2016 {LEARNED}",
            f"--data semeval2016 {LEARNED} --set ontology.general_words=false",
            f"--data semeval2014-laptops {LEARNED}",
        ],
    ),
}
"""Each table's columns, as paths into a run's metrics, and its rows, as flags of `absa run`."""


def metrics(flags, seed, arguments):
    """A process for each run, so that none inherits another's threads or memory."""
    folder = arguments.out / "_".join([*(word.lstrip("-") for word in flags.split()), str(seed)])
    if arguments.finished and not (folder / "metrics.json").exists():
        return None
    line = [sys.executable, "-m", "absakit_cli", "run", *flags.split(), "--seed", str(seed)]
    return json.loads(subprocess.check_output([*line, "--out", folder, "--resume", "--json"]))


def cell(runs, path):
    found = (reduce(dict.get, path.split("."), run) for run in runs)
    if not (values := [100 * value for value in found if value is not None]):
        return ""
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; by default all")
    parser.add_argument("--out", type=Path, default=Path("runs/results"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", default="", help="just the rows whose flags hold this")
    parser.add_argument("--finished", action="store_true", help="show what is done; train nothing")
    arguments = parser.parse_args()
    for name in arguments.tables or TABLES:
        columns, rows = TABLES[name]
        print(f"\n{name}\n")
        row("`absa run`", "seeds", *columns)
        row(*["---"] * (2 + len(columns)))
        for flags in (flags for flags in rows if arguments.only in flags):
            found = (metrics(flags, seed, arguments) for seed in range(arguments.seeds))
            if runs := list(filter(None, found)):
                row(f"`{flags}`", len(runs), *(cell(runs, path) for path in columns.values()))


if __name__ == "__main__":
    main()
