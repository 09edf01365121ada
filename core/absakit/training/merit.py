"""How good a network is on validation data, which decides when to stop and what to keep."""

from collections.abc import Sequence
from dataclasses import replace

from absakit.arrays import labels_of, losses, or_uniform
from absakit.data import Examples
from absakit.inference.evaluation import extraction
from absakit.inference.hybrid import ask, chunked
from absakit.metrics import accuracy
from absakit.opinions import LABELS, Opinion
from absakit.protocols import Classifier, Finder


def merit(network: Classifier, texts: Examples | None, opinions: Sequence[Opinion]) -> list[float]:
    """Its accuracy, and its loss to break a tie. Given `texts`, each F1 on them counts too."""
    answers, labels = or_uniform(ask(network, opinions)), labels_of(opinions)
    scores = [accuracy(answers, labels)]
    if texts and texts.passages and isinstance(network, Finder):
        found = [
            replace(opinion, polarity=LABELS[odds.argmax()])
            for part in chunked(list({passage.text: None for passage in texts.passages}))
            for own in network.find(part)
            for opinion, odds in own
        ]
        scores += [score for name, score in extraction(found, texts).items() if "f1" in name]
    return [sum(scores) / len(scores), -float(losses(answers, labels).mean())]
