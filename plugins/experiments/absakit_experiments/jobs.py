"""The units of work that comparing and tuning hand to workers, and the keys of their results."""

from collections.abc import Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from absakit import Opinion, Options, storage, training
from absakit.data import Examples, focus
from absakit.metrics import scores
from absakit.training import Choice, Config, Filled, resolve
from absakit_experiments.workers import Job, Workers

Inputs = tuple[Config, Examples, Sequence[Opinion]]
"""A config, its training opinions and its test opinions."""


def train_all(workers: Workers, runs: Sequence[Inputs], stages: int | None = None) -> list[Any]:
    """Each run's figures, or the exception that stopped it. Equal orderings are scored once."""
    data = {
        id(train): storage.digest(train, test)
        for _, train, test in {id(r[1]): r for r in runs}.values()
    }
    scoring: dict[str, Job] = {}
    orders = []
    for config, train, _ in runs:
        order = ""
        if config.curriculum.name != "none" or config.general.protocol == "paper":
            scorer = config.scorer.table(), _identity(config.scorer)
            order = storage.digest(data[id(train)], _division(config), scorer)
            scoring[order] = partial(_score, config.table(), train)
        orders.append(order)
    with workers.apart() as scorers:  # a scorer may fix TensorFlow's threads for its process
        difficulties = scorers.results("Scoring", scoring)
    trainings: dict[str, Job] = {}
    keys = []
    for order, (config, train, test) in zip(orders, runs, strict=True):
        code = _identity(config.curriculum), _identity(config.classifier), config.sources()
        keys.append(storage.digest(data[id(train)], order, config.table(), code, stages))
        trainings[keys[-1]] = partial(
            _train, config.table(), train, test, difficulties.get(order), stages
        )
    results = workers.results("Training", trainings)
    return [results[key] for key in keys]


def validate_scorers(workers: Workers, runs: Sequence[Inputs]) -> list[Any]:
    """Each scorer's own held-out accuracy."""
    keys = [
        storage.digest("validate", c.table(), train, _identity(c.scorer)) for c, train, _ in runs
    ]
    jobs = [partial(_validate, config.table(), train) for config, train, _ in runs]
    results = workers.results("Validating", dict(zip(keys, jobs, strict=True)))
    return [results[key] for key in keys]


def _division(config: Config) -> tuple[Any, ...]:
    """All that `divide` reads: configs that agree on this get the same opinions."""
    general, own = config.general, config.training
    return general.seed, general.protocol, own.validation, own.fraction, own.label_noise


def _score(table: Filled, train: Examples) -> Any:
    config = resolve(table)
    return training.score(config, training.divide(config, train)[0].opinions).tolist()


def _validate(table: Filled, train: Examples) -> dict[str, Any]:
    config = resolve(table)
    pool, scorer = list(map(focus, training.divide(config, train)[0].opinions)), config.scorer
    accuracy = scorer.entry.load().validate(pool, scorer.options, config.general.seed)
    return {"validation_accuracy": accuracy, "sizes": {"validation": len(pool) // 5}}


def _train(
    table: Filled, train: Examples, test: Sequence[Opinion], order: Any, stages: int | None
) -> dict[str, Any]:
    if isinstance(order, Exception):
        raise order
    seconds: dict[str, float] = {}
    difficulty = None if order is None else np.array(order)
    fit = training.fit(resolve(table), train, test, seconds, difficulty=difficulty, stages=stages)
    predicted = fit.model.hybrid.answer(test).network.argmax(1)
    tested = scores(predicted, np.array([opinion.label for opinion in test], np.intp))
    figures = {"accuracy": tested["accuracy"], "last_accuracy": tested["accuracy"]}
    figures |= {"macro_f1": tested["macro_f1"], "seconds": seconds["training"]}
    return {**figures, **fit.report["network"], **fit.report, "predicted": predicted.tolist()}


def _identity(choice: Choice) -> list[Any]:
    """Changes with the component's files and source, and that of the options it extends."""
    factory = choice.entry.factory
    module = factory.partition(":")[0] if isinstance(factory, str) else factory.__module__
    bases = [cls.__module__ for cls in choice.entry.options.mro() if issubclass(cls, Options)]
    code = [_package_digest(name.partition(".")[0]) for name in (module, *bases)]
    return [*code, choice.options.sources()]


@cache
def _package_digest(name: str) -> str:
    spec = find_spec(name)
    files = [Path(spec.origin)] if spec and spec.origin else []
    for folder in (spec and spec.submodule_search_locations) or []:
        files += sorted(Path(folder).rglob("*.py"))
    return storage.digest([storage.file_digest(file) for file in files])
