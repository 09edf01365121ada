"""Searches for better options with hyperopt's TPE. It never reads the test set's results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import hyperopt
import tomli_w

from absakit import AbsaError, InputError, storage
from absakit.data import Examples, rng_for
from absakit.progress import notice
from absakit.training import RUNS, Config, Filled, Table, load_corpus, resolve
from absakit_experiments import jobs as work
from absakit_experiments import measures
from absakit_experiments.grids import PACED
from absakit_experiments.spaces import space
from absakit_experiments.workers import workers_in

Evaluate = Callable[[list[Table]], list[Any]]
"""From candidates to each one's validation score, or the exception that stopped it."""


@dataclass(frozen=True)
class Search:
    name: str
    before: float
    after: float
    chosen: Table
    n: int = 0
    """The size of the validation set."""


@dataclass(frozen=True)
class Tuned:
    config: Path
    searches: list[Search]


def tune(
    tables: Sequence[Mapping[str, Any]],
    params: Sequence[str] = ("classifier",),
    out: Path | None = None,
    *,
    trials: int = 20,
    per_stage: bool = False,
    metric: str = "accuracy",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Tuned:
    """Writes best.toml. Trials are kept, so the same call goes on where it stopped."""
    paced = per_stage or any(param.startswith(("scorer", "curriculum")) for param in params)
    metric = measures.named(metric)
    if per_stage and metric != "accuracy":
        raise InputError("--per-stage goes by accuracy, as the paper does. Leave out --metric.")
    extracting = {"extract": True} if metric in measures.EXTRACTION else {}
    base, alone = resolve(PACED if paced else {}, *tables, extracting), measures.measuring(metric)
    ranges, table = space(base, params, staged=per_stage), base.table()
    if per_stage and not all(key.startswith("classifier.") for key in ranges):
        raise InputError("--per-stage tunes only the classifier's options.")
    if not per_stage and (fixed := sorted(set().union(*base.stages) & _own(ranges).keys())):
        raise InputError(f"[[stages]] overrides {fixed[0]}. Remove it there, or pass --per-stage.")
    folder = out or RUNS / f"tune-{storage.digest(table, params, trials, per_stage, metric)[:8]}"
    train = load_corpus(base).examples
    measures.check(metric, [train])
    search = partial(_search, ranges, trials=trials, batch=jobs, seed=base.general.seed)

    with workers_in(folder, "tune", jobs, scheduler) as workers:

        def run(changes: list[Table], stages: int | None = None) -> list[Any]:
            runs: list[work.Inputs] = [
                (resolve(table, Filled(change), alone), train, Examples([])) for change in changes
            ]
            if metric == "accuracy" and _scorer_alone(base, ranges):
                return work.validate_scorers(workers, runs)
            return work.train_all(workers, runs, metric, stages)

        if per_stage:
            searches, best = _each_stage(base, search, run)
        else:
            searches = [search("all", lambda changes: [_score(r) for r in run(changes)])]
            best = searches[0].chosen
        n = run([{}])[0]["sizes"]["validation"]
    searches = [replace(found, n=n) for found in searches]
    storage.write_text(folder / "best.toml", tomli_w.dumps(resolve(table, Filled(best)).table()))
    storage.write_json(folder / "searches.json", [vars(found) for found in searches])
    return Tuned(folder / "best.toml", searches)


def _scorer_alone(config: Config, ranges: Mapping[str, Any]) -> bool:
    only = all(key.startswith("scorer.") for key in ranges)
    return only and hasattr(config.scorer.entry.load(), "validate")


def _score(result: Any) -> Any:
    return result if isinstance(result, Exception) else result["validation_score"]


def _own(change: Table) -> Table:
    return {key.removeprefix("classifier."): value for key, value in change.items()}


def _each_stage(
    base: Config, search: Callable[[str, Evaluate], Search], run: Callable[..., list[Any]]
) -> tuple[list[Search], Table]:
    """As in the paper: each stage's settings are tuned on its data, after the earlier ones'."""
    searches: list[Search] = []
    stages: list[Table] = []
    final = max if base.general.protocol == "default" else lambda accuracies: accuracies[-1]

    def evaluate(changes: list[Table]) -> list[Any]:
        number = len(stages) + 1
        results = run([{"stages": [*stages, _own(change)]} for change in changes], number)
        return [
            result
            if isinstance(result, Exception)
            else final([p["validation"] for p in result["curve"] if p["stage"] == number] or [None])
            for result in results
        ]

    for number in count(1):
        if evaluate([{}]) == [None]:  # the curriculum has ended
            break
        searches.append(search(f"stage {number}", evaluate))
        stages.append(_own(searches[-1].chosen))
    # What suits an early stage can spoil the later ones, so the whole must beat the present too.
    before, after = outcomes = [_score(result) for result in run([{}, {"stages": stages}])]
    for failure in (outcome for outcome in outcomes if isinstance(outcome, Exception)):
        raise failure
    chosen = {"stages": stages} if after > before else {}
    return [*searches, Search("whole run", before, max(before, after), chosen)], chosen


def _search(
    ranges: Mapping[str, Any], name: str, evaluate: Evaluate, *, trials: int, batch: int, seed: int
) -> Search:
    """Asks TPE for a batch, tries it, and tells TPE. The present settings win a tie."""
    (before,) = evaluate([{}])
    if isinstance(before, Exception):
        raise before
    best, failures = before, []
    chosen: Table = {}
    history, domain = hyperopt.Trials(), hyperopt.Domain(None, dict(ranges))
    suggest = partial(hyperopt.tpe.suggest, n_startup_jobs=max(4, trials // 3), verbose=False)
    for start in range(0, trials, batch):
        asked = [
            suggest([n], domain, history, int(rng_for(seed, name, n).integers(2**31)))[0]
            for n in range(start, min(trials, start + batch))
        ]
        points = [{k: v[0] for k, v in trial["misc"]["vals"].items()} for trial in asked]
        changes = [_plain(hyperopt.space_eval(dict(ranges), point)) for point in points]
        for trial, change, accuracy in zip(asked, changes, evaluate(changes), strict=True):
            if isinstance(accuracy, Exception):
                failures.append(accuracy)
                accuracy = 0.0
            trial.update(state=hyperopt.JOB_STATE_DONE, result={"status": "ok", "loss": -accuracy})
            best, chosen = (accuracy, change) if accuracy > best else (best, chosen)
        history.insert_trial_docs(asked)
        history.refresh()
    if len(failures) == trials:
        raise AbsaError(f"Every trial failed. The first: {failures[0]!r}")
    if failures:
        notice(
            f"{len(failures)} of {trials} trials failed, and count as the worst. "
            f"The first: {failures[0]!r}"
        )
    return Search(name, before, best, chosen)


def _plain(point: Mapping[str, Any]) -> Table:
    return {k: float(f"{v:.4g}") if isinstance(v, float) else v for k, v in point.items()}
