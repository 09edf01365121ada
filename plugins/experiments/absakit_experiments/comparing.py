"""Runs a grid, and sums up each arm against its baseline."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from absakit import AbsaError, InputError, storage
from absakit.data import Examples, write
from absakit.metrics import interval
from absakit.training import RUNS, load_corpus
from absakit_experiments import measures, reports, statistics, tables
from absakit_experiments.grids import Cell
from absakit_experiments.jobs import Inputs, train_all
from absakit_experiments.tables import Row
from absakit_experiments.workers import workers_in

FIGURES = (
    "score",
    "validation_score",
    "accuracy",
    "last_accuracy",
    "in_sample_accuracy",
    "validation_accuracy",
    "macro_f1",
    "updates",
    "seconds",
)


@dataclass(frozen=True)
class Comparison:
    folder: Path
    rows: list[Row]
    failures: list[str]

    def raise_failures(self) -> None:
        if self.failures:
            raise AbsaError(
                f"{len(self.failures)} cell(s) failed; the same command tries them again. "
                f"The first: {self.failures[0]}"
            )


def compare(
    cells: Sequence[Cell], out: Path | None = None, *, jobs: int = 1, scheduler: str | None = None
) -> Comparison:
    """Writes results as JSON, CSV, LaTeX and HTML. Cells that are in the folder are not rerun."""
    folder = out or RUNS / f"compare-{storage.digest([c.config.table() for c in cells])[:8]}"
    inputs, tests = _inputs(cells)
    with workers_in(folder, "compare", jobs, scheduler) as workers:
        results = train_all(workers, inputs, metric := cells[0].metric)
    done: dict[str, dict[str, dict[int, Any]]] = defaultdict(lambda: defaultdict(dict))
    failures = []
    for cell, result in zip(cells, results, strict=True):
        seed, arm = cell.config.general.seed, done[cell.setting][cell.arm]
        if isinstance(result, Exception):
            failures.append(f"{cell.setting}, {cell.arm}, seed {seed}: {result!r}")
        else:
            arm[seed] = result
    rows = [row for name, arms in done.items() for row in _summary(name, arms, tests[name], metric)]
    storage.write_json(folder / "results.json", rows)
    write(rows, folder / "results.csv")
    storage.write_text(folder / "results.tex", tables.latex(rows))
    reports.comparison(rows, failures, folder / "report.html")
    return Comparison(folder, rows, failures)


def _inputs(cells: Sequence[Cell]) -> tuple[list[Inputs], dict[str, Examples]]:
    """What each cell trains and is tested on, and each setting's one test set."""
    loaded: dict[str, tuple[Examples, Examples]] = {}
    inputs: list[Inputs] = []
    tests: dict[str, Examples] = {}
    for cell in cells:
        general = cell.config.general
        source = repr(
            (general.data, general.train, general.validation, general.test, cell.config.input)
        )
        if source not in loaded:
            loaded[source] = _data(cell)
        train, test = loaded[source]
        if tests.setdefault(cell.setting, test) != test:
            raise InputError(
                f"The arm '{cell.arm}' has another test set than its baseline. "
                "Give all arms the same `test`, or list the data under [vary]."
            )
        inputs.append((cell.config, train, test))
    return inputs, tests


def _data(cell: Cell) -> tuple[Examples, Examples]:
    corpus = load_corpus(cell.config)
    if not any(opinion.span for opinion in corpus.test.opinions):
        raise InputError("The test set has no explicit opinions to compare on.")
    measures.check(cell.metric, [corpus.examples, corpus.test.examples])
    return corpus.examples, corpus.test.examples


def _summary(
    setting: str, arms: dict[str, dict[int, Any]], test: Examples, metric: str
) -> list[Row]:
    n, baseline = sum(bool(opinion.span) for opinion in test.opinions), next(iter(arms.values()))
    rows, tested = [], []
    for arm, runs in arms.items():
        row: Row = {"setting": setting, "arm": arm, "metric": metric, "seeds": len(runs)}
        for figure in FIGURES:
            values = [run[figure] for run in runs.values()]
            row[figure] = float(np.mean(values)) if values else None
            row[f"{figure}_sd"] = float(np.std(values, ddof=1)) if len(values) > 1 else None
        low, high = interval(row["accuracy"] or 0.0, n if runs else 0) or (None, None)
        row |= {"n": n, "accuracy_low": low, "accuracy_high": high}
        row |= dict.fromkeys(["difference", "low", "high", "p", "p_holm"])
        paired = sorted(runs.keys() & baseline.keys())
        row["verdict"] = "baseline" if runs is baseline else "needs two seeds" if runs else "failed"
        if runs is not baseline and len(paired) > 1:
            both = (np.array([own[seed]["tallies"] for seed in paired]) for own in (runs, baseline))
            tested.append((row, statistics.paired_difference(next(both), next(both))))
        rows.append(row)
    corrected = statistics.holm([difference.p for _, difference in tested])
    for (row, d), p in zip(tested, corrected, strict=True):
        row |= {"difference": d.mean, "low": d.low, "high": d.high, "p": d.p, "p_holm": p}
        row["verdict"] = statistics.verdict(d, p)
    best = max(rows, key=lambda row: row["validation_score"] or 0)
    return [row | {"best_on_validation": row is best and bool(row["seeds"])} for row in rows]
