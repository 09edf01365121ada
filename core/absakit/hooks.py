"""The hooks that a plugin implements. Each returns light descriptors of its components."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pluggy

from absakit.options import Options

hookspec = pluggy.HookspecMarker("absa")
hookimpl = pluggy.HookimplMarker("absa")


@dataclass(frozen=True)
class Component:
    """`factory` is the function or class itself, or "module:name" to import it only when used."""

    name: str
    summary: str
    options: type[Options]
    factory: str | Callable[..., Any]


HOOKS = {
    "scorer": "absa_scorers",
    "curriculum": "absa_curricula",
    "classifier": "absa_classifiers",
    "router": "absa_routers",
    "extractor": "absa_extractors",
    "reader": "absa_readers",
    "writer": "absa_writers",
    "dataset": "absa_datasets",
    "preset": "absa_presets",
    "artifact": "absa_artifacts",
}
"""The hook for each kind of component. `absakit.protocols` says what its factory must be."""


@hookspec
def components() -> list[Component]:
    """The specification that all the hooks share: no arguments, and a list of components."""
    return []
