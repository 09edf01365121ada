"""Scorers that ask a trained network."""

from collections.abc import Sequence

import numpy as np

import absakit
from absakit import LABELS, Opinion
from absakit.arrays import Floats, labels_of, losses
from absakit.protocols import Probe
from absakit_scorers import DynamicsOptions, TransferOptions


def dynamics(
    opinions: Sequence[Opinion], options: DynamicsOptions, seed: int, probe: Probe
) -> Floats:
    """Low confidence (Swayamdipta et al., 2020) or a low margin (Pleiss et al., 2020) is hard.

    Each is a mean over a probe run's epochs. The margin is the label's logit less the best other.
    """
    said = probe(options.epochs)
    own = np.eye(len(LABELS), dtype=bool)[labels_of(opinions)]
    measured = said[:, own]
    if options.measure == "margin":
        measured = np.log(measured + 1e-12) - np.log(np.where(own, 0, said).max(-1) + 1e-12)
    return np.asarray(-measured.mean(0))


def transfer(opinions: Sequence[Opinion], options: TransferOptions, seed: int) -> Floats:
    """Weinshall et al. (2018): the loss of a network that was trained on other data."""
    said = np.full((len(opinions), len(LABELS)), 1 / len(LABELS))  # where it declines to judge
    for prediction in absakit.load(options.model).judge(opinions):
        said[prediction.index] = [prediction.probabilities[label] for label in LABELS]
    return losses(said, labels_of(opinions))
