"""JSON Lines, and the JSON list that people often have instead."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any

from absakit import InputError
from absakit.data import Record
from absakit_datasets import columns, nested
from absakit_datasets.text import TextFile


class JsonLines(TextFile):
    ignores = ("sheet",)

    def claim(self) -> int:
        looks = re.match(r'(\[\s*)?\{\s*"[^"\n]*"\s*:', self.head)
        return 4 if looks or self.named(".jsonl", ".ndjson", ".json") else 0

    def records(self) -> Iterator[Record]:
        values = self._values()
        top = list(islice(values, columns.HEADER_DEPTH))
        objects = [nested.unpacked(row)[0] for _, row in top if isinstance(row, dict)]
        names = list({name: None for row in objects for name in row})
        cells = [list(map(row.get, names)) for row in objects]
        options = columns.with_text(names, cells, self.options, self.path.name)

        @lru_cache(maxsize=64)
        def layout(keys: tuple[str, ...]) -> dict[str, str]:
            return columns.layout(keys, options, self.path.name)

        seen: dict[str, None] = {}
        for where, row in chain(top, values):
            if not isinstance(row, dict):
                problem = "there is no valid JSON object. Write one whole object on each line."
                yield Record(where, str(row), problem=problem)
                continue
            row, listed = nested.unpacked(row)
            items = row.pop(listed) if listed else None
            seen.update(dict.fromkeys(row))
            fields = layout(tuple(row))
            record = columns.record(where, row, fields)
            if several := [key for key in fields.values() if isinstance(row[key], dict | list)]:
                problem = f"'{several[0]}' holds several values. Write a line for each opinion."
                record = replace(record, problem=problem)
            if listed and not record.problem:
                yield from nested.opinions(record, items or [], listed)
            else:
                yield record
        if seen:  # one line may lack a key, but not every line
            columns.require(list(seen), options, self.path.name)

    def _values(self) -> Iterator[tuple[str, Any]]:
        if not self.head.startswith("["):
            yield from ((where, _parsed(line)) for where, line in self.filled_lines())
        elif isinstance(items := _parsed("".join(self.lines())), list):
            yield from ((f"item {number}", item) for number, item in enumerate(items, 1))
        else:
            raise InputError(f"{self.path.name} is no valid JSON list. Write one object a line.")


def _parsed(text: str) -> Any:
    """The value, or the text itself if it is not JSON. NaN, as pandas writes it, is empty."""
    try:
        return json.loads(text, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return text


def write(rows: Iterable[Mapping[str, Any]], names: Sequence[str], out: IO[bytes]) -> None:
    for row in rows:
        line = json.dumps(row, ensure_ascii=False, default=str)
        # Some readers end a line at these, and terminals obey the others.
        line = re.sub("[\x7f-\x9f\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line)
        out.write(line.encode(errors="backslashreplace") + b"\n")
    out.flush()
