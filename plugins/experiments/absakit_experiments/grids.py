"""What a comparison runs: each arm, in each setting, with each seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from absakit import InputError, Options
from absakit.training import (
    DEFAULTS,
    Config,
    Filled,
    Table,
    find,
    flattened,
    merge,
    read_toml,
    resolve,
)
from absakit_experiments import arms, measures
from absakit_experiments.arms import Arms

SETTINGS = (
    "data",
    "train",
    "validation",
    "test",
    "protocol",
    "training.updates",
    "training.fraction",
    "training.label_noise",
)
"""Each value of these axes has a baseline of its own."""
PACED = Filled({"curriculum.reverse": False})
"""A bottom layer that asks for a curriculum without naming one, so it overrules no other."""
MAX_CELLS = 100_000
Axes = dict[str, list[Any]]


class Experiment(Options):
    """An experiment file."""

    seeds: int = Field(default=5, ge=1)
    controls: bool = False
    metric: str = "accuracy"
    base: Table = {}  # noqa: RUF012
    vary: Table = {}  # noqa: RUF012
    arms: list[Table] = []  # noqa: RUF012


@dataclass(frozen=True)
class Cell:
    setting: str
    arm: str
    config: Config
    metric: str


def plan(
    file: Path | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    base: Sequence[Mapping[str, Any]] = (),
    given: Mapping[str, Any] | None = None,
    *,
    seeds: int | None = None,
    controls: bool = False,
    metric: str | None = None,
) -> list[Cell]:
    """Every cell, checked, and seed by seed. In each setting the first arm is the baseline.

    `vary` and `given` are the command's own values, and replace the file's axes.
    """
    experiment, pinned = Experiment.parse(read_toml(file) if file else {}, ""), given or {}
    axes = _axes(flattened(experiment.vary), flattened(vary or {}), flattened(pinned))
    seeds, metric = seeds or experiment.seeds, measures.named(metric or experiment.metric)
    resolved = partial(_resolved, measures.measuring(metric))
    single = [k for k in axes if len(axes[k]) == 1 and k not in (*SETTINGS, "curriculum.name")]
    fixed = {key: axes.pop(key)[0] for key in single} | flattened(pinned)
    below = [Filled(experiment.base), *base, fixed]
    settings = arms.combinations({key: axes.pop(key) for key in _apart(axes, experiment.arms)})
    chosen, controls = arms.crossed(experiment.arms, axes), controls or experiment.controls
    if controls or "none" in chosen:  # the other arms are there to try a curriculum
        below.insert(0, PACED)
    if controls:
        chosen = arms.with_controls(chosen, partial(resolved, below, settings[0]))
    if len(chosen) == 1:
        raise InputError("There is nothing to compare. Try --curriculum none,baby-steps.")
    if seeds * len(settings) * len(chosen) > MAX_CELLS:
        raise InputError(f"The grid has over {MAX_CELLS:,} cells. Vary less at a time.")
    grid = {arms.named(own) or "results": resolved(below, own, chosen) for own in settings}
    networks = {own: {arm: arms.network(c) for arm, c in grid[own].items()} for own in grid}
    for distinct in [*networks.values(), {own: repr(each) for own, each in networks.items()}]:
        arms.refuse_twins(distinct)
    for key in fixed:
        reasons = [config.idle(key) for configs in grid.values() for config in configs.values()]
        if all(reasons) and (idle := reasons[0]):
            raise InputError(
                f"{key} has no effect {idle.reason}, so it changes no arm. Leave it out."
            )
    return [
        Cell(setting, arm, _later_seed(config, step), metric)
        for step in range(seeds)
        for setting, configs in grid.items()
        for arm, config in configs.items()
    ]


def _axes(filed: Table, varied: Table, pinned: Table) -> Axes:
    def family(key: str) -> str:
        return "data" if key == "train" else key

    for key in (key for key in varied if family(key) in map(family, pinned)):
        raise InputError(f"{family(key)} is given twice: as values to vary, and as one value.")
    replaced = set(map(family, [*varied, *pinned]))
    axes = {k: v for k, v in filed.items() if k in varied or family(k) not in replaced} | varied
    for key in (key for key, values in axes.items() if values == []):
        raise InputError(f"{key} has no values to vary over. List some, as in 2..10.")
    return {key: values if isinstance(values, list) else [values] for key, values in axes.items()}


def _apart(axes: Axes, listed: Sequence[Table]) -> list[str]:
    """The axes whose values each get a baseline.

    Against no curriculum, only the curriculum may differ, or it would get another's credit.
    """
    own = {flattened(arm).get("curriculum.name") for arm in listed}
    curricula = set(axes.get("curriculum.name", own))
    paced = "none" in curricula and len(curricula) > 1
    return [key for key in axes if key in SETTINGS or (paced and not key.startswith(arms.ORDERING))]


def _resolved(
    above: Table, below: Sequence[Mapping[str, Any]], setting: Table, chosen: Arms
) -> dict[str, Config]:
    """Each arm's config. An option reaches the arms whose component has it."""
    shared = merge(*below)
    tables = {}
    for name, arm in chosen.items():
        own = setting | arm
        test = {k: own.get(k, shared.get(k)) for k in ("validation", "test") if "train" in own}
        seed = {"seed": shared.get("seed", 0)}
        tables[name] = merge(*below, setting, arm, test | seed, above)
    for kind in ("scorer", "curriculum", "classifier"):
        sections = [table[kind] for table in tables.values()]
        names = [str(section.get("name", DEFAULTS[kind])) for section in sections]
        fields = [find(kind, name).options.model_fields.keys() for name in names]
        for section, its in zip(sections, fields, strict=True):
            for key in set().union(*fields) - its:
                section.pop(key, None)
    return {name: resolve(table) for name, table in tables.items()}


def _later_seed(config: Config, step: int) -> Config:
    general = config.general.table() | {"seed": config.general.seed + step}
    return replace(config, general=config.general.parse(general, ""))
