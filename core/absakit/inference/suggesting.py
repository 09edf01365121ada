"""Active selection: which unlabelled rows are most worth labelling next."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import log
from typing import Any, Literal

from pydantic import Field

from absakit.data import Account, StrPath, fields, focus
from absakit.data.records import Row
from absakit.data.sources import opened, refuse_ignored
from absakit.data.writing import beside
from absakit.errors import InputError
from absakit.inference import arguments
from absakit.inference.model import NEEDS_ASPECTS, Model, Prediction, advice
from absakit.inference.streaming import chunks
from absakit.opinions import Opinion
from absakit.options import InputOptions, Options
from absakit.progress import notice, task

HALF_DIFFICULTY = 20
"""The sentence length, in words, that counts as a difficulty of one half."""


class Ranking(Options):
    n: int = Field(ge=1)
    by: Literal["entropy", "margin"]
    difficulty: float = Field(ge=-1, le=1)


def suggest(
    model: Model,
    path: StrPath,
    n: int,
    *,
    by: Literal["entropy", "margin"] = "entropy",
    difficulty: float = 0.2,
    options: InputOptions | None = None,
) -> list[dict[str, Any]]:
    """The `n` best rows, best first, each with an empty `polarity` for the user to fill.

    A row's worth is `(1 - |w|) * uncertainty + w * length`, where `w` is `difficulty` and both
    terms lie in [0, 1]. A negative weight prefers easy rows.
    """
    options = arguments.one(model, Model, "The model").reading(options)
    ranking = Ranking.parse({"n": n, "by": by, "difficulty": difficulty}, "")
    account, seen = Account(), set[int]()

    def candidates(rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
        with task("Ranking") as advance:
            for chunk in chunks(map(_unless_labelled, rows)):
                for row, said in model.answer(chunk):
                    keys = {hash((p.text, p.start, p.category)): p for p in said}
                    new = [p for key, p in keys.items() if key not in seen]
                    seen.update(keys)
                    account.add(replace(row, left_out="repeated") if said and not new else row)
                    yield from (_candidate(row, p, ranking) for p in new)
                advance(len(chunk))

    with opened(path, options) as source:
        refuse_ignored(options, source.ignores | {"labels"}, f"picking from {source.format} files")
        best = heapq.nlargest(ranking.n, candidates(source.rows()), key=lambda row: row["worth"])
    left_out = f"Left out: {account.reasons()}. {advice(account.left_out)}".strip()
    if not seen:
        hint = "" if model.extractor else f" {NEEDS_ASPECTS}"
        raise InputError(f"{path} has no unlabelled row with an aspect. {left_out}{hint}")
    notice(f"Ranked {account.used:,} of {account.rows:,} rows. {left_out}")
    return best


def _unless_labelled(row: Row) -> Row:
    return replace(row, left_out="labelled") if (row.record.polarity or "").strip() else row


def _candidate(row: Row, said: Prediction, ranking: Ranking) -> dict[str, Any]:
    words = len(focus(Opinion(said.text, said.start, said.end)).text.split())
    worth = (1 - abs(ranking.difficulty)) * _uncertainty(said, ranking.by)
    worth += ranking.difficulty * words / (words + HALF_DIFFICULTY)
    # One label column, and nothing that would pass for a finished prediction.
    record = row.record
    ours = fields(Opinion(said.text, said.start, said.end, record.category or said.category))
    ours |= {
        "probabilities": said.probabilities,
        "predicted": said.polarity,
        "worth": round(worth, 6),
    }
    return beside(record.others(), ({"review_id": record.review} if record.review else {}) | ours)


def _uncertainty(prediction: Prediction, by: str) -> float:
    ranked = sorted(prediction.probabilities.values(), reverse=True)
    if by == "margin":
        return 1 - (ranked[0] - ranked[1])
    return -sum(p * log(p) for p in ranked if p > 0) / log(len(ranked))
