"""Predicts over a file of any length, a chunk at a time, keeping every row and column."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from absakit import extraction, files
from absakit.errors import InputError
from absakit.files import StrPath
from absakit.model import NEEDS_EXTRACTOR, Model, Prediction
from absakit.opinions import Opinion
from absakit.options import InputOptions
from absakit.progress import task
from absakit.rows import FIELDS, NO_ASPECT, Record, Row, resolve

COLUMNS = (*FIELDS, "probabilities", "decided_by", "left_out")
MOVED = "offsets moved"
CHUNK_OPINIONS = 1024
CHUNK_CHARACTERS = 200_000


def predict_file(
    model: Model, path: StrPath, output: StrPath | None, options: InputOptions | None = None
) -> Counter[str]:
    """Writes a row for each opinion. Counts those predicted, moved, and left out, by reason."""
    options = model.reading(options)
    files.spare(path, output)
    files.writer_for(output)
    counts: Counter[str] = Counter()
    with files.source(path) as file:
        reader = files.reader_for(file, options)[1]
        # Reading is quick, so a first pass finds a bad row before any time is spent on the rest.
        total, theirs = _survey(model, files.rows_of(reader, file, options))
        columns = list(files.beside(theirs, dict.fromkeys(COLUMNS)))

        def output_rows() -> Iterator[dict[str, Any]]:
            with task("Predicting", total) as advance:
                for chunk in chunks(files.rows_of(reader, file, options)):
                    for row, prediction in predict_rows(model, chunk):
                        counts[row.left_out or "predicted"] += 1
                        yield output_row(row, prediction)
                    counts.update(MOVED for row in chunk if row.moved)
                    advance(len(chunk))

        files.write(output_rows(), columns, output)
    return counts


def predict_text(
    model: Model,
    text: str,
    aspects: Sequence[str],
    category: str | None,
    output: StrPath | None,
    options: InputOptions | None = None,
) -> None:
    """The same for one text. With no aspects and no category, it extracts them."""
    records = [Record("the text", text, aspect, category=category) for aspect in aspects or [""]]
    rows = [resolve(record, model.reading(options)) for record in records]
    _survey(model, rows)
    files.write([output_row(*pair) for pair in predict_rows(model, rows)], COLUMNS, output)


def evaluate_file(
    model: Model, path: StrPath, options: InputOptions | None = None
) -> dict[str, Any]:
    """The model's scores on a labelled file."""
    data = files.read(path, model.reading(options), labelled=True)
    figures = model.evaluate(data.opinions) | {"data": data.summary()}
    if model.extractor:
        figures["extraction"] = extraction.evaluate(model, data.passages, data.opinions)
    return figures


def _survey(model: Model, rows: Iterable[Row]) -> tuple[int, dict[str, None]]:
    theirs: dict[str, None] = {}
    reasons: Counter[str | None] = Counter()
    for row in rows:
        reasons[row.left_out] += 1
        theirs.update(dict.fromkeys(row.record.kept()))
    if model.extractor is None and reasons.keys() - {"empty text"} == {NO_ASPECT}:
        raise InputError(NEEDS_EXTRACTOR)
    return reasons.total(), theirs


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


def predict_rows(model: Model, rows: Sequence[Row]) -> Iterator[tuple[Row, Prediction | None]]:
    """Each row with each of its predictions, or once with None if it was left out."""
    rows = list(rows)
    bare = [n for n, row in enumerate(rows) if row.left_out == NO_ASPECT and model.extractor]
    found = model.extract([rows[n].record.text for n in bare]) if bare else []
    for n, spans in zip(bare, found, strict=True):
        opinions = tuple(Opinion(rows[n].record.text, *span) for span in spans)
        rows[n] = replace(rows[n], opinions=opinions, left_out=None if spans else "no aspect found")
    predictions = iter(model.judge([opinion for row in rows for opinion in row.opinions]))
    for row in rows:
        yield from ((row, next(predictions)) for _ in row.opinions)
        if not row.opinions:
            yield row, None


def output_row(row: Row, prediction: Prediction | None) -> dict[str, Any]:
    record = row.record
    ours: dict[str, Any] = {name: getattr(prediction, name, None) for name in COLUMNS}
    if prediction is None:
        ours |= {name: getattr(record, name) for name in FIELDS if name != "polarity"}
    elif prediction.aspect is None and record.aspect != "NULL":
        ours["aspect"] = record.aspect or None
    ours["category"] = record.category or ours["category"]
    return files.beside(record.kept(), ours | {"left_out": row.left_out})
