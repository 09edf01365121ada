"""Finds the installed plugins. Each is loaded on its own, so a broken one harms no other."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from absakit.errors import AbsaError, InputError, unknown
from absakit.hookspecs import HOOKS, Component, Hooks
from absakit.options import CurriculumOptions, Options
from absakit.progress import notice


@dataclass(frozen=True)
class Entry:
    """An installed component, or a plugin's failure to offer one."""

    kind: str
    name: str
    distribution: str
    summary: str = ""
    options: type[Options] = Options
    factory: Any = None
    error: str | None = None
    plugin: str = ""
    """The entry point's module."""

    @property
    def qualified(self) -> str:
        return f"{self.distribution}:{self.name}"

    def load(self) -> Any:
        """Imports the factory, with whatever heavy libraries it needs."""
        if not isinstance(self.factory, str):
            return self.factory
        try:
            return pkgutil.resolve_name(self.factory)
        except Exception as error:
            message = f"The {self.kind} '{self.qualified}' failed to load: {_cause(error)}."
            raise AbsaError(f"{message} Reinstall {self.distribution}.") from error

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """For a component that nobody asked for by name: its failure is reported, and no more."""
        try:
            yield
        except (Exception, SystemExit) as error:
            notice(f"The {self.kind} '{self.qualified}' failed, and is skipped: {_cause(error)}")


@dataclass(frozen=True)
class Choice:
    """A chosen component and its options."""

    name: str
    entry: Entry
    options: Any

    def build(self) -> Any:
        return self.entry.load()(self.options)

    def table(self) -> dict[str, Any]:
        return {"name": self.name, **self.options.table()}


@cache
def entries() -> tuple[Entry, ...]:
    points = sorted(entry_points(group="absa"), key=lambda p: (_distribution(p), p.name))
    distinct = {point.value: point for point in reversed(points)}
    found = [entry for point in distinct.values() for entry in _offered(point)]
    order = [*HOOKS, "plugin"]
    return tuple(sorted(found, key=lambda e: (order.index(e.kind), e.name, e.distribution)))


def of_kind(kind: str) -> list[Entry]:
    return [entry for entry in entries() if entry.kind == kind and not entry.error]


def find(kind: str, name: str, prefer: str | None = None) -> Entry:
    """The component with this plain or qualified name. `prefer` settles a clash."""
    matches = [entry for entry in of_kind(kind) if name in (entry.name, entry.qualified)]
    matches = [entry for entry in matches if entry.distribution == prefer] or matches
    if len(matches) > 1:
        choices = " or ".join(entry.qualified for entry in matches)
        raise InputError(f"More than one {kind} is called '{name}'. Choose {choices}.")
    if not matches:
        raise unknown(kind, name, (entry.name for entry in of_kind(kind)), breakages())
    return matches[0]


def breakages() -> str:
    """What to add to "unknown name": the name may belong to a plugin that failed."""
    return "".join(f"\nThe plugin {e.qualified} is broken: {e.error}" for e in entries() if e.error)


def _offered(point: EntryPoint) -> Iterator[Entry]:
    distribution = _distribution(point)
    manager = pluggy.PluginManager("absa")
    manager.add_hookspecs(Hooks)
    try:
        plugin = point.load()
        manager.register(plugin, distribution)
    except (Exception, SystemExit) as error:
        yield Entry("plugin", point.name, distribution, error=_cause(error))
        return
    for name, value in vars(plugin).items():
        marked = manager.parse_hookimpl_opts(plugin, name)
        if marked and (marked["specname"] or name) not in HOOKS.values():
            problem = str(unknown("hook", name, HOOKS.values()))
            yield Entry("plugin", point.name, distribution, error=problem)
        elif not marked and name.startswith("absa_") and callable(value):
            yield Entry("plugin", point.name, distribution, error=f"{name} lacks @hookimpl.")
    for kind, hook in HOOKS.items():
        try:
            for offer in getattr(manager.hook, hook)():
                yield from (_entry(kind, component, point) for component in offer)
        except (Exception, SystemExit) as error:
            yield Entry(kind, point.name, distribution, error=_cause(error))


def _entry(kind: str, component: Component, point: EntryPoint) -> Entry:
    if not isinstance(component, Component):
        raise TypeError(f"{HOOKS[kind]} must return a list of Component")
    base = CurriculumOptions if kind == "curriculum" else Options
    if not issubclass(component.options, base):
        problem = f"Its options must extend absakit.{base.__name__}."
        return Entry(kind, component.name, _distribution(point), error=problem)
    return Entry(kind, distribution=_distribution(point), plugin=point.value, **vars(component))


def _distribution(point: EntryPoint) -> str:
    return point.dist.name if point.dist else point.module


def _cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
