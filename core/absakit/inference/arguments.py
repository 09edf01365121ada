"""The one check of what the Python API is given, so that it never answers another question."""

from collections.abc import Iterable, Mapping, Set
from typing import Any, TypeVar

from absakit.data.records import Record, resolve
from absakit.errors import InputError
from absakit.opinions import Opinion
from absakit.options import InputOptions

T = TypeVar("T")


def one(value: Any, kind: type[T], name: str) -> T:
    if not isinstance(value, kind):
        raise InputError(f"{name} is {value!r:.60}, not {kind.__name__}.")
    return value


def listed(values: Any, kind: type[T], name: str, length: int | None = None) -> list[T]:
    """A list from anything that yields `kind` in an order: a list, an array, a generator."""
    table = hasattr(values, "columns")  # looping over one gives its columns, not its rows
    if table or isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(
            f"Give the {name} as a list, not as {type(values).__name__}: "
            "[one] for a single one, or table['column'] for a table."
        )
    items = [one(value, kind, f"Item {index}") for index, value in enumerate(values)]
    if length not in (None, len(items)):
        raise InputError(f"The {name} must have the same length as the texts.")
    return items


def texts(values: Any) -> list[str]:
    """A missing one, as None or a table's NaN, is refused, as is one that no file could hold."""
    items = listed(values, str, "texts")
    _readable(items)
    return items


def opinions(values: Any) -> list[Opinion]:
    items = listed(values, Opinion, "opinions")
    _readable([opinion.text for opinion in items])
    return items


def _readable(items: list[str]) -> None:
    options = InputOptions()
    for text, index in {text: index for index, text in enumerate(items)}.items():
        resolve(Record(f"item {index}", text), options)
