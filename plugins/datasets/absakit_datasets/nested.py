"""A JSON object that holds a text and a list of its opinions.

The lists of MEMD, TSA-MD, PyABSA, Label Studio and doccano all come down to a table's fields.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from absakit.data import Record
from absakit_datasets import columns
from absakit_datasets.words import Words

LISTS = (
    "opinions",
    "labels",
    "label",
    "aspects",
    "targets",
    "quadruples",
    "triplets",
    "entities",
    "annotations",
    "spans",
)
_NAMES = columns.USUAL | {
    "aspect": (*columns.USUAL["aspect"], "text"),
    "phrase": (*columns.USUAL["phrase"], "opinion"),
    "start": (*columns.USUAL["start"], "begin", "startoffset"),
    "end": (*columns.USUAL["end"], "endoffset"),
    "polarity": (*columns.USUAL["polarity"], "labels"),
}
_FIELDS = {
    name: field
    for field, names in _NAMES.items()
    if field not in ("text", "review")
    for name in names
}


def unpacked(row: dict[str, Any]) -> tuple[dict[str, Any], str | None]:
    """The object with its text at the top, and the key of its opinions if it has any."""
    if isinstance(row.get("data"), dict):  # Label Studio: the first annotation counts
        done = [
            x
            for x in row.get("annotations") or []
            if isinstance(x, dict) and not x.get("was_cancelled")
        ]
        spans = (
            [x.get("value") if isinstance(x, dict) else x for x in done[0].get("result", [])]
            if done
            else []
        )
        return row["data"] | {"id": row.get("id"), "opinions": spans}, "opinions"
    row = {"text" if key == "raw_words" else key: value for key, value in row.items()}
    lists = {key: value for key, value in row.items() if isinstance(value, list)}
    known = (
        key
        for key, value in lists.items()
        if key.casefold() in LISTS and not any(isinstance(x, str) for x in value)
    )
    like = (key for key, value in lists.items() if value and "polarity" in _flat(value[0]))
    return row, next(known, None) or next(like, None)


def opinions(text: Record, items: list[Any], key: str) -> Iterator[Record]:
    """`text` is the object's own record, without the list."""
    for item in items:
        fields = _flat(item)
        if not fields.keys() & {"aspect", "start", "category"}:
            problem = (
                f"'{key}' holds {str(item)[:60]!r}, which names no aspect, offsets or category."
            )
            yield replace(text, problem=problem)
            continue
        counted = {
            name: _in_words(fields.pop(name))
            for name in ("aspect", "phrase")
            if isinstance(fields.get(name), dict)
        }
        if None in counted.values() or any(isinstance(x, dict | list) for x in fields.values()):
            yield replace(
                text, problem=f"'{key}' holds {str(item)[:60]!r}, in a form that is unknown."
            )
            continue
        found = columns.record(
            text.where, fields | {"text": text.text}, {name: name for name in (*fields, "text")}
        )
        if counted:
            words = Words(text.where, text.text)
            found = words.record(
                counted.get("aspect"),
                counted.get("phrase"),
                category=found.category,
                polarity=found.polarity,
            )
        elif not found.aspect and found.start is None:
            found = replace(found, aspect="NULL")
        yield replace(found, review=text.review, columns=text.columns, understood=text.understood)
    if not items:
        yield text


def _flat(item: Any) -> dict[str, Any]:
    if isinstance(item, list) and len(item) == 3 and isinstance(item[0], int):  # doccano
        return dict(zip(("start", "end", "polarity"), item, strict=True))
    if not isinstance(item, dict):
        return {}
    within = item["location"] if isinstance(item.get("location"), dict) else {}
    named = {
        _FIELDS.get(columns.plain(key)): value for key, value in reversed((item | within).items())
    }
    if isinstance(labels := named.get("polarity"), list) and len(labels) == 1:
        named["polarity"] = labels[0]
    return {field: value for field, value in named.items() if field}


def _in_words(span: Mapping[str, Any]) -> tuple[int, int] | None:
    first, end = span.get("from"), span.get("to")
    return (first, end - 1) if isinstance(first, int) and isinstance(end, int) else None
