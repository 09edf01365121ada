"""From labelled opinions to a model: split, score, train by stages, calibrate, route."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from absakit.arrays import Floats, Probabilities, labels_of, losses, or_uniform
from absakit.data import Examples, rng_for, splits
from absakit.data.splits import pick
from absakit.inference import Model
from absakit.inference.experience import Experience
from absakit.inference.hybrid import Hybrid, Tuning, ask, shown
from absakit.inference.saving import experience_of
from absakit.metrics import accuracy, interval
from absakit.opinions import Opinion
from absakit.progress import notice, task, timed
from absakit.protocols import Classifier
from absakit.training.config import Config
from absakit.training.course import Course
from absakit.training.extraction import train_extractor
from absakit.training.loop import Loop
from absakit.training.merit import merit
from absakit.training.scoring import score
from absakit.training.starting import prepare
from absakit.training.syllabus import Syllabus

IN_SAMPLE = 300
"""Opinions to check a whole-text network on. All of them would cost it half an epoch."""


@dataclass(frozen=True)
class Fit:
    model: Model
    report: dict[str, Any]
    """The stages, the curve, and the network's figures that need the training state."""
    validation: Examples


def divide(config: Config, examples: Examples) -> tuple[Examples, Examples]:
    """What the curriculum orders, and the default protocol's validation set."""
    training, seed = config.training, config.general.seed
    pool, validation = examples, Examples([])
    if config.general.protocol == "default":
        pool, validation = (
            (pool, pool.validation)
            if pool.validation
            else pool.split(training.validation, rng_for(seed, "validation"))
        )
    if training.fraction < 1:
        pool = pool.split(training.fraction, rng_for(seed, "fraction"))[1]
    noisy = splits.with_noise(pool.opinions, training.label_noise, rng_for(seed, "noise"))
    return replace(pool, opinions=noisy), validation


def _warn_of_bare_texts(examples: Examples) -> None:
    judged, texts = {opinion.text for opinion in examples.opinions}, examples.passages
    bare = sum(not (text.spans or text.partial or text.text in judged) for text in texts)
    if bare > len(texts) * 0.6:
        notice(
            f"{bare} of {len(texts)} texts have no opinion, and extraction learns that they have "
            "none. Remove any that are just not labelled yet."
        )


def fit(
    config: Config,
    examples: Examples,
    watched: Sequence[Opinion],
    seconds: dict[str, float],
    *,
    checkpoint: Path | None = None,
    difficulty: Floats | None = None,
    stages: int | None = None,
) -> Fit:
    """Trains a model, for at most `stages`. `watched`, the test set, is only measured."""
    seed, paper = config.general.seed, config.general.protocol == "paper"
    divided = divide(config, examples)
    pool, validation = (part.opinions for part in divided)
    watched = [opinion for opinion in watched if opinion.span]
    ontology: Classifier | None = config.ontology.build() if config.ontology else None
    network: Any = config.classifier.build()
    extractor = config.extractor.build() if config.extractor else None
    alone = config.general.extract and not extractor

    @cache
    def scores() -> Floats:
        with timed(seconds, "scoring"):
            return score(config, pool) if difficulty is None else difficulty

    if config.general.extract:
        _warn_of_bare_texts(examples)
    held_out = np.zeros(len(pool), bool)
    if paper:
        rng = rng_for(seed, "validation")
        order = Course(pool, config.curriculum.options, rng, scores, scores).order()
        held_out = splits.share_of_each_bucket(order, config.training.validation, rng)
        validation = pick(pool, np.flatnonzero(held_out))
    train = pick(pool, np.flatnonzero(~held_out))
    if ontology:
        with timed(seconds, "ontology"):
            ontology.prepare(shown(ontology, train), seed)
    with timed(seconds, "encoding"):
        prepare(network, Examples(train, divided[0].passages), config, "network")

    def said(sample: Sequence[Opinion]) -> Probabilities:
        return or_uniform(ask(network, sample))

    samples = {
        name: pick(whole, rng_for(seed, name).permutation(len(whole))[: config.training.curve_size])
        for name, whole in [("in_sample", pool), ("test", watched)]
    }

    def observe() -> dict[str, float]:
        with timed(seconds, "curves"):
            return {
                name: merit(network, None, sample)[0] for name, sample in samples.items() if sample
            }

    syllabus = Syllabus(config, pool, validation, held_out, lambda: scores().copy())
    with timed(seconds, "training"):
        folder = checkpoint and checkpoint / "network"
        judge = partial(merit, network, divided[1] if alone else None)
        loop = Loop(network, judge, config.training, seed, syllabus.plan, paper, observe, folder)
        lessons = syllabus.lessons(lambda: losses(said(pool), labels_of(pool)), loop.history.losses)
        if config.general.start_from:
            loop.keep_unless_beaten(validation)
        history = loop.run(islice(lessons, stages))
    with timed(seconds, "evaluation"), task("Calibrating"):
        kept = len(history.curve) - 1 if history.best_epoch is None else history.best_epoch
        answers: dict[str, tuple[Probabilities, Sequence[Opinion]]] = {}
        if kept != len(history.curve) - 1:
            answers["last_accuracy"] = said(watched), watched
            network.set_state(history.best)
        explicit = [opinion for opinion in pool if opinion.span]
        if alone and len(explicit) > 2 * IN_SAMPLE:
            share, rng = IN_SAMPLE / len(explicit), rng_for(seed, "in sample")
            explicit = list(Examples(explicit).split(share, rng)[1].opinions)
        answers["in_sample_accuracy"] = said(explicit), explicit
        answers["validation_accuracy"] = said(validation), validation
        tuning = Tuning(neutral_odds=config.training.neutral_odds)
        hybrid = Hybrid(network, ontology, config.router.build(), tuning).tuned(validation)
        figures: dict[str, Any] = {}
        for name, (odds, sample) in answers.items():  # calibrated, as the saved model's are
            right = accuracy(hybrid.tuning.calibrated(odds), labels_of(sample)) if sample else None
            figures |= {name: right, f"{name}_interval": interval(right or 0.0, len(sample))}
    if extractor:
        with timed(seconds, "extraction"):
            folder = checkpoint and checkpoint / "extractor"
            train_extractor(extractor, config, *divided, syllabus, folder)
    multilingual = getattr(network, "multilingual", False)
    experience = Experience.of(examples.opinions, multilingual=multilingual)
    if start := config.general.start_from:
        experience = experience.after(experience_of(start))
    report = {
        "network": figures,
        "stages": history.stages,
        "curve": history.curve,
        "kept_epoch": kept + 1,
        "updates": history.updates,
        "sizes": {"train": len(train), "validation": len(validation)},
    }
    finder = network if alone else extractor
    model = Model(hybrid, finder, bool(config.input.implicit), experience)
    return Fit(model, report, Examples(validation, divided[1].passages))
