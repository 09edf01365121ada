"""Has a model answer any number of rows in order: a chunk at a time, here or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from operator import attrgetter
from threading import Lock
from typing import Any

from absakit import storage
from absakit.data.records import Record, Row
from absakit.errors import AbsaError
from absakit.inference import saving
from absakit.inference.cluster import connect
from absakit.inference.journal import Journal
from absakit.inference.model import Model, Prediction
from absakit.opinions import Opinion

CHUNK_OPINIONS = 2048
CHUNK_CHARACTERS = 400_000
_PLACE = attrgetter("start", "end", "category")
_SAID = ("start", "end", "category", "polarity", "phrase_start", "phrase_end")
_ONE_AT_A_TIME = Lock()
Brief = list[tuple[str | None, list[Any]]]
"""For each row, why it is left out and what was said of it. It holds none of the text."""


def chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Groups that are large enough to batch well, and small enough to keep memory flat."""
    chunk: list[Row] = []
    opinions = characters = 0
    for row in rows:
        chunk.append(row)
        opinions += max(1, len(row.opinions))
        characters += len(row.record.text)
        if opinions >= CHUNK_OPINIONS or characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, opinions, characters = [], 0, 0
    if chunk:
        yield chunk


def answered(
    model: Model, rows: Iterable[Row], journal: Journal, scheduler: str | None = None
) -> Iterator[list[tuple[Row, list[Prediction]]]]:
    """`model.answer` for each chunk. A chunk that the journal has is not asked again."""
    waiting: deque[tuple[list[Row], str, Callable[[], Brief]]] = deque()

    def finished(leaving: int) -> Iterator[list[tuple[Row, list[Prediction]]]]:
        while len(waiting) > leaving:
            chunk, key, result = waiting.popleft()
            journal.keep(key, brief := result())
            yield [_in_full(row, *own) for row, own in zip(chunk, brief, strict=True)]

    with ExitStack() as stack:
        client = stack.enter_context(connect(scheduler)) if scheduler else None
        for chunk in chunks(rows):
            bare = [Row(Record("", row.record.text), row.opinions, row.left_out) for row in chunk]
            asked = [(row.record.text, row.left_out, *map(_PLACE, row.opinions)) for row in bare]
            key = storage.digest(model.digest, asked)
            result: Callable[[], Brief] = partial(_brief, model, bare)
            if kept := journal.recall(key):
                result = partial(list, kept)
            elif client:
                result = client.submit(
                    _on_a_worker, model.name, model.digest, bare, pure=False
                ).result
            waiting.append((chunk, key, result))
            yield from finished(2 * len(client.nthreads()) + 1 if client else 0)
        yield from finished(0)


def _brief(model: Model, rows: list[Row]) -> Brief:
    values = attrgetter(*_SAID, "probabilities", "decided_by")
    return [(row.left_out, list(map(values, said))) for row, said in model.answer(rows)]


def _in_full(row: Row, left_out: str | None, said: list[Any]) -> tuple[Row, list[Prediction]]:
    text, opinions, predictions = row.record.text, [], []
    for start, end, category, polarity, first, last, odds, by in said:
        opinions.append(o := Opinion(text, start, end, category, None, None, first, last))
        head = text, o.aspect, start, end, category, polarity
        predictions.append(Prediction(*head, odds, by, 0, o.phrase, first, last))
    return Row(row.record, tuple(opinions), left_out, row.moved), predictions


def _on_a_worker(name: str, digest: str, rows: list[Row]) -> Brief:
    with _ONE_AT_A_TIME:  # a model uses all of a worker's cores itself
        return _brief(_loaded(name, digest), rows)


@cache
def _loaded(name: str, digest: str) -> Model:
    if saving.digest_of(name) != digest:
        raise AbsaError(f"A worker lacks {name}, or has another. Copy it there, to the same path.")
    return saving.load(name)
