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
from pathlib import Path
from time import perf_counter

import inputs

from absakit.storage import cache_folder

HERE = Path(__file__).resolve().parent
UNTRAINED = "--set training.updates=1 --set training.curve_size=0"
BERT, ROBERTA = "bert-base-uncased", "FacebookAI/roberta-base"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BASE, SMALL = 2 * 12 * 12 * 768**2, 2 * 6 * 12 * 384**2
"""Operations for each token: a layer has twelve square matrices' worth of weights."""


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


def starting():
    # These need no skill to be timed.
    absa(f"run --data semeval2016 {UNTRAINED} --out default")
    absa(f"run --preset best {UNTRAINED} --train few.jsonl --out best")
    header("command", "first use, seconds", "then", "peak GB")
    lines = {"list": "list", "predict default": "predict default --text Fine-tea --aspect tea"}
    for model in ("general-fast", "general", "multilingual"):
        lines[f"predict {model}"] = f"predict {model} --text Fine-tea"
    for name, line in lines.items():
        first, *later = (absa(line) for _ in range(4))
        best = min(later, key=lambda result: result["seconds"])
        row(f"`{name}`", f"{first['seconds']:.1f}", f"{best['seconds']:.2f}", f"{best['gb']:.1f}")


def predicting(count, peers):
    limit = measure(sys.executable, HERE / "baselines.py", "throughput")
    rate = limit["flops"] / limit["seconds"]
    print(f"\nA large product in {limit['precision']}: {rate / 1e9:.0f} billion operations/s.")
    header("path", "aspects", "opinions/s", "against the baseline", "share of that rate", "peak GB")

    def show(name, kind, result, baseline, flops):
        seconds = result["seconds"]
        share = f"{flops / seconds / rate:.0%}" if flops else ""
        ratio = f"{baseline['seconds'] / seconds:.2f}×"
        row(name, kind, f"{count / seconds:,.0f}", ratio, share, f"{result['gb']:.1f}")

    for encoder, flops, models in [
        (MINILM, SMALL, ["general-fast"]),
        (ROBERTA, BASE, ["general"]),
        (BERT, BASE, ["default", "best"]),
    ]:
        peer = measure(peers, HERE / "peers.py", "onnx", encoder, "test.jsonl")
        print(f"{encoder}: ONNX Runtime fused {peer['fused']}", file=sys.stderr)
        once = flops * (peer["raw"]["tokens"] - peer["given"]["tokens"])
        for kind in ["given", "raw"][: 1 if encoder == BERT else 2]:
            own, name = peer[kind], f"ONNX Runtime, {encoder.rpartition('/')[2]}"
            show(name, kind, peer | own, own, flops * own["tokens"])
            feature = (
                ("prediction", "test.jsonl") if kind == "given" else ("extraction", "test.txt")
            )
            for model in models:
                large = 2 * (1024 / 768) ** 2 if model == "best" else 1
                show(f"`{model}`", kind, api(*feature, model), own, once * large)


def training(count, peers):
    header("training", "a second", "the baseline", "against it")

    def show(name, n, *both):
        ours, theirs = (n / result["seconds"] for result in both)
        row(name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}×")

    ours = api("training", "epoch.jsonl")
    baseline = measure(sys.executable, HERE / "baselines.py", "training", "epoch.lengths")
    show("`lcr-rot-hop++`, opinions", count, ours, baseline)
    for encoder, rank in [(MINILM, 0), (ROBERTA, 32)]:
        ours = api("joint", "epoch.jsonl", encoder, rank)
        peer = measure(peers, HERE / "peers.py", "training", encoder, rank, "batches.json")
        show(
            f"`joint`, {encoder.rpartition('/')[2]}, rank {rank}, texts", ours["texts"], ours, peer
        )


def each_feature(sizes):
    predict, fast = "predict {run} {file} -o out.csv", "general-fast"
    features = [
        ("reading", None, "data {file}", ["long.jsonl"]),
        ("ontology", None, "ontology evaluate {file}", ["long.jsonl"]),
        ("prediction", "default", predict, ["short.jsonl"]),
        ("extraction", fast, predict, ["short.txt", "long.txt"]),
        ("extraction", "multilingual", predict, ["languages.txt"]),
        ("suggesting", fast, "suggest {run} {file} -n 50 -o out.xlsx", ["short.txt"]),
        ("analysis", fast, "analyse {file} --model {run} --out of-{file}", ["long.txt"]),
    ]
    header(
        "seconds (peak GB)",
        "texts",
        *(f"{way}, {n:,}" for way in ("API", "command") for n in sizes),
    )

    def show(feature, run, line, kind, paths):
        results = [api(feature, path, *filter(None, [run])) for path in paths]
        results += [absa(line.format(run=run, file=path)) for path in paths]
        cells = [f"{result['seconds']:.2f} ({result['gb']:.1f})" for result in results]
        row(", ".join(filter(None, [feature, run])), kind, *cells)

    absa(f"analyse short-{sizes[0]}.txt --model {fast} --out warm")
    for *feature, kinds in features:
        for kind, suffix in (name.split(".") for name in kinds):
            show(*feature, kind, [f"{kind}-{size}.{suffix}" for size in sizes])
    header("seconds (peak GB)", "labels", "API", "command")
    show("further", fast, "run --from {run} --train {file} --out of-{file}", 100, ["few.jsonl"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", default=sys.executable, help="a Python that runs peers.py")
    parser.add_argument("--largest", type=int, default=1000, help="texts in the largest input")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sizes = [10, arguments.largest]
    with tempfile.TemporaryDirectory() as scratch:
        counts = inputs.write_all(Path(scratch), sizes)
        # Downloads are not timed, so those in the user's cache are used where they are.
        os.environ["ABSA_DATA"] = str(
            Path(os.environ.get("ABSA_DATA") or cache_folder("downloads")).resolve()
        )
        os.environ["ABSA_CACHE"] = str(Path(scratch) / "cache")
        os.chdir(scratch)
        starting()
        predicting(counts["test"], arguments.peers)
        training(counts["epoch"], arguments.peers)
        each_feature(sizes)


if __name__ == "__main__":
    main()
