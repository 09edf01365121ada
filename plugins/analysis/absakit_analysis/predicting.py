"""Gives each review its opinions: from a model, or from an earlier report on the same texts."""

import json
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from time import perf_counter

from absakit import InputError, Prediction, load, storage
from absakit.data import NO_ASPECT, Record, Row, StrPath, foreign
from absakit.inference import NONE_FOUND, Journal, answered, digest_of
from absakit.progress import notice, task
from absakit_analysis.reviews import Export, Review

FOREIGN_SHARE = 0.1
"""With more reviews than this in other languages, the file calls for the multilingual model."""
LONG = 120
"""Seconds of waiting that are worth a word about the faster model."""


def mostly_english(reviews: Sequence[Review]) -> bool:
    sample = reviews[:: len(reviews) // 1000 + 1]
    return sum(foreign(review.text) for review in sample) <= FOREIGN_SHARE * len(sample)


def key_of(export: Export, model: StrPath) -> str:
    """It changes whenever the opinions could."""
    texts = (storage.digest(row.text, row.left_out) for row in export.rows)
    return storage.digest(digest_of(model), *texts)


def predict(export: Export, name: StrPath, journal: Journal, scheduler: str | None) -> None:
    model = load(name)
    if model.extractor is None:
        raise InputError(f"{name} can't find opinions. Train it with `absa run --extract`.")
    reviews, done, start = export.reviews, 0, perf_counter()
    total, waiting = sum(len(review.text) for review in reviews), iter(reviews)
    rows = (Row(Record("", review.text), left_out=NO_ASPECT) for review in reviews)
    with task(f"Reading {len(reviews):,} reviews with {name}", total) as advance:
        for chunk in answered(model, rows, journal, scheduler):
            for (row, said), review in zip(chunk, waiting, strict=False):
                review.opinions = said
                review.left_out = None if row.left_out == NONE_FOUND else row.left_out
            size = sum(len(row.record.text) for row, _ in chunk)
            if not done and (left := (perf_counter() - start) * (total - size) / size) > LONG:
                faster = " --model general-fast is several times as fast." * (name == "general")
                notice(f"About {left / 60:.0f} minutes are left.{faster}")
            advance(size)
            done += size
    export.require_reviews()


def recall(export: Export, opinions: Path) -> None:
    names = [field.name for field in fields(Prediction) if field.name not in ("text", "index")]
    with opinions.open("rb") as lines:
        for row in map(json.loads, lines):
            review = export.rows[row["row"]]
            if row["polarity"]:
                own = {name: row[name] for name in names}
                review.opinions.append(Prediction(text=review.text, index=review.row, **own))
            elif row["left_out"] != NONE_FOUND:
                review.left_out = row["left_out"]
