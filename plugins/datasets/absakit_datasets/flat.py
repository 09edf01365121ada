"""Output rows as a flat table, for the formats that have no nesting."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import tee
from typing import Any, TypeGuard

from absakit import LABELS

NESTED = "probabilities"
SPREAD = [f"{NESTED}.{label}" for label in LABELS]


class Untyped(str):
    """A cell from a format with no types, so it may be a number or a date."""

    __slots__ = ()


def table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[list[Any]]:
    """The header, then each row. Probabilities by label get a column for each."""
    spreading = NESTED in columns and not {*SPREAD} & {*columns}
    if spreading and "decided_by" not in columns:  # the column may be a user's own
        rows, ahead = tee(rows)
        spreading = all(_by_label(row[NESTED]) for row in ahead if row.get(NESTED) is not None)
    yield [name for c in columns for name in (SPREAD if spreading and c == NESTED else [c])]
    for row in rows:
        cells: list[Any] = []
        for column in columns:
            value = row.get(column)
            if spreading and column == NESTED:
                cells += map(value.get, LABELS) if _by_label(value) else [cell(value), None, None]
            else:
                cells.append(cell(value))
        yield cells


def cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _by_label(value: Any) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and value.keys() == {*LABELS}
