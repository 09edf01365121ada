"""Topics, their file, and which of them each opinion belongs to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from json import dumps
from pathlib import Path

import numpy as np

from absakit import InputError, Prediction
from absakit.training import read_toml
from absakit_analysis.meanings import Meanings, unit

Topics = Mapping[str, Sequence[str]]
"""Each topic's example words."""
OTHER = "other"
LEAST = 0.15
"""The likeness below which an opinion fits no topic."""
MOST_TOPICS = 200
MOST_WORDS = 10_000
_HOW = """\
# Each opinion goes to the topic whose name and words are nearest in meaning, or else to "other".
# Rename, merge, add or remove topics, and pass this file back with --topics.
"""


def plain(words: str) -> str:
    return " ".join(words.casefold().split())


def subject(opinion: Prediction) -> str:
    """What it is about: its aspect, or else its phrase, its category or its text."""
    return plain(opinion.aspect or opinion.phrase or opinion.category or opinion.text[:300])


def assign(subjects: Sequence[str], topics: Topics, meanings: Meanings) -> dict[str, str]:
    """By the nearest example word and the topic's centre, which moves towards what it gathers.

    A listed word always gets its own topic, so that the file settles what it names.
    """
    counts, names = Counter(subjects), list(topics)
    if not names or not counts:
        return dict.fromkeys(counts, OTHER)
    words = [[plain(word) for word in (name, *topics[name])] for name in names]
    vectors, examples = meanings.particular(list(counts)), list(map(meanings.particular, words))
    nearest = np.stack([(vectors @ own.T).max(1) for own in examples], 1)
    centres = starts = unit(np.stack([own.sum(0) for own in examples]))
    weights, lean = np.array(list(counts.values()), np.float32) ** 0.3, 0
    for _ in range(3):
        likeness = (nearest + vectors @ centres.T) / 2
        best, fitting = (likeness + lean).argmax(1), likeness.max(1) >= LEAST
        members = np.eye(len(names), dtype=np.float32)[best].T * weights * fitting
        centres = unit(0.3 * starts + unit(members @ vectors))
        lean = 0.02 * np.log1p(members.sum(1))  # in doubt, the larger topic is the likelier
    found = [names[n] if fits else OTHER for n, fits in zip(best, fitting, strict=True)]
    listed = {word: name for name, own in zip(names, words, strict=True) for word in own[1:]}
    return dict(zip(counts, found, strict=True)) | listed | {plain(name): name for name in names}


def read(path: Path) -> Topics:
    topics = read_toml(path).get("topics")
    if not (
        isinstance(topics, dict)
        and topics
        and all(isinstance(words, list) for words in topics.values())
        and all(isinstance(x, str) and x.strip() for k, own in topics.items() for x in (k, *own))
    ):
        raise InputError(f'{path} needs [topics], and then lines such as wifi = ["internet"].')
    if len(topics) > MOST_TOPICS or sum(map(len, topics.values())) > MOST_WORDS:
        raise InputError(
            f"{path} is over the limit of {MOST_TOPICS} topics or {MOST_WORDS:,} words."
        )
    owners: dict[str, str] = {}
    for name, words in topics.items():
        for word in words:
            if owners.setdefault(plain(word), name) != name:
                raise InputError(
                    f"In {path}, {word!r} is in both {owners[plain(word)]!r} and {name!r}."
                )
    return topics


def written(topics: Topics) -> str:
    def quoted(value: object) -> str:  # JSON's strings and lists are TOML's too
        return dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    lines = [f"{quoted(name)} = {quoted(list(words))}\n" for name, words in topics.items()]
    return "".join([_HOW, "[topics]\n", *lines])
