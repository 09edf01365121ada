"""Times the baselines and absakit side by side, and prints Markdown tables. Unix only.

Each measurement is a process of its own. A command's time is the whole process's; the API's
starts once the model is loaded. The cache starts empty.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter

import inputs

from absakit.storage import cache_folder

HERE = Path(__file__).resolve().parent
GOAL = "run --data semeval2016 --scorer swn-aux --curriculum one-pass --k 4"
UNTRAINED = "--set training.updates=1 --set training.curve_size=0"


def measure(*command):
    """The process's own JSON if it prints any, with its wall time and peak memory."""
    start = perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        out.seek(0), err.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{err.read()}")
        own = json.loads(out.read()) if str(command[1]).endswith(".py") else {}
    return {
        "seconds": seconds,
        "gb": usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20),
    } | own


def absa(line):
    return measure(sys.executable, "-m", "absakit_cli", *line.split())


def api(*arguments):
    return measure(sys.executable, HERE / "features.py", *arguments)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def whole_commands():
    header("command", "seconds", "peak GB")

    def show(name, result):
        row(name, f"{result['seconds']:.2f}", f"{result['gb']:.1f}")

    show("exporting BERT, once for each machine", api("export"))
    show("goal run, no cached vectors", absa(f"{GOAL} --out default"))
    show("goal run, cached vectors", absa(f"{GOAL} --out again"))
    # The extractor must find aspects for its time to mean anything. The classifiers need no skill.
    absa(f"run --preset fast --extract {UNTRAINED} --out fast")
    absa(f"run --preset best {UNTRAINED} --train few.jsonl --out best")
    show("`absa list`", absa("list"))
    for run in ("default", "fast", "best"):
        show(f"`absa predict --text`, {run}", absa(f"predict {run} --text Fine-tea --aspect tea"))


def side_by_side(counts, torch_python):
    baselines = HERE / "baselines.py"
    peak = measure(sys.executable, baselines, "throughput")
    limit = peak["flops"] / peak["seconds"]
    print(f"\nA large matrix product runs at {limit / 1e9:.0f} GFLOPS in {peak['precision']}.")
    header("task", "input", "opinions/s", "against baseline", "share of that", "peak GB")

    def show(task, name, result, baseline=None, flops=None):
        ratio = f"{baseline['seconds'] / result['seconds']:.1f}×" if baseline else ""
        share = f"{flops / result['seconds'] / limit:.0%}" if flops else ""
        row(
            task,
            name,
            f"{counts[name] / result['seconds']:,.0f}",
            ratio,
            share,
            f"{result['gb']:.1f}",
        )

    ours = api("training", "epoch.jsonl")
    baseline = measure(sys.executable, baselines, "training", "epoch.lengths")
    show("training baseline", "epoch", baseline, baseline, ours["flops"])
    show("training `lcr-rot-hop++`", "epoch", ours, baseline, ours["flops"])
    show("training `finetune`, fast", "epoch", api("training", "epoch.jsonl", "fast"))
    for name in ("test", "short-650"):
        file = f"{name}.jsonl"
        baseline, encoding = (
            measure(torch_python, baselines, "prediction", file),
            api("encoding", file, "default"),
        )
        show("prediction baseline", name, baseline, baseline)
        show("encoding alone", name, encoding, None, encoding["flops"])
        for run in ("default", "fast", "best"):
            flops = encoding["flops"] if run == "default" else None
            show(f"prediction, {run}", name, api("prediction", file, run), baseline, flops)


def each_feature(sizes, patience):
    predict = "predict {run} {file} -o out.csv"
    features = [
        ("reading", None, "data {file}"),
        ("ontology", None, "ontology evaluate {file}"),
        ("scoring", None, None),
        ("prediction", "default", predict),
        ("prediction", "fast", predict),
        ("extraction", "fast", predict),
    ]
    header("seconds (peak GB)", "texts", "through", *(f"{size:,}" for size in sizes))
    for (feature, run, line), length in product(features, ("short", "long")):
        paths = [f"{length}-{n}.{'txt' if feature == 'extraction' else 'jsonl'}" for n in sizes]
        ways = {"API": [partial(api, feature, path, *filter(None, [run])) for path in paths]}
        if line:
            ways["command"] = [partial(absa, line.format(run=run, file=path)) for path in paths]
        for way, (one, some, many) in ways.items():
            results = [one(), some()]
            expected = (results[1]["seconds"] - results[0]["seconds"]) * sizes[2] / sizes[1]
            results += [many()] if expected <= patience else []
            cells = [f"{result['seconds']:.3g} ({result['gb']:.1f})" for result in results]
            row(", ".join(filter(None, [feature, run])), length, way, *[*cells, ""][:3])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-python", default=sys.executable, help="a Python with PyTorch")
    parser.add_argument("--largest", type=int, default=20_000, help="opinions in the largest input")
    parser.add_argument(
        "--patience",
        type=float,
        default=300,
        help="skip the largest input where, at the rate on 650, it would take more seconds",
    )
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sizes = [1, 650, arguments.largest]
    with tempfile.TemporaryDirectory() as scratch:
        counts = inputs.write_all(Path(scratch), sizes)
        # Downloads are not timed, so those in the user's cache are used where they are.
        os.environ["ABSA_DATA"] = str(
            Path(os.environ.get("ABSA_DATA") or cache_folder("downloads")).resolve()
        )
        os.environ["NLTK_DATA"] = str(
            Path(os.environ.get("NLTK_DATA") or cache_folder("nltk_data")).resolve()
        )
        os.environ["ABSA_CACHE"] = str(Path(scratch) / "cache")
        os.chdir(scratch)
        whole_commands()
        side_by_side(counts, arguments.torch_python)
        each_feature(sizes, arguments.patience)


if __name__ == "__main__":
    main()
