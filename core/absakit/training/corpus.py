"""A run's training and test data."""

from dataclasses import dataclass, replace
from typing import Any

from absakit import registry, storage
from absakit.data import Data, rng_for
from absakit.data.files import read_each
from absakit.data.splits import wording
from absakit.errors import InputError
from absakit.progress import notice
from absakit.training.config import Config

TEST_SHARE = 0.15


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Data
    test: Data

    def digest(self) -> str:
        return storage.digest(self.train.examples, self.test.examples)

    def summary(self) -> dict[str, Any]:
        seen = {wording(opinion.text) for opinion in self.train.opinions}
        return {
            "name": self.name,
            "digest": self.digest(),
            "train": self.train.summary(),
            "test": self.test.summary(),
            "test_texts_in_training": len(seen & {wording(o.text) for o in self.test.opinions}),
        }


def load_corpus(config: Config) -> Corpus:
    general = config.general
    if general.train:
        name = ", ".join(path.name for path in general.train)
        groups = [general.train, *filter(None, [general.test])]
    else:
        name = general.data or "sample"
        groups = list(filter(None, registry.find("dataset", name).load()()))
    train, *test = read_each(groups, config.input, labelled=True, asked=config.asked)
    corpus = Corpus(name, train, test[0]) if test else _with_test_set(name, train)
    if len(labels := {opinion.polarity for opinion in corpus.train.opinions}) < 2:
        raise InputError(
            f"Every opinion to train on in {name} is {labels.pop()}, so there is nothing to learn "
            "from just one label. Add some with another."
        )
    return corpus


def _with_test_set(name: str, data: Data) -> Corpus:
    """The same for every seed, so that runs on one file can be compared."""
    held = data.examples.split(TEST_SHARE, rng_for(0, "test"))[1]
    notice(
        f"No --test file: {len(held.opinions):,} of the {len(data.opinions):,} opinions in {name} "
        "are held out."
    )
    texts = {passage.text for passage in held.passages}
    train = [row for row in data.rows if row.record.text not in texts]
    test = [row for row in data.rows if row.record.text in texts]
    return Corpus(name, replace(data, rows=train), replace(data, rows=test))
