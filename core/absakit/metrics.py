"""How good the answers are. Every fraction is in [0, 1]."""

from collections.abc import Set
from typing import Any

import numpy as np

from absakit.arrays import Indices, Probabilities, answered
from absakit.opinions import LABELS


def accuracy(probabilities: Probabilities, labels: Indices) -> float:
    return float((probabilities.argmax(1) == labels).mean())


def interval(share: float, n: int, z: float = 1.96) -> list[float] | None:
    """Wilson's 95% interval for a share of `n` independent cases."""
    if not n:
        return None
    middle, reach = (
        share + z**2 / (2 * n),
        z * (share * (1 - share) / n + (z / (2 * n)) ** 2) ** 0.5,
    )
    return [float(np.clip(end / (1 + z**2 / n), 0, 1)) for end in (middle - reach, middle + reach)]


def scores(predicted: Indices, labels: Indices) -> dict[str, Any]:
    """Macro-F1 averages over the labels that occur, as the truth or as an answer."""
    confusion = np.zeros((len(LABELS), len(LABELS)), int)
    np.add.at(confusion, (labels, predicted), 1)
    hits, said, true = confusion.diagonal(), confusion.sum(0), confusion.sum(1)
    classes = {
        label: _f1(hits[j], said[j], true[j]) | {"support": int(true[j])}
        for j, label in enumerate(LABELS)
    }
    present = [classes[label]["f1"] for j, label in enumerate(LABELS) if said[j] + true[j]]
    return {
        "n": len(labels),
        "accuracy": float(hits.sum() / len(labels)) if present else None,
        "accuracy_interval": interval(hits.sum() / max(len(labels), 1), len(labels)),
        "macro_f1": float(np.mean(present)) if present else None,
        "classes": classes,
        "confusion": confusion.tolist(),
    }


def abstaining_scores(probabilities: Probabilities, labels: Indices) -> dict[str, Any]:
    """Coverage, and the scores on the opinions that were decided."""
    decided = answered(probabilities)
    result = scores(probabilities[decided].argmax(1), labels[decided])
    return result | {"n": len(labels), "coverage": float(decided.sum() / max(len(labels), 1))}


def overlap(found: Set[Any], true: Set[Any]) -> dict[str, float]:
    """Precision, recall and F1 of one set against another."""
    return _f1(len(found & true), len(found), len(true))


def _f1(hits: int, said: int, true: int) -> dict[str, float]:
    return {
        "precision": float(hits / max(said, 1)),
        "recall": float(hits / max(true, 1)),
        "f1": float(2 * hits / max(said + true, 1)),
    }


def calibration_error(probabilities: Probabilities, labels: Indices, bins: int = 10) -> float:
    """Expected calibration error of the top label, over equal-width bins."""
    confidence = probabilities.max(1)
    gap = (probabilities.argmax(1) == labels) - confidence
    in_bin = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(in_bin, gap)).sum() / max(len(labels), 1))
