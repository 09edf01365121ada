"""Asks a scorer for each opinion's difficulty, and runs the probe that it may want."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from absakit.arrays import Floats, or_uniform
from absakit.data import Examples, focus, rng_for
from absakit.inference.hybrid import ask, shown
from absakit.opinions import Opinion
from absakit.progress import task
from absakit.protocols import Epoch, Probe
from absakit.registry import Choice
from absakit.training.config import Config
from absakit.training.course import checked_difficulty
from absakit.training.starting import prepare


def score(config: Config, opinions: Sequence[Opinion]) -> Floats:
    scorer, probe = config.scorer, partial(_probe, config, opinions)
    with task(f"Scoring with {scorer.name}"):
        values = call(scorer, tuple(map(focus, opinions)), config.general.seed, probe)
    return checked_difficulty(values, len(opinions))


def call(scorer: Choice, opinions: Sequence[Opinion], seed: int, probe: Probe) -> Any:
    wanted = [probe] if scorer.options.probes else []
    return scorer.entry.load()(opinions, scorer.options, seed, *wanted)


def _probe(config: Config, opinions: Sequence[Opinion], epochs: int) -> Floats:
    network, rng, said = config.classifier.build(), rng_for(config.general.seed, "probe"), []
    prepare(network, Examples(opinions), config, "network")
    for number in range(epochs):
        epoch = Epoch(int(rng.integers(2**31)), config.classifier.options, number=number)
        network.train(shown(network, opinions), epoch)
        said.append(or_uniform(ask(network, opinions)))
    return np.array(said)
