"""Finds the labels that are most likely wrong, by cross-validation (Northcutt et al., 2021)."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np
from pydantic import Field

from absakit import LABELS, InputError, Options, read
from absakit.arrays import Mask, Probabilities, labels_of
from absakit.data import Choosable, Data, Examples, StrPath, beside, fields, review_numbers, rng_for
from absakit.inference import experience_of, manifest_of
from absakit.options import InputOptions
from absakit.progress import notice, task
from absakit.training import Config, Filled, fit, flattened, layers, resolve
from absakit_experiments.measures import measuring

READY = "general"
"""Whose vectors the network reads, unless another network is asked for."""
WARY = {"units": 64, "dropout": 0.5, "class_weight": 0, "smoothing": 0}
"""A small network that does not favour rare labels, so that it learns few of the wrong ones."""


class Extent(Options):
    n: int = Field(ge=1)
    folds: int = Field(ge=2, le=100)


def audit(
    path: StrPath,
    n: int,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    folds: int = 4,
    options: InputOptions | None = None,
) -> list[dict[str, Any]]:
    """The `n` most suspect opinions, first to last. `settings` are those of `absakit.run`.

    `score` is how much likelier the `suggested` label is than the given one, from -1 to 1.
    """
    Extent.parse({"n": n, "folds": folds}, "")
    data = read(path, options, labelled=True)
    said = np.zeros((len(data.opinions), len(LABELS)))
    for config, own in _judges(data, preset, flattened(settings or {})):
        if own.any():
            said[own] = _held_out(config, data.examples, folds, own)
    given = np.eye(len(LABELS), dtype=bool)[labels_of(data.opinions)]
    others = np.where(given, -1, said)
    scores, places = others.max(1) - said[given], list(_places(data))
    account = data.account
    notice(f"Audited {account.used:,} of {account.rows:,} rows. Left out: {account.reasons()}.")
    rows = []
    for index in np.argsort(-scores, kind="stable")[:n].tolist():
        ours = {
            Choosable(name, LABELS) if name == "polarity" else name: cell
            for name, cell in fields(data.opinions[index]).items()
        }
        ours |= {"suggested": LABELS[others[index].argmax()], "score": round(scores[index], 6)}
        rows.append(beside(data.columns[index], ours | {"row": places[index]}))
    return rows


def _places(data: Data) -> Iterator[int]:
    """Each opinion's data row, counted from 0."""
    for place, row in enumerate(row for row in data.rows if not row.record.skipped):
        yield from [place] * (0 if row.left_out else len(row.opinions))


def _judges(data: Data, preset: str | None, given: Mapping[str, Any]) -> list[tuple[Config, Mask]]:
    """Each network, with the opinions that it judges."""
    for key in given:
        if key.partition(".")[0] in ("data", "train", "validation", "test", "input", "extract"):
            raise InputError(f"{key} has no effect on an audit. Leave it out.")
    below, every = layers(preset, None, given.get("start_from")), np.ones(len(data.opinions), bool)

    def config(classifier: Mapping[str, Any]) -> Config:
        return resolve(*below, Filled(classifier=classifier), measuring("accuracy"), given)

    other = preset or given.keys() & {"start_from", "classifier.name"}
    plain = config({} if other else WARY)
    for model in (plain.general.start_from, getattr(plain.classifier.options, "encoder", None)):
        if model and (seen := _seen_by(model, data)) is not None and seen.any():
            raise InputError(f"{model} trained on some of these texts, so it can't judge them.")
    if other or "classifier.encoder" in given or (seen := _seen_by(READY, data)) is None:
        return [(plain, every)]
    return [(config(WARY | {"encoder": READY}), ~seen), (plain, seen)]


def _seen_by(model: StrPath, data: Data) -> Mask | None:
    """None for what is no model. One that kept no record may have seen anything."""
    with suppress(InputError):
        manifest_of(model)
        seen = experience_of(model).saw(data.opinions)
        return np.ones(len(data.opinions), bool) if seen is None else seen
    return None


def _held_out(config: Config, examples: Examples, folds: int, wanted: Mask) -> Probabilities:
    """Each wanted opinion's probabilities, from a model that saw no part of its review."""
    opinions, review = examples.opinions, review_numbers(examples.opinions)
    if review.max() + 1 < 2 * folds:
        raise InputError(f"An audit in {folds} folds needs {2 * folds} reviews. Give more.")
    fold = rng_for(config.general.seed, "folds").permutation(review.max() + 1)[review] % folds
    said, needed = np.zeros((len(opinions), len(LABELS))), np.unique(fold[wanted])
    with task("Auditing", len(needed)) as advance:
        for held in (fold == number for number in needed):
            rest, own = (list(compress(opinions, side)) for side in (~held, held & wanted))
            hybrid = fit(config, Examples(rest), [], {}).model.hybrid
            said[held & wanted] = hybrid.answer(own).network
            advance(1)
    return said[wanted]
