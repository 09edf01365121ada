"""Trains an extractor beside the classifier, on the same texts."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from absakit.data import Examples, rng_for
from absakit.data.sentences import sentences
from absakit.opinions import Passage
from absakit.options import TrainingOptions
from absakit.protocols import Finder
from absakit.training.config import Config
from absakit.training.loop import Loop
from absakit.training.merit import merit
from absakit.training.starting import prepare
from absakit.training.syllabus import Syllabus


def train_extractor(
    extractor: Any,
    config: Config,
    pool: Examples,
    validation: Examples,
    syllabus: Syllabus,
    checkpoint: Path | None,
) -> None:
    """A finder follows the classifier's stages. Any other is fitted once, on full labels."""
    seed, options = config.general.seed, config.extractor and config.extractor.options
    if not isinstance(extractor, Finder):
        if not validation.opinions:  # the paper's protocol holds out opinions, not whole texts
            pool, validation = pool.split(config.training.validation, rng_for(seed, "extraction"))
        extractor.fit(_by_sentence(pool.passages), _by_sentence(validation.passages), seed)
        return
    prepare(extractor, Examples(syllabus.training, pool.passages), config, "extractor")
    epochs = getattr(options, "epochs", 5)
    limits = TrainingOptions(max_epochs=epochs, patience=epochs, margin=0.5)
    loop = Loop(
        extractor,
        partial(merit, extractor, validation),
        limits,
        seed,
        syllabus.plan,
        checkpoint=checkpoint,
    )
    lessons = (
        replace(own, title=f"Extractor: {own.title}", options=options) for own in syllabus.taught
    )
    extractor.set_state(loop.run(lessons).best)


def _by_sentence(passages: Iterable[Passage]) -> list[Passage]:
    return [
        Passage(
            passage.text[left:right],
            tuple((a - left, b - left) for a, b in passage.spans if left <= a and b <= right),
            passage.review,
        )
        for passage in passages
        if not passage.partial
        for left, right in sentences(passage.text)
    ]
