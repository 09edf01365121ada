"""Gives each review its opinions: from a model, or from an earlier report on the same texts."""

import json
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from time import perf_counter

from absakit import InputError, Prediction, load, storage
from absakit.data import StrPath, foreign
from absakit.inference import NONE_FOUND, NOT_ENGLISH, folder_of
from absakit.progress import notice, task
from absakit_analysis.reviews import Export, Review

FOREIGN_SHARE = 0.1
"""With more reviews than this in other languages, the file calls for the multilingual model."""
CHUNK = 150_000
"""Characters that the model gets at once."""
LONG = 120
"""Seconds of waiting that are worth a word about the faster model."""


def mostly_english(reviews: Sequence[Review]) -> bool:
    sample = reviews[:: len(reviews) // 1000 + 1]
    return sum(foreign(review.text) for review in sample) <= FOREIGN_SHARE * len(sample)


def key_of(export: Export, model: StrPath) -> str:
    """It changes whenever the opinions could."""
    checksums = folder_of(model) / "model/checksums.json"
    texts = (storage.digest(row.text, row.left_out) for row in export.rows)
    return storage.digest(checksums.is_file() and storage.file_digest(checksums), *texts)


def predict(export: Export, name: StrPath) -> None:
    model = load(name)
    if model.extractor is None:
        raise InputError(f"{name} can't find opinions. Train it with `absa run --extract`.")
    for review in export.reviews:
        review.left_out = NOT_ENGLISH if model.unfamiliar(review.text) else None
    export.require_reviews()
    reviews, chunk, size, done = export.reviews, list[Review](), 0, 0
    total, start = sum(len(review.text) for review in reviews), perf_counter()
    with task(f"Reading {len(reviews):,} reviews with {name}", total) as advance:
        for review in reviews:
            chunk.append(review)
            size += len(review.text)
            if size >= CHUNK or review is reviews[-1]:
                for prediction in model.predict([review.text for review in chunk]):
                    chunk[prediction.index].opinions.append(prediction)
                left = (perf_counter() - start) * (total - size) / size
                if not done and left > LONG:
                    faster = " --model general-fast is several times as fast." * (name == "general")
                    notice(f"About {left / 60:.0f} minutes are left.{faster}")
                advance(size)
                chunk, size, done = [], 0, done + size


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
