"""Runs the named checks on an installed component."""

import json
import subprocess
import sys
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

import tomli_w

from absakit import registry
from absakit.authoring import contracts
from absakit.authoring.contracts import expect
from absakit.errors import AbsaError, InputError, unknown
from absakit.hookspecs import HOOKS
from absakit.registry import Choice

HEAVY = {"jax", "keras", "matplotlib", "nltk", "openvino", "owlready2", "pandas", "scipy"}
HEAVY |= {"sklearn", "tensorflow", "torch", "transformers"}


def run_checks(
    name: str, options: Mapping[str, Any] | None = None, kind: str | None = None
) -> dict[str, str | None]:
    """Each check's name, with what went wrong or None. The name may be `KIND/NAME`."""
    if "/" in name:
        kind, name = name.split("/", 1)
    entry = _find(name, kind)
    choice = Choice(name, entry, entry.options.parse(options or {}, entry.kind))
    checks: contracts.Checks = {
        "light import": lambda: _light(entry),
        "options round-trip": lambda: _round_trip(choice),
    }
    checks |= contracts.OF_KIND[entry.kind](choice)
    return {check: _problem(run) for check, run in checks.items()}


def _find(name: str, kind: str | None) -> registry.Entry:
    if kind and kind not in contracts.OF_KIND:
        raise unknown("kind to check", kind, contracts.OF_KIND)
    known = [entry for one in contracts.OF_KIND for entry in registry.of_kind(one)]
    kinds = [kind] if kind else sorted({e.kind for e in known if name in (e.name, e.qualified)})
    if len(kinds) > 1:
        raise InputError(f"Say which '{name}': {' or '.join(f'{k}/{name}' for k in kinds)}.")
    if not kinds:
        raise unknown("component", name, (e.name for e in known), registry.breakages())
    return registry.find(kinds[0], name)


def _problem(check: Callable[[], object]) -> str | None:
    try:
        check()
    except AbsaError as error:
        return str(error)
    except Exception as error:
        return f"It raised {type(error).__name__}: {error}"
    return None


def _light(entry: registry.Entry) -> None:
    script = (
        "import sys, pkgutil; plugin = pkgutil.resolve_name(sys.argv[1]); "
        "getattr(plugin, sys.argv[2], list)(); print(); print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, entry.plugin, HOOKS[entry.kind]]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    heavy = ", ".join(sorted(HEAVY.intersection(loaded)))
    expect(not heavy, f'Its entry point imports {heavy}. Give the factory as "module:name".')


def _round_trip(choice: Choice) -> None:
    table = choice.options.table()
    for stored in (tomllib.loads(tomli_w.dumps(table)), json.loads(json.dumps(table))):
        same = choice.entry.options.parse(stored, choice.entry.kind) == choice.options
        expect(same, "Its options come back changed from a config file.")
