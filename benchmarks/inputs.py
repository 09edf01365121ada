"""The benchmark's input files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import absakit
from absakit import data, registry

LANGUAGES = Path(__file__).parents[1] / "plugins/encoders/absakit_encoders/samples.txt"


def named(name, part):
    return absakit.read(registry.find("dataset", name).load()()[part]).opinions


def write_all(folder, sizes):
    """Writes `test`, `epoch`, `few`, `short-N` and `long-N`, as .jsonl and as raw texts in .txt."""
    train = named("semeval2016", 0)
    test = [o for name in ("semeval2016", "semeval2014-laptops", "mams") for o in named(name, 1)]
    sets = {"test": test, "epoch": train[:1504], "few": train[:100]}
    rng = np.random.default_rng(0)
    sentences = list({o.text: o for o in train + named("semeval2014-laptops", 0)}.values())
    foreign = LANGUAGES.read_text("utf-8").partition("\n\n")[2].replace("[", "").replace("]", "")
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
        mixed = [f"{n} {text}\n" for n, text in enumerate(rng.choice(foreign.splitlines(), size))]
        (folder / f"languages-{size}.txt").write_text("".join(mixed), "utf-8")
    for name, opinions in sets.items():
        data.write(map(data.fields, opinions), folder / f"{name}.jsonl")
        texts = dict.fromkeys(opinion.text for opinion in opinions)
        (folder / f"{name}.txt").write_text("".join(text + "\n" for text in texts), "utf-8")
    return {name: len(opinions) for name, opinions in sets.items()}


def _within(before, opinion, after):
    start, end = opinion.start + len(before), opinion.end + len(before)
    return replace(opinion, text=before + opinion.text + after, start=start, end=end)
