"""A run's training, validation and test data."""

from dataclasses import dataclass, replace
from typing import Any

from absakit import registry, storage
from absakit.data import Data, Examples, rng_for
from absakit.data.files import read_each
from absakit.data.splits import wording
from absakit.errors import InputError
from absakit.progress import notice
from absakit.training.config import Config

TEST_SHARE = 0.15
PARTS = ("train", "test", "validation")


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Data
    test: Data
    validation: Data | None = None

    @property
    def examples(self) -> Examples:
        """All that training may see."""
        validation = self.validation.examples if self.validation else None
        return replace(self.train.examples, validation=validation)

    def digest(self) -> str:
        return storage.digest(self.examples, self.test.examples)

    def summary(self) -> dict[str, Any]:
        seen = {wording(opinion.text) for opinion in self.train.opinions}
        return {
            "name": self.name,
            "digest": self.digest(),
            "train": self.train.summary(),
            "test": self.test.summary(),
            "validation": self.validation and self.validation.summary(),
            "test_texts_in_training": len(seen & {wording(o.text) for o in self.test.opinions}),
        }


def load_corpus(config: Config) -> Corpus:
    general = config.general
    if general.train:
        name = ", ".join(path.name for path in general.train)
        files = [general.train, general.test, general.validation]
    else:
        name = general.data or "sample"
        files = list(registry.find("dataset", name).load()())
        if general.protocol == "paper":  # which draws validation data from each bucket
            del files[2:]
        if files[2:] and "training.validation" in config.asked:
            raise InputError(
                f"training.validation has no effect, since {name} has a validation file. "
                "Leave it out."
            )
    given = {k: paths for k, paths in zip(PARTS, files, strict=False) if paths}
    read = read_each(list(given.values()), config.input, labelled=True, asked=config.asked)
    parts = dict(zip(given, read, strict=True))
    if "test" not in parts:
        parts["train"], parts["test"] = _with_test_set(name, parts["train"])
    corpus = Corpus(name, **parts)
    if len(labels := {opinion.polarity for opinion in corpus.train.opinions}) < 2:
        raise InputError(
            f"Every opinion to train on in {name} is {labels.pop()}, so there is nothing to learn "
            "from just one label. Add some with another."
        )
    return corpus


def _with_test_set(name: str, data: Data) -> tuple[Data, Data]:
    """The same for every seed, so that runs on one file can be compared."""
    held = data.examples.split(TEST_SHARE, rng_for(0, "test"))[1]
    notice(
        f"No --test file: {len(held.opinions):,} of the {len(data.opinions):,} opinions in {name} "
        "are held out."
    )
    texts = {passage.text for passage in held.passages}
    train = [row for row in data.rows if row.record.text not in texts]
    test = [row for row in data.rows if row.record.text in texts]
    return replace(data, rows=train), replace(data, rows=test)
