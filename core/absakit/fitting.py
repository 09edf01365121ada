"""From labelled opinions to a model: split, score, train by stages, calibrate, route."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from absakit import splits
from absakit.arrays import Floats, labels_of, or_uniform
from absakit.config import Config
from absakit.context import focus
from absakit.course import Course, checked_difficulty
from absakit.metrics import accuracy
from absakit.model import Model, Tuning
from absakit.opinions import Opinion
from absakit.progress import task, timed
from absakit.protocols import Classifier
from absakit.splits import pick, rng_for
from absakit.training import StageLoop


@dataclass(frozen=True)
class Fit:
    model: Model
    report: dict[str, Any]
    """The stages, the curve, and the network's figures that need the training state."""


def divide(config: Config, opinions: Sequence[Opinion]) -> tuple[list[Opinion], list[Opinion]]:
    """The opinions that the curriculum orders, and the default protocol's validation set."""
    training, seed = config.training, config.general.seed
    pool: list[Opinion] = list(opinions)
    validation: list[Opinion] = []
    if config.general.protocol == "default":
        pool, validation = splits.split(pool, training.validation, rng_for(seed, "validation"))
    if training.fraction < 1:
        pool = splits.split(pool, training.fraction, rng_for(seed, "fraction"))[1]
    pool = splits.with_noise(pool, training.label_noise, rng_for(seed, "noise"))
    return [focus(opinion) for opinion in pool], [focus(opinion) for opinion in validation]


def division(config: Config) -> tuple[Any, ...]:
    """All that `divide` reads: configs that agree on this get the same opinions."""
    general, training = config.general, config.training
    shares = training.validation, training.fraction, training.label_noise
    return general.seed, general.protocol, *shares


def score(config: Config, opinions: Sequence[Opinion]) -> Floats:
    scorer = config.scorer
    with task(f"Scoring with {scorer.name}"):
        values = scorer.entry.load()(tuple(opinions), scorer.options, config.general.seed)
    return checked_difficulty(values, len(opinions))


def fit(
    config: Config,
    opinions: Sequence[Opinion],
    watched: Sequence[Opinion],
    seconds: dict[str, float],
    *,
    checkpoint: Path | None = None,
    difficulty: Floats | None = None,
    stages: int | None = None,
) -> Fit:
    """Trains a model. `watched`, the test set, is only measured: it decides nothing."""
    seed = config.general.seed
    pool, validation = divide(config, opinions)
    watched = [focus(opinion) for opinion in watched if opinion.span]
    ontology: Classifier | None = config.ontology.build() if config.ontology else None
    network: Classifier = config.classifier.build()

    @cache
    def scores() -> Floats:
        with timed(seconds, "scoring"):
            return score(config, pool) if difficulty is None else difficulty

    held_out = np.zeros(len(pool), bool)
    if config.general.protocol == "paper":
        rng = rng_for(seed, "validation")
        order = Course(pool, config.curriculum.options, rng, scores, scores).order()
        held_out = splits.share_of_each_bucket(order, config.training.validation, rng)
        validation = pick(pool, np.flatnonzero(held_out))
    train = pick(pool, np.flatnonzero(~held_out))
    if ontology:
        with timed(seconds, "ontology"):
            ontology.prepare(train, seed)
    with timed(seconds, "encoding"):
        network.prepare(train, seed)

    def measure(sample: Sequence[Opinion]) -> float | None:
        return accuracy(or_uniform(network.predict(sample)), labels_of(sample)) if sample else None

    samples = {
        name: pick(whole, rng_for(seed, name).permutation(len(whole))[: config.training.curve_size])
        for name, whole in [("in_sample", pool), ("test", watched)]
    }

    def observe() -> dict[str, float]:
        with timed(seconds, "curves"):
            return {name: measure(sample) or 0.0 for name, sample in samples.items() if sample}

    with timed(seconds, "training"):
        loop = StageLoop(
            config,
            network,
            pool,
            validation,
            held_out,
            lambda: scores().copy(),
            observe,
            checkpoint,
        )
        history = loop.run(stages)
    with timed(seconds, "evaluation"), task("Calibrating"):
        kept = len(history.curve) - 1 if history.best_epoch is None else history.best_epoch
        figures = {}
        if kept != len(history.curve) - 1:
            figures["last_accuracy"] = measure(watched)
            network.set_state(history.best)
        figures["in_sample_accuracy"] = measure([opinion for opinion in pool if opinion.span])
        figures["validation_accuracy"] = measure(validation)
        tuning = Tuning(neutral_odds=config.training.neutral_odds)
        model = Model(network, ontology, config.router.build(), tuning, bool(config.input.implicit))
        model = model.tuned(validation)
    report = {
        "network": figures,
        "stages": history.stages,
        "curve": history.curve,
        "kept_epoch": kept + 1,
        "updates": history.updates,
        "sizes": {"train": len(train), "validation": len(validation)},
    }
    return Fit(model, report)
