"""The units of work that comparing and tuning hand to workers, and the keys of their results."""

from collections.abc import Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from absakit import Options, storage, training
from absakit.arrays import labels_of
from absakit.data import Examples, focus
from absakit.metrics import scores
from absakit.training import Choice, Config, Filled, resolve
from absakit_experiments import measures
from absakit_experiments.workers import Job, Workers

Inputs = tuple[Config, Examples, Examples]
"""A config, and what it trains and is tested on."""


def train_all(
    workers: Workers, runs: Sequence[Inputs], metric: str, stages: int | None = None
) -> list[Any]:
    """Each run's figures, or the exception that stopped it. Equal orderings are scored once."""
    data = {
        id(train): storage.digest(train, test)
        for _, train, test in {id(r[1]): r for r in runs}.values()
    }
    scoring: dict[str, Job] = {}
    orders = []
    for config, train, _ in runs:
        order = ""
        if not config.idle("scorer.name"):
            scorer = [config.scorer.table(), _identity(config.scorer)]
            if config.scorer.options.probes:
                scorer += config.classifier.table(), _identity(config.classifier), config.sources()
            order = storage.digest(data[id(train)], _division(config), scorer)
            scoring[order] = partial(_score, config.table(), train)
        orders.append(order)
    with workers.apart() as scorers:  # a scorer may fix TensorFlow's threads for its process
        difficulties = scorers.results("Scoring", scoring)
    trainings: dict[str, Job] = {}
    keys = []
    for order, (config, train, test) in zip(orders, runs, strict=True):
        code = _identity(config.curriculum), _identity(config.classifier), config.sources()
        keys.append(storage.digest(data[id(train)], order, config.table(), code, metric, stages))
        trainings[keys[-1]] = partial(
            _train, config.table(), train, test, difficulties.get(order), metric, stages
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
    return {"validation_score": accuracy, "sizes": {"validation": len(pool) // 5}}


def _train(
    table: Filled, train: Examples, test: Examples, order: Any, metric: str, stages: int | None
) -> dict[str, Any]:
    if isinstance(order, Exception):
        raise order
    seconds: dict[str, float] = {}
    difficulty = None if order is None else np.array(order)
    explicit = [opinion for opinion in test.opinions if opinion.span]
    config = resolve(table)
    fit = training.fit(config, train, explicit, seconds, difficulty=difficulty, stages=stages)
    tested = scores(fit.model.hybrid.answer(explicit).network.argmax(1), labels_of(explicit))
    figures = {"accuracy": tested["accuracy"], "last_accuracy": tested["accuracy"]}
    figures |= {"macro_f1": tested["macro_f1"], "seconds": seconds["training"]}
    validated = measures.tallies(fit.model, fit.validation, metric)
    figures["validation_score"] = float(measures.score(validated.sum(0)))
    if explicit:
        scored = test if metric in measures.EXTRACTION else Examples(explicit)
        counts = measures.tallies(fit.model, scored, metric)
        figures |= {"score": float(measures.score(counts.sum(0))), "tallies": counts.tolist()}
    return {**figures, **fit.report["network"], **fit.report}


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
