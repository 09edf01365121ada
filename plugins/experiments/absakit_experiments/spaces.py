"""Search spaces, read off the components' options classes."""

from collections.abc import Sequence
from math import log
from typing import Any

from hyperopt import hp

from absakit import InputError
from absakit.options import unknown
from absakit.training import Config

SECTIONS = ("scorer", "curriculum", "classifier", "training")


def space(config: Config, params: Sequence[str], *, staged: bool) -> dict[str, Any]:
    """From `KIND`, `KIND.KEY` and `KIND.KEY=LOW..HIGH`, to hyperopt's expression for each key."""
    found = {}
    for param in params:
        path, _, limits = param.partition("=")
        section, _, key = path.partition(".")
        if section not in SECTIONS:
            raise unknown("tunable kind", section, SECTIONS)
        if not key and (limits or section == "training"):
            raise InputError(f"Name the option to tune, as in --param {section}.KEY=LOW..HIGH.")
        chosen = getattr(config, section)
        options = getattr(chosen, "options", chosen)
        fields = options.model_json_schema()["properties"]
        if key and key not in fields:
            raise unknown("option", path, (f"{section}.{name}" for name in fields))
        for name in [key] if key else _by_default(fields):
            label = f"{section}.{name}"
            expression = _expression(label, fields[name], getattr(options, name), limits)
            if (
                expression is not None
                and (idle := config.idle(label))
                and not (staged and idle.cause == "stages")
            ):
                raise InputError(f"{label} has no effect {idle.reason}, so it can't be tuned.")
            if expression is not None:
                found[label] = expression
            elif key:
                raise InputError(f"{label} has no range to search. Give one: {label}=LOW..HIGH.")
    if not found:
        raise InputError("There is nothing to tune. Name an option with --param KIND.KEY.")
    return found


def _by_default(fields: dict[str, Any]) -> list[str]:
    """Those with a search range, and if a component's own have none, all of its own too."""
    ranged = [name for name, field in fields.items() if "search" in field]
    own = [name for name in fields if name not in ("k", "balanced", "reverse")]
    return ranged if set(ranged) & set(own) else ranged + own


def _expression(label: str, field: dict[str, Any], value: Any, limits: str) -> Any:
    field = field | next(iter(field.get("anyOf", [])), {})
    if "enum" in field or field.get("type") == "boolean":
        return hp.choice(label, field.get("enum", [False, True]))
    if field.get("type") not in ("integer", "number"):
        return None
    if limits:
        try:
            low, high = sorted(map(float, limits.split("..")))
        except ValueError:
            raise InputError(f"Write the range of {label} as LOW..HIGH, not {limits}.") from None
    else:
        # Where there is no bound, look within a factor of four of the present value.
        near = sorted([value / 4, value * 4]) if value else [None, None]
        floor = field.get("minimum", field.get("exclusiveMinimum", near[0]))
        ceiling = field.get("maximum", field.get("exclusiveMaximum", near[1]))
        low, high = field.get("search", (floor, ceiling))
        if low is None or high is None:
            return None
    if field["type"] == "integer":
        low, high = low + ("exclusiveMinimum" in field), high - ("exclusiveMaximum" in field)
        return hp.uniformint(label, round(low) - 0.49, round(high) + 0.49)
    if low > 0 and (field.get("log") or high / low >= 100):
        return hp.loguniform(label, log(low), log(high))
    return hp.uniform(label, low, high)
