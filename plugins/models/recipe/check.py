"""Scores a model on checks.txt: kinds of language that models get wrong. Never train on it."""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import marked

import absakit
from absakit import Model

FOUND_TOO = ("absence", "emoji", "run together")
"""Kinds whose aspects must also be found, on their exact spans."""


def right(model: Model, review: marked.Review) -> bool:
    explicit, found = [o for o in review.opinions if o.span], model.predict([review.text])
    if [p.polarity for p in model.judge(explicit)] != [o.polarity for o in explicit]:
        return False
    if review.kind == "plain fact":
        return all(p.polarity == "neutral" for p in found)
    if review.kind in FOUND_TOO:
        wanted = {(o.start, o.end, o.polarity) for o in explicit}
        return wanted <= {(p.start, p.end, p.polarity) for p in found}
    implicit = Counter(o.polarity for o in review.opinions if not o.span)
    return implicit <= Counter(p.polarity for p in found if p.aspect is None)


def main() -> None:
    model, results = absakit.load(sys.argv[1]), defaultdict(list)
    for review in marked.read(Path(__file__).with_name("checks.txt")):
        results[review.kind].append(right(model, review))
    for kind, own in (*results.items(), ("all", [x for each in results.values() for x in each])):
        print(f"{kind}: {sum(own)} of {len(own)} ({sum(own) / len(own):.0%})")


if __name__ == "__main__":
    main()
