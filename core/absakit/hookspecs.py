"""The hooks that a plugin implements. Each takes no arguments and gives light descriptors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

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


class Hooks(Protocol):
    """`absakit.protocols` says what each kind's factory must be."""

    @hookspec
    def absa_scorers(self) -> list[Component]:
        """Scorers give each opinion a difficulty."""

    @hookspec
    def absa_curricula(self) -> list[Component]:
        """Curricula say what each stage trains on. Their options extend `CurriculumOptions`."""

    @hookspec
    def absa_classifiers(self) -> list[Component]:
        """Classifiers learn to judge an aspect."""

    @hookspec
    def absa_routers(self) -> list[Component]:
        """Routers choose between the network's answer and the ontology's."""

    @hookspec
    def absa_extractors(self) -> list[Component]:
        """Extractors learn to find the aspects of a text."""

    @hookspec
    def absa_readers(self) -> list[Component]:
        """Readers know a file format by its content, and give its rows."""

    @hookspec
    def absa_writers(self) -> list[Component]:
        """Writers are named after the file extension that they write."""

    @hookspec
    def absa_datasets(self) -> list[Component]:
        """Data sets give a training file and a test file, for `--data`."""

    @hookspec
    def absa_presets(self) -> list[Component]:
        """Presets give a config file, for `--preset`."""

    @hookspec
    def absa_models(self) -> list[Component]:
        """Ready models give a run's folder, which then works by name."""

    @hookspec
    def absa_artifacts(self) -> list[Component]:
        """Artifacts add a file, such as a plot, to each run's folder."""

    @hookspec
    def absa_commands(self) -> list[Component]:
        """Commands join `absa`. Each is a function or a group of them, as Typer takes them."""

    @hookspec
    def absa_functions(self) -> list[Component]:
        """Functions join `absakit` itself, as `absakit.analyse` does."""


HOOKS = {
    name.removeprefix("absa_").removesuffix("s").replace("curricula", "curriculum"): name
    for name in vars(Hooks)
    if name.startswith("absa_")
}
"""The hook for each kind of component."""
