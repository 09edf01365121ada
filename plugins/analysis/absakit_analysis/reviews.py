"""An export's reviews, or those in a file of predictions. Every row is a review or has a reason."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from absakit import LABELS, InputError, Prediction, read
from absakit.data import FIELDS, Row, StrPath, beside, fields, opened, refuse_ignored
from absakit.inference import COLUMNS, NONE_FOUND
from absakit.options import InputOptions

OURS = (*COLUMNS, "topic")
_NOT_IN_AN_EXPORT = dict.fromkeys({*FIELDS, "ordinal"} - {"text"}, "")
"""There, a column called "from" or "sentiment" is like any other."""


@dataclass(slots=True)
class Review:
    row: int
    text: str
    cells: Mapping[str, Any]
    left_out: str | None = None
    opinions: list[Prediction] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    """One for each opinion."""


@dataclass
class Export:
    name: str
    rows: list[Review]
    skipped: Counter[str]
    """Titles and repeated headers, which are no rows of data."""

    @property
    def reviews(self) -> list[Review]:
        return [row for row in self.rows if not row.left_out]

    @property
    def left_out(self) -> Counter[str]:
        return self.skipped + Counter(row.left_out for row in self.rows if row.left_out)

    @cached_property
    def columns(self) -> list[str]:
        return list({name: None for row in self.rows for name in row.cells})

    def require_reviews(self) -> None:
        if not self.reviews:
            reasons = ", ".join(f"{n:,} {reason}" for reason, n in self.left_out.items())
            raise InputError(f"{self.name} has no review to read (left out: {reasons or 'none'}).")

    @property
    def header(self) -> list[str]:
        return list(beside(dict.fromkeys(self.columns), dict.fromkeys(OURS)))

    def output_rows(self) -> Iterator[dict[str, Any]]:
        """As `absa predict` writes them, with the topic."""
        theirs = dict(zip(self.columns, self.header, strict=False))
        blank, predicted = dict.fromkeys(self.header), [*FIELDS, "probabilities", "decided_by"]
        for review in self.rows:
            row = blank | {theirs[name]: cell for name, cell in review.cells.items()}
            row |= {"text": review.text, "row": review.row}
            for opinion, topic in zip(review.opinions, review.topics, strict=True):
                yield row | {name: getattr(opinion, name) for name in predicted} | {"topic": topic}
            if not review.opinions:
                yield row | {"left_out": review.left_out or NONE_FOUND}


def read_export(path: StrPath, options: InputOptions) -> Export:
    if options.implicit or options.labels or options.columns.keys() - {"text", "review"}:
        raise InputError(
            "The model finds every opinion, so --implicit, --labels and a --column other than "
            "text or review have no effect here. Leave them out."
        )
    columns = _NOT_IN_AN_EXPORT | {"text": "*"} | options.columns
    with opened(path, options.model_copy(update={"columns": columns})) as source:
        refuse_ignored(options, source.ignores, f"{source.format} files")
        export, known = Export(source.name, [], Counter()), set[tuple[str | None, str]]()
        for row in source.rows():
            record = row.record
            if record.skipped:
                export.skipped[record.skipped] += 1
                continue
            if record.columns.get("decided_by"):
                raise InputError(f"{source.name} holds predictions. Use `absa report` on it.")
            reason = None if row.left_out in ("no aspect", "implicit") else row.left_out
            if not reason and (record.review or record.aspect):  # a row for each of its labels
                reason = "review repeated" if (record.review, record.text) in known else None
                known.add((record.review, record.text))
            export.rows.append(Review(len(export.rows), record.text, record.kept(), reason))
    return export


def read_predictions(path: StrPath) -> Export:
    data = read(path, InputOptions(implicit=True, keep_going=True))
    export, last = Export(str(path).rpartition("/")[2], [], Counter()), None
    for row in data.rows:
        if row.record.skipped:
            export.skipped[row.record.skipped] += 1
            continue
        said, number = _prediction(row), row.record.columns.get("row")
        if not (said and export.rows and _belongs(said, export.rows[-1], number, last)):
            cells = {k: v for k, v in row.record.others().items() if k.split(".")[0] not in OURS}
            reason = row.left_out or ("no polarity" if row.opinions and not said else None)
            reason = None if reason == NONE_FOUND else reason
            export.rows.append(Review(len(export.rows), row.record.text, cells, reason))
        export.rows[-1].opinions += [said] if said else []
        last = number
    if not any(review.opinions for review in export.rows):
        raise InputError(f"{path} holds no predictions. Write some with `absa predict -o`.")
    return export


def _belongs(said: Prediction, review: Review, number: Any, last: Any) -> bool:
    """A file of given aspects had a row for each, so there a new row need not be a new review."""
    if said.text != review.text or not review.opinions:
        return False
    places = {(p.start, p.phrase_start, p.category) for p in review.opinions}
    again = (said.start, said.phrase_start, said.category) in places
    return not again or (number is not None and number == last)


def _prediction(row: Row) -> Prediction | None:
    if row.left_out or not row.opinions or row.opinions[0].polarity not in LABELS:
        return None
    return Prediction(**fields(row.opinions[0]), probabilities={}, decided_by="", index=0)
