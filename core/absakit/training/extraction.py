"""Takes an extractor through the stages that the classifier had, on the same texts."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from absakit.data import Examples, rng_for
from absakit.data.sentences import sentences
from absakit.data.splits import pick
from absakit.opinions import Passage
from absakit.options import TrainingOptions
from absakit.progress import notice
from absakit.protocols import Stage
from absakit.training.config import Config
from absakit.training.course import shares
from absakit.training.loop import Lesson, Loop
from absakit.training.starting import prepare


def train_extractor(
    extractor: Any,
    config: Config,
    pool: Examples,
    validation: Examples,
    stages: Sequence[Stage],
    checkpoint: Path | None,
) -> None:
    seed, kept = config.general.seed, pool
    if (bare := sum(not passage.spans for passage in pool.passages)) > len(pool.passages) * 0.6:
        notice(
            f"{bare} of {len(pool.passages)} texts have no aspect, and the extractor learns that "
            "they have none. Remove any that are just not labelled yet."
        )
    if not validation.opinions:  # the paper's protocol holds out opinions, not whole texts
        kept, validation = pool.split(config.training.validation, rng_for(seed, "extraction"))
    every, held = _by_sentence(kept.passages), _by_sentence(validation.passages)
    if not hasattr(extractor, "train"):
        extractor.fit(every, held, seed)
        return
    prepare(extractor, every, config, "extractor")
    judged, options = {o.text for o in pool.opinions}, config.extractor and config.extractor.options
    others = [passage for passage in kept.passages if passage.text not in judged]
    others = pick(others, rng_for(seed, "bare texts").permutation(len(others)))

    def lessons() -> Iterator[Lesson]:
        """A stage's texts, and a like share of those that hold no opinion."""
        for number, stage in enumerate(stages, 1):
            texts = {opinion.text for opinion in pick(pool.opinions, stage.indices)}
            own = [passage for passage in kept.passages if passage.text in texts]
            train = _by_sentence(own + others[: len(others) * len(texts) // len(judged)])
            title = f"Extractor, stage {number}: {len(train):,} sentences"
            yield Lesson(title, train, held, options, stage.epochs)

    epochs = getattr(options, "epochs", config.training.max_epochs)
    history = Loop(
        extractor,
        lambda passages: [float(extractor.validate(passages)), 0.0],
        TrainingOptions(max_epochs=epochs, patience=getattr(options, "epochs", 3)),
        seed,
        lambda: shares(stages, epochs),
        checkpoint=checkpoint,
    ).run(lessons())
    extractor.set_state(history.best)


def _by_sentence(passages: Iterable[Passage]) -> list[Passage]:
    return [
        Passage(
            passage.text[left:right],
            tuple((a - left, b - left) for a, b in passage.spans if left <= a and b <= right),
            passage.review,
        )
        for passage in passages
        for left, right in sentences(passage.text)
    ]
