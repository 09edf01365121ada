"""The arms of a comparison: their names, their baseline and their controls."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from absakit import InputError
from absakit.training import Config, Table, flattened

ORDERING = ("curriculum.", "scorer.")
CONTROLS: dict[str, Table] = {
    "random order": {"scorer.name": "random"},
    "reversed": {"curriculum.reverse": True},
}
Arms = dict[str, Table]


def crossed(listed: Sequence[Table], axes: Mapping[str, Sequence[Any]]) -> Arms:
    """Each listed arm with each combination of the axes. The baseline comes first."""
    arms: Arms = {}
    for given, combination in product(listed or [{}], combinations(axes)):
        arm = flattened({key: value for key, value in given.items() if key != "name"}) | combination
        if arm.get("curriculum.name") == "none":
            arm = _unordered(arm)
        varied = named({key: value for key, value in arm.items() if key in combination})
        name = f"{given['name']} {varied}".strip() if "name" in given else named(arm)
        if arms.setdefault(name or "as configured", arm) != arm:
            raise InputError(f"Two arms are called '{name}'. Give each a name of its own.")
    if "none" in arms:
        return {"none": arms["none"]} | arms
    return {"none": _unordered(*arms.values())} | arms if len(arms) == 1 else arms


def _unordered(arm: Table) -> Table:
    """The same with no curriculum, and so with no buckets and no order."""
    rest = {key: value for key, value in arm.items() if not key.startswith(ORDERING)}
    return {"curriculum.name": "none"} | rest


def with_controls(arms: Arms, resolved: Callable[[Arms], dict[str, Config]]) -> Arms:
    """Adds each control that trains another network than the arms before it."""
    controls = {
        f"{name}, {control}": arms[name] | {"curriculum.name": config.curriculum.name} | change
        for name, config in resolved(arms).items()
        for control, change in CONTROLS.items()
    }
    every = arms | {name: arm for name, arm in controls.items() if name not in arms}
    first = {network(config): name for name, config in reversed(resolved(every).items())}
    return {name: arm for name, arm in every.items() if name in arms or name in first.values()}


def network(config: Config) -> str:
    """Equal for configs that train the same network."""
    table = config.table()
    stages = range(max(1, len(config.stages)))
    table["classifier"] = config.classifier.name, [config.stage_options(n).table() for n in stages]
    inert = ["router", "stages", *["extractor"] * (not config.general.extract)]
    if config.curriculum.name == "none":
        inert += ["scorer", "curriculum"]
    elif config.idle("scorer.name"):
        inert += ["scorer"]
    for option in config.curriculum.options.unused():
        table["curriculum"].pop(option)
    if config.general.protocol == "paper":
        table["training"] |= {"patience": None, "margin": None}
    if config.training.updates:
        table["training"] |= {"patience": None, "max_epochs": None}
    return repr({key: value for key, value in table.items() if key not in inert})


def refuse_twins(networks: Mapping[str, str]) -> None:
    seen: dict[str, str] = {}
    for name, key in networks.items():
        if seen.setdefault(key, name) != name:
            raise InputError(
                f"'{seen[key]}' and '{name}' would train the same network. Vary something that "
                "changes it, as in --curriculum none,baby-steps."
            )


def combinations(axes: Mapping[str, Sequence[Any]]) -> list[Table]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def named(choices: Table) -> str:
    return " ".join(
        str(value) if key in ("data", "curriculum.name") else f"{_short(key)}={value}"
        for key, value in choices.items()
    )


def _short(key: str) -> str:
    return key.removesuffix(".name").split(".")[-1]
