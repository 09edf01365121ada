"""A run's training and test data."""

import logging
from dataclasses import dataclass, replace
from typing import Any

from absakit import files, registry
from absakit.config import Config
from absakit.files import Data
from absakit.splits import review_of, rng_for, split

TEST_SHARE = 0.15


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Data
    test: Data

    def summary(self) -> dict[str, Any]:
        seen = {opinion.text for opinion in self.train.opinions}
        return {
            "name": self.name,
            "train": self.train.summary(),
            "test": self.test.summary(),
            "test_texts_in_training": len(seen & {o.text for o in self.test.opinions}),
        }


def load_corpus(config: Config) -> Corpus:
    general = config.general
    if general.train:
        name, train_path, test_path = general.train.name, general.train, general.test
    else:
        name = general.data or "sample"
        train_path, test_path = registry.find("dataset", name).load()()
    train = files.read(train_path, config.input, labelled=True)
    if test_path:
        return Corpus(name, train, files.read(test_path, config.input, labelled=True))

    # The same for every seed, so that runs on one file can be compared.
    held = {review_of(o) for o in split(train.opinions, TEST_SHARE, rng_for(0, "test"))[1]}
    labelled = set(map(review_of, train.opinions))
    others = [passage for passage in train.passages if review_of(passage) not in labelled]
    if len(set(map(review_of, others))) > 1:  # an extractor is tested on texts with no aspect too
        held.update(map(review_of, split(others, TEST_SHARE, rng_for(0, "test"))[1]))
    share = f"{TEST_SHARE:.0%}"
    logging.getLogger("absakit").warning("No --test file: %s of %s is held out.", share, name)

    def side(data: Data, test: bool) -> Data:
        opinions = [o for o in train.opinions if (review_of(o) in held) == test]
        passages = [p for p in train.passages if (review_of(p) in held) == test]
        return replace(data, opinions=opinions, passages=passages, columns=[])

    return Corpus(name, side(train, test=False), side(Data(train.format), test=True))
