"""What a comparison runs: each arm, in each setting, with each seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import Field

from absakit import InputError, Options
from absakit.config import Config, Table, flattened, read_toml, resolve

SETTINGS = (
    "data",
    "train",
    "protocol",
    "training.updates",
    "training.fraction",
    "training.label_noise",
)
"""Arms are compared with each other only where these are the same."""
ORDERING = ("curriculum.", "scorer.")
CONTROLS: dict[str, Table] = {
    "random order": {"scorer.name": "random"},
    "reversed": {"curriculum.reverse": True},
}
NETWORK_ALONE = {"ontology": "none", "extract": False, "training.curve_size": 0}
"""Experiments measure the network: a curriculum changes neither the ontology nor the extractor."""
MAX_CELLS = 100_000


class Experiment(Options):
    """An experiment file."""

    seeds: int = Field(default=5, ge=1)
    controls: bool = False
    base: Table = {}  # noqa: RUF012
    vary: Table = {}  # noqa: RUF012
    arms: list[Table] = []  # noqa: RUF012


@dataclass(frozen=True)
class Cell:
    setting: str
    arm: str
    config: Config


def plan(
    file: Path | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    base: Sequence[Mapping[str, Any]] = (),
    *,
    seeds: int | None = None,
    controls: bool = False,
) -> list[Cell]:
    """Every cell, checked, and seed by seed. In each setting the first arm is the baseline."""
    experiment = Experiment.parse(read_toml(file) if file else {}, "")
    axes = flattened(experiment.vary) | flattened(vary or {})
    axes = {key: values if isinstance(values, list) else [values] for key, values in axes.items()}
    for key in (key for key, values in axes.items() if not values):
        raise InputError(f"{key} has no values to vary over. List some, as in 2..10.")
    named = (*SETTINGS, "curriculum.name")
    fixed = {
        key: axes.pop(key)[0] for key in list(axes) if len(axes[key]) == 1 and key not in named
    }
    below = [experiment.base, *base, fixed, NETWORK_ALONE]
    first_seed, seeds = resolve(*below).general.seed, seeds or experiment.seeds
    # Against no curriculum, only the curriculum may differ, or it would get another's credit.
    curricula = axes.get("curriculum.name", [])
    paced = "none" in curricula and len(curricula) > 1
    apart = [key for key in axes if key in SETTINGS or (paced and not key.startswith(ORDERING))]
    settings = _combinations({key: axes[key] for key in apart})
    arms = _arms(experiment, {key: values for key, values in axes.items() if key not in apart})
    if controls or experiment.controls:
        arms |= {
            f"{name}, {control}": arm | change
            for name, arm in arms.items()
            for control, change in CONTROLS.items()
            if resolve(*below, arm).curriculum.name != "none"
            if resolve(*below, arm | change) != resolve(*below, arm)
        }
    _refuse_twins({name: resolve(*below, settings[0], arm) for name, arm in arms.items()})
    if seeds * len(settings) * len(arms) > MAX_CELLS:
        raise InputError(f"The grid has over {MAX_CELLS:,} cells. Vary less at a time.")
    return [
        Cell(_name(setting) or "results", name, resolve(*below, setting, arm, {"seed": seed}))
        for seed in range(first_seed, first_seed + seeds)
        for setting in settings
        for name, arm in arms.items()
    ]


def _refuse_twins(arms: Mapping[str, Config]) -> None:
    seen: dict[str, str] = {}
    for name, config in arms.items():
        inert = ["router", *(["scorer", "curriculum"] if config.curriculum.name == "none" else [])]
        key = repr({k: value for k, value in config.table().items() if k not in inert})
        if seen.setdefault(key, name) != name:
            raise InputError(
                f"The arms '{seen[key]}' and '{name}' would train the same network. Vary "
                "something that changes it; with a preset, name the curricula with --curriculum."
            )


def _arms(experiment: Experiment, axes: dict[str, list[Any]]) -> dict[str, Table]:
    arms: dict[str, Table] = {}
    for listed in experiment.arms or [{}]:
        own = flattened({key: value for key, value in listed.items() if key != "name"})
        for combination in _combinations(axes):
            arm = own | combination
            if arm.get("curriculum.name") == "none":  # it has no buckets and no order
                arm = {k: v for k, v in arm.items() if not k.startswith(ORDERING) or v == "none"}
            varied = _name({key: value for key, value in arm.items() if key in combination})
            name = f"{listed['name']} {varied}".strip() if "name" in listed else _name(arm)
            arms[name or "as configured"] = arm
    if len(arms) == 1 or "none" in arms:
        arms = {"none": {"curriculum.name": "none"}} | arms
    if len(arms) == 1:
        raise InputError("There is nothing to compare. Try --curriculum none,baby-steps.")
    return arms


def _combinations(axes: Mapping[str, Sequence[Any]]) -> list[Table]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _name(choices: Table) -> str:
    return " ".join(
        str(value) if key in ("data", "curriculum.name") else f"{_short(key)}={value}"
        for key, value in choices.items()
    )


def _short(key: str) -> str:
    return key.removesuffix(".name").split(".")[-1]
