"""Active selection: which unlabelled rows are most worth labelling next."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from math import log
from typing import Any, Literal

from absakit import files
from absakit.context import focus
from absakit.errors import InputError
from absakit.files import StrPath
from absakit.model import NEEDS_EXTRACTOR, Model, Prediction
from absakit.opinions import Opinion
from absakit.options import InputOptions
from absakit.progress import task
from absakit.streaming import chunks, output_row, predict_rows

HALF_DIFFICULTY = 20
"""The sentence length, in words, that counts as a difficulty of one half."""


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
    options = model.reading(options)
    seen: set[int] = set()

    def candidates(file: Any) -> Iterator[dict[str, Any]]:
        rows = files.rows_of(files.reader_for(file, options)[1], file, options)
        with task("Ranking") as advance:
            for chunk in chunks(row for row in rows if not (row.record.polarity or "").strip()):
                for row, p in predict_rows(model, chunk):
                    if p is None or (key := hash((p.text, p.start, p.category))) in seen:
                        continue
                    seen.add(key)
                    words = len(focus(Opinion(p.text, p.start, p.end)).text.split())
                    length = words / (words + HALF_DIFFICULTY)
                    worth = (1 - abs(difficulty)) * _uncertainty(p, by) + difficulty * length
                    guess = {"polarity": None, "predicted": p.polarity, "worth": round(worth, 6)}
                    # One label column, and nothing that would pass for a finished prediction.
                    record = replace(row.record, columns=row.record.others(), polarity=None)
                    cells = output_row(replace(row, record=record), p) | guess
                    review = {"review_id": record.review} if record.review else {}
                    yield review | {
                        k: v for k, v in cells.items() if k not in ("decided_by", "left_out")
                    }
                advance(len(chunk))

    with files.source(path) as file:
        best = heapq.nlargest(n, candidates(file), key=lambda row: row["worth"])
    if not seen:
        hint = "" if model.extractor else f" {NEEDS_EXTRACTOR.split('. ', 1)[1]}"
        raise InputError(f"{path} has no unlabelled row with an aspect.{hint}")
    return best


def _uncertainty(prediction: Prediction, by: str) -> float:
    ranked = sorted(prediction.probabilities.values(), reverse=True)
    if by == "margin":
        return 1 - (ranked[0] - ranked[1])
    return -sum(p * log(p) for p in ranked if p > 0) / log(len(ranked))
