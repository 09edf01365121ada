"""Trains and scores an aspect extractor, on every sentence, with aspects or without."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from absakit.config import Config
from absakit.context import sentences
from absakit.metrics import overlap
from absakit.model import Model
from absakit.opinions import Opinion, Passage
from absakit.protocols import Extractor
from absakit.splits import rng_for, split


def fit(extractor: Extractor, config: Config, passages: Sequence[Passage]) -> None:
    seed, bare = config.general.seed, sum(not passage.spans for passage in passages)
    if bare > len(passages) * 0.6:
        logging.getLogger("absakit").warning(
            "%d of %d texts have no aspect, and the extractor learns that they have none. "
            "Remove any that are just not labelled yet.",
            bare,
            len(passages),
        )
    train, validation = split(passages, config.training.validation, rng_for(seed, "extraction"))
    extractor.fit(list(_by_sentence(train)), list(_by_sentence(validation)), seed)


def evaluate(
    model: Model, passages: Sequence[Passage], opinions: Sequence[Opinion]
) -> dict[str, Any]:
    """Exact spans, and spans together with their polarity."""
    found = model.predict([passage.text for passage in passages])
    true = {(passage.text, *span) for passage in passages for span in passage.spans}
    joint = overlap(
        {(p.text, p.start, p.end, p.polarity) for p in found},
        {(o.text, o.start, o.end, o.polarity) for o in opinions if o.span},
    )
    spans = overlap({(p.text, p.start, p.end) for p in found}, true)
    return spans | {"f1_with_polarity": joint["f1"]}


def _by_sentence(passages: Iterable[Passage]) -> Iterator[Passage]:
    for passage in passages:
        for left, right in sentences(passage.text):
            spans = [(a - left, b - left) for a, b in passage.spans if left <= a and b <= right]
            yield Passage(passage.text[left:right], tuple(spans), passage.review)
