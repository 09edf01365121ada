"""What each kind of component promises, as named checks on small made-up data."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from absakit.arrays import Floats, Probabilities, answered, labels_of
from absakit.errors import AbsaError, InputError
from absakit.inference.hybrid import checked_decisions
from absakit.opinions import LABELS, Opinion
from absakit.options import InputOptions
from absakit.protocols import Classifier, Epoch
from absakit.registry import Choice
from absakit.training import scoring
from absakit.training.checkpoints import checked_state
from absakit.training.course import Course, checked_difficulty, checked_stages

Checks = dict[str, Callable[[], object]]
SAME_SEED, UNCHANGED = "same seed, same output", "inputs unchanged"

_WORDS = {
    "positive": ["great", "really excellent", "wonderful every single time"],
    "negative": ["awful", "really terrible", "horrible every single time"],
    "neutral": ["okay", "about average", "ordinary every single time"],
}
OPINIONS = tuple(
    Opinion(f"{lead}{thing} was {word}.", len(lead), len(lead + thing), None, label)
    for lead, thing in product(["", "We felt the "], ["pizza", "waiter", "wine list"])
    for label, words in _WORDS.items()
    for word in words
)


def expect(condition: Any, problem: str) -> None:
    if not condition:
        raise AbsaError(problem)


def _twice(compute: Callable[[], Any]) -> None:
    expect(
        compute() == compute(), "Two runs with one seed differ. Draw only from what you're given."
    )


def _unchanged(given: Any, use: Callable[[Any], object]) -> None:
    copy = given.copy()
    use(copy)
    same = (
        np.array_equal(copy, given, equal_nan=True)
        if isinstance(given, np.ndarray)
        else copy == given
    )
    expect(same, "It changes its input. Work on a copy.")


def scorer(choice: Choice) -> Checks:
    def score(opinions: Sequence[Opinion] = OPINIONS) -> Any:
        return scoring.call(choice, opinions, 0, probe)

    def probe(epochs: int) -> Floats:
        return np.random.default_rng(0).dirichlet(np.ones(len(LABELS)), (epochs, len(OPINIONS)))

    return {
        "one finite value each": lambda: checked_difficulty(score(), len(OPINIONS)),
        SAME_SEED: lambda: _twice(lambda: np.asarray(score()).tobytes()),
        UNCHANGED: lambda: _unchanged(list(OPINIONS), score),
    }


def curriculum(choice: Choice) -> Checks:
    n = len(OPINIONS)
    varied = np.random.default_rng(0).random(n)

    def stages(difficulty: Floats = varied, **changes: Any) -> Any:
        options = choice.options.model_copy(update=changes)
        shared = difficulty.copy() if difficulty is varied else difficulty
        model = np.random.default_rng(1)
        course = Course(
            OPINIONS, options, np.random.default_rng(0), lambda: shared, lambda: model.random(n)
        )
        found = checked_stages(choice.entry.load()(course, options), n)
        return [[np.asarray(part).tolist() for part in vars(stage).values()] for stage in found]

    def free_of(fault: str) -> None:
        """The core refuses four faults. Each is a check of its own, so that it has a name."""
        try:
            stages()
        except AbsaError as error:
            expect(fault not in str(error), str(error))

    return {
        "valid indices": lambda: free_of("needs indices"),
        "valid weights": lambda: free_of("needs weights"),
        "no empty stage": lambda: free_of("is empty"),
        "it ends": lambda: free_of("does not end"),
        "ties": lambda: stages(np.ones(n)),
        "k = 1": lambda: stages(k=1),
        "k > n": lambda: stages(k=n + 5),
        SAME_SEED: lambda: _twice(stages),
        UNCHANGED: lambda: _unchanged(varied, stages),
    }


def classifier(choice: Choice) -> Checks:
    unlabelled = [replace(opinion, polarity=None) for opinion in OPINIONS]

    def trained(opinions: Sequence[Opinion] = OPINIONS, epochs: int = 1) -> Classifier:
        model: Classifier = choice.build()
        model.prepare(opinions, 0)
        for seed in range(epochs):
            model.train(opinions, Epoch(seed, choice.options))
        return model

    learned = cache(lambda: trained(epochs=25))
    answers = cache(lambda: np.asarray(learned().predict(unlabelled)))

    def close(other: Probabilities, problem: str) -> None:
        # bfloat16 carries under three digits.
        expect(np.allclose(other, answers(), atol=0.03, equal_nan=True), problem)

    def sums() -> None:
        expect(answers().shape == (len(OPINIONS), len(LABELS)), "It must give a row of 3 for each.")
        rows = answers()[~np.isnan(answers()).all(1)]
        expect((rows >= 0).all() and np.allclose(rows.sum(1), 1), "A row does not sum to 1.")

    def label_order() -> None:
        rows, labels = answers()[answered(answers())], labels_of(OPINIONS)[answered(answers())]
        means = {label: rows[labels == label].mean(0) for label in np.unique(labels)}
        for label in means:
            top = max(means, key=lambda other: means[other][label])
            expect(top == label, f"After training, column {label} is not {LABELS[label]}.")

    def batching() -> None:
        alone = np.concatenate([learned().predict([opinion]) for opinion in unlabelled])
        close(alone, "An opinion alone gets another answer than in a batch.")
        close(learned().predict(unlabelled[::-1])[::-1], "The order of a batch changes answers.")

    def save_and_load() -> None:
        with TemporaryDirectory() as folder:
            learned().save(Path(folder))
            loaded = choice.build()
            loaded.load(Path(folder))
            close(loaded.predict(unlabelled), "It answers differently after save and load.")

    def state() -> None:
        for resumable in (False, True):
            other = trained(epochs=0)
            other.set_state(load(save(checked_state(learned().get_state(resumable)))))
            close(other.predict(unlabelled), "set_state does not bring back what get_state gave.")

    def untrained() -> None:
        shape = np.shape(trained(epochs=0).predict(unlabelled))
        expect(shape == (len(OPINIONS), len(LABELS)), "It must predict once it is prepared.")

    def counts() -> None:
        updates = trained(epochs=0).train(OPINIONS, Epoch(0, choice.options, max_updates=1))
        expect(updates in (0, 1), "train must return its number of updates, at most max_updates.")

    def evidence() -> None:
        inside = (
            0 <= h.start <= h.end <= len(unlabelled[0].text)
            for h in learned().explain(unlabelled[0])
        )
        expect(all(inside), "Its evidence lies outside the text.")

    return {
        "rows sum to 1": sums,
        "label order": label_order,
        "batching changes nothing": batching,
        "save and load": save_and_load,
        "state round-trip": state,
        "predict before train": untrained,
        "counts its updates": counts,
        "evidence": evidence,
        SAME_SEED: lambda: _twice(lambda: trained().predict(unlabelled).tobytes()),
        UNCHANGED: lambda: _unchanged(list(OPINIONS), lambda given: trained(given).predict(given)),
    }


def router(choice: Choice) -> Checks:
    rng, labels = np.random.default_rng(0), labels_of(OPINIONS)
    odds = rng.dirichlet(np.ones(len(LABELS)), len(labels))
    rules = np.eye(len(LABELS))[labels]
    some = np.where(rng.random((len(labels), 1)) < 0.4, np.nan, rules)

    def route(both: Any, rows: Any = slice(None)) -> Any:
        network, ontology = both
        learned = json.loads(json.dumps(choice.build().fit(network, ontology, labels)))
        return checked_decisions(
            choice.build().route(network[rows], ontology[rows], learned), ontology[rows]
        )

    def given(ontology: Probabilities = some) -> Any:
        return np.stack([odds, ontology])

    def in_order() -> None:
        alone = [route(given(), [row])[0] for row in range(len(labels))]
        expect(alone == route(given()), "A row's decision depends on its place among the others.")

    return {
        "one answer each": lambda: route(given()),
        "in order": in_order,
        "all abstentions": lambda: route(given(rules * np.nan)),
        "no abstentions": lambda: route(given(rules)),
        SAME_SEED: lambda: _twice(lambda: route(given())),
        UNCHANGED: lambda: _unchanged(given(), route),
    }


def reader(choice: Choice) -> Checks:
    def modest() -> None:
        strangers = {"empty": b"", "noise": np.random.default_rng(0).bytes(4096)}
        with TemporaryDirectory() as folder:
            for name, content in strangers.items():
                (path := Path(folder, name)).write_bytes(content)
                with suppress(InputError):  # it may refuse a file by name
                    claim = choice.entry.load()(path, InputOptions()).claim()
                    expect(isinstance(claim, int) and claim >= 0, "claim must give 0 or more.")

    return {"any file gets a claim": modest}


def command(choice: Choice) -> Checks:
    def helps() -> None:
        line = [sys.executable, "-m", "absakit_cli", choice.entry.name, "--help"]
        done = subprocess.run(line, capture_output=True, text=True)
        expect(done.returncode == 0, f"Its --help fails: {done.stderr.strip()[-300:]}")

    return {"it shows its help": helps}


OF_KIND = {
    kind.__name__: kind for kind in (scorer, curriculum, classifier, router, reader, command)
}
