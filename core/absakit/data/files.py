"""Whole files, read with their labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from absakit.data import labels
from absakit.data.account import Account
from absakit.data.records import NO_ASPECT, Row, fields, refuse
from absakit.data.sources import StrPath, as_path, opened, refuse_ignored
from absakit.data.splits import Examples
from absakit.data.writing import beside, check_output, within_limit, write
from absakit.errors import InputError
from absakit.opinions import LABELS, Opinion, Passage, Span, class_mix
from absakit.options import InputOptions


@dataclass(frozen=True)
class Data:
    """Every row of some files. One that is used gives opinions, or is a text that has none."""

    format: str
    rows: Sequence[Row]
    paths: Sequence[StrPath] = ()

    @cached_property
    def account(self) -> Account:
        account = Account()
        for row in self.rows:
            account.add(row)
        return account

    @property
    def left_out(self) -> Counter[str]:
        return self.account.left_out

    @cached_property
    def opinions(self) -> list[Opinion]:
        return [opinion for row in self.rows if not row.left_out for opinion in row.opinions]

    @cached_property
    def columns(self) -> list[Mapping[str, Any]]:
        """Each opinion's other cells."""
        return [row.record.others() for row in self.rows if not row.left_out for _ in row.opinions]

    @cached_property
    def passages(self) -> list[Passage]:
        spans: dict[tuple[str, str | None], set[Span]] = {}
        for row in self.rows:
            if row.opinions or row.left_out in (None, NO_ASPECT, "implicit"):
                marked = spans.setdefault((row.record.text, row.record.review), set())
                marked.update(opinion.span for opinion in row.opinions if opinion.span)
        return [Passage(text, tuple(sorted(own)), review) for (text, review), own in spans.items()]

    @property
    def examples(self) -> Examples:
        return Examples(self.opinions, self.passages)

    def summary(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "rows": self.account.rows,
            "rows_used": self.account.used,
            "opinions": len(self.opinions),
            "labels": class_mix(self.opinions),
            "left_out": dict(self.left_out),
            "offsets_moved": self.account.moved,
            "texts": len(self.passages),
            "texts_without_aspects": sum(not passage.spans for passage in self.passages),
        }

    def write(self, path: StrPath) -> None:
        """Converts every row and column to the format that the extension names."""
        check_output(path, *self.paths)
        rows = [row for row in within_limit(self.rows, InputOptions()) if not row.record.skipped]
        reasons = any(row.left_out for row in rows)
        write((cells for row in rows for cells in _converted(row, reasons)), path)


def _converted(row: Row, reasons: bool) -> Iterator[dict[str, Any]]:
    record, theirs = row.record, row.record.others()
    added: dict[str, Any] = {"review_id": record.review} if record.review else {}
    added |= {"left_out": row.left_out} if reasons else {}
    if row.opinions and not row.left_out:
        found = [fields(opinion) for opinion in row.opinions]
    else:
        found = [record.as_written() | {"polarity": record.polarity or None}]
    for ours in found:
        if record.aspect is None and not row.opinions and record.category:
            # It may be a product's. Beside an empty aspect it would pass for an implicit opinion.
            theirs, ours["category"] = beside(theirs, {"category": record.category}), None
        elif row.left_out == "implicit" or (row.opinions and ours["aspect"] is None):
            ours |= {"aspect": None if ours["category"] else "NULL", "start": None, "end": None}
        yield beside(theirs, ours | added)


def read(
    path: StrPath | Sequence[StrPath],
    options: InputOptions | None = None,
    *,
    labelled: bool = False,
) -> Data:
    """Reads a whole file, or several as one. If it must be `labelled`, other rows are left out."""
    return read_each([path], options, labelled=labelled)[0]


def read_each(
    groups: Sequence[StrPath | Sequence[StrPath]], options: InputOptions | None, *, labelled: bool
) -> list[Data]:
    """`read` for each group of files. An option must mean something to one of them."""
    options, found, ignored = InputOptions.given(options), [], set(InputOptions.model_fields)
    for group in groups:
        paths: list[Any] = list(group) if isinstance(group, list | tuple) and group else [group]
        rows, formats = [], dict[str, None]()
        for path in paths:
            with opened(path, options) as source:
                rows += _with_labels(list(source.rows()), options, source.name, labelled)
            formats[source.format], ignored = None, ignored & source.ignores
        kept = [path if path == "-" else as_path(path).absolute() for path in paths]
        found.append(Data(", ".join(formats), rows, kept))
    refuse_ignored(options, ignored, f"{found[0].format} files")
    return found


def _with_labels(rows: list[Row], options: InputOptions, name: str, labelled: bool) -> list[Row]:
    predicted = any(row.record.columns.get("decided_by") for row in rows)
    if labelled and predicted and "polarity" not in options.columns:
        raise InputError(
            f"{name} holds a model's predictions, which are not true labels. Name the column "
            "that has those with --column polarity=NAME."
        )
    spellings = [labels.spelling(row.record.polarity) for row in rows]
    meaning = labels.meanings(spellings, options, name)
    rows = [
        _labelled(*pair, meaning, options, labelled) for pair in zip(rows, spellings, strict=True)
    ]
    if labelled and not (account := Data("", rows).account).opinions:
        raise InputError(
            f"{name} has no labelled opinions (left out: {account.reasons()}). "
            "Each row needs a text, a polarity and an aspect (or a category, with --implicit). "
            "`absa data FILE` shows what was understood."
        )
    return rows


def _labelled(
    row: Row, label: str, meaning: Mapping[str, str], options: InputOptions, required: bool
) -> Row:
    record, polarity = row.record, meaning.get(label)
    if not label and "decided_by" in record.columns and (reason := record.columns.get("left_out")):
        return Row(record, left_out=str(reason))  # as `absa predict` gave it
    if row.left_out:  # but a text that holds no opinion is not a lost one
        return Row(record) if row.left_out == NO_ASPECT and not label else row
    if label and polarity is None:
        message = f"the label {record.polarity!r} is unknown. Map it: --labels {label}=POLARITY."
        return replace(row, left_out=refuse(record, options, "unknown label", message).left_out)
    if polarity is None:
        return replace(row, left_out="no label") if required else row
    if polarity not in LABELS or len(row.opinions) > 1:
        return replace(row, left_out="ambiguous aspect" if polarity in LABELS else "conflict")
    return replace(row, opinions=(replace(row.opinions[0], polarity=polarity),))
