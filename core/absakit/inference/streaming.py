"""Predicts over a file of any length, a chunk at a time, keeping every row and column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from absakit.data import Account, StrPath, check_output, write
from absakit.data.records import FIELDS, NO_ASPECT, Record, Row, resolve
from absakit.data.sources import as_path, opened, refuse_ignored
from absakit.data.writing import beside, within_limit
from absakit.errors import InputError
from absakit.inference import arguments
from absakit.inference.answering import answered
from absakit.inference.journal import Journal, journal_for
from absakit.inference.model import NEEDS_EXTRACTOR, Model, Prediction, advice
from absakit.options import InputOptions
from absakit.progress import notice, task

COLUMNS = (*FIELDS, "probabilities", "decided_by", "left_out", "row")
_NOT_NEEDED = ("polarity", "review", "phrase", "phrase_start", "phrase_end")
"""Prediction takes their columns for any other."""


def predict_file(
    model: Model,
    path: StrPath,
    output: StrPath | None,
    options: InputOptions | None = None,
    *,
    resume: bool = False,
    scheduler: str | None = None,
) -> Account:
    """Writes a row for each opinion, and one for each input row that has none."""
    if resume and output is None:
        raise InputError("--resume needs -o, since what was printed is not kept.")
    options = arguments.one(model, Model, "The model").reading(options)
    check_output(output, path)
    unlabelled = options.model_copy(
        update={"columns": dict.fromkeys(_NOT_NEEDED, "") | options.columns}
    )
    with opened(path, unlabelled) as source:
        refuse_ignored(
            options, source.ignores | {"labels"}, f"predicting from {source.format} files"
        )
        with journal_for(as_path(output) if output else None, resume=resume) as journal:
            return _predict(
                model, lambda: within_limit(source.rows(), options), output, journal, scheduler
            )


def predict_text(
    model: Model,
    text: str,
    aspects: Sequence[str],
    category: str | None,
    output: StrPath | None,
    options: InputOptions | None = None,
) -> Account:
    """The same for one text. With no aspects and no category, it extracts them."""
    options = model.reading(options)
    check_output(output)
    refuse_ignored(options, {"columns", "labels", "sheet", "encoding"}, "--text")
    records = [Record("the text", text, aspect, category=category) for aspect in aspects or [""]]
    rows = [resolve(record, options) for record in records]
    return _predict(model, lambda: within_limit(rows, options), output, Journal())


def _predict(
    model: Model,
    rows: Callable[[], Iterable[Row]],
    output: StrPath | None,
    journal: Journal,
    scheduler: str | None = None,
) -> Account:
    # Reading is quick, so a first pass finds a bad row before any time is spent on the rest.
    total, theirs = _survey(model, rows())
    account, lenient, numbers = Account(), InputOptions(keep_going=True), count()

    def output_rows() -> Iterator[dict[str, Any]]:
        with task("Predicting", total) as advance:
            for chunk in answered(model, rows(), journal, scheduler):
                for row, said in chunk:
                    (row,) = within_limit([row], lenient)  # extraction may have added aspects
                    account.add(row)
                    if not row.record.skipped:
                        place = {"row": next(numbers)}
                        for prediction in [None] if row.left_out else said:
                            yield output_row(row, prediction) | place
                advance(len(chunk))

    write(output_rows(), output, list(beside(theirs, dict.fromkeys(COLUMNS))))
    if remedy := advice(account.left_out):
        notice(remedy)
    return account


def _survey(model: Model, rows: Iterable[Row]) -> tuple[int, dict[str, None]]:
    theirs: dict[str, None] = {}
    account = Account()
    for row in rows:
        account.add(row)
        theirs.update(dict.fromkeys(row.record.kept()))
    if model.extractor is None and not account.used and account.left_out[NO_ASPECT]:
        raise InputError(NEEDS_EXTRACTOR)
    return account.rows, theirs


def output_row(row: Row, prediction: Prediction | None) -> dict[str, Any]:
    record = row.record
    ours: dict[str, Any] = {name: getattr(prediction, name, None) for name in COLUMNS}
    if prediction is None:
        ours |= record.as_written() | {"polarity": None}
    elif prediction.aspect is None and record.aspect != "NULL":
        ours["aspect"] = record.aspect or None
    if record.has_own_category and prediction is None:
        ours["category"] = None
    return beside(record.kept(), ours | {"left_out": row.left_out})
