"""The benchmark's input files, made from SemEval-2016."""

from dataclasses import replace

import numpy as np

import absakit
from absakit import data, registry


def write_all(folder, sizes):
    """Writes `test`, `epoch`, `few`, and `short-N` and `long-N`, as .jsonl and .txt."""
    train, test = (
        absakit.read(p).opinions for p in registry.find("dataset", "semeval2016").load()()
    )
    sets = {"test": test, "epoch": train[:1504], "few": train[:100]}
    rng = np.random.default_rng(0)
    sentences = list({opinion.text: opinion for opinion in train + test}.values())
    for size in sizes:
        short, long = [], []
        for number in range(size):
            # Each text is made distinct by a number, so that nothing is encoded once for two rows.
            opinion = sentences[rng.integers(len(sentences))]
            short.append(_within(f"{number} ", opinion, ""))
            others = [
                sentences[n].text.rstrip(".") + ". " for n in rng.integers(len(sentences), size=9)
            ]
            long.append(_within("".join(others[:5]), short[-1], " " + "".join(others[5:])))
        sets |= {f"short-{size}": short, f"long-{size}": long}
    for name, opinions in sets.items():
        data.write(map(data.fields, opinions), folder / f"{name}.jsonl")
        (folder / f"{name}.txt").write_text("".join(o.text + "\n" for o in opinions), "utf-8")
    return {name: len(opinions) for name, opinions in sets.items()}


def _within(before, opinion, after):
    start, end = opinion.start + len(before), opinion.end + len(before)
    return replace(opinion, text=before + opinion.text + after, start=start, end=end)
