"""Output rows as a flat table, for the formats that have no nesting."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from absakit import LABELS


def table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[list[Any]]:
    """The header, then each row. `probabilities` becomes a column for each label."""
    spread = [f"probabilities.{label}" for label in LABELS]
    yield [name for c in columns for name in (spread if c == "probabilities" else [c])]
    for row in rows:
        cells: list[Any] = []
        for column in columns:
            value = row.get(column)
            if column == "probabilities":
                cells += [value[label] if value else None for label in LABELS]
            elif isinstance(value, dict | list):
                cells.append(json.dumps(value, ensure_ascii=False))
            else:
                cells.append(value)
        yield cells
