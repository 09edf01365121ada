"""Whole files, read with their labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from absakit.data import labels
from absakit.data.account import Account
from absakit.data.records import NO_ASPECT, Record, Row, fields, refuse
from absakit.data.sources import StrPath, as_path, opened, refuse_ignored
from absakit.data.splits import Examples
from absakit.data.writing import beside, check_output, within_limit, write
from absakit.errors import InputError
from absakit.opinions import LABELS, Opinion, Passage, class_mix
from absakit.options import InputOptions

AMBIGUOUS = "ambiguous aspect"
UNCHECKED = "not checked"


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
        texts: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
        for row in self.rows:
            if row.opinions or row.left_out in (None, NO_ASPECT, "implicit"):
                texts[row.record.text, row.record.review].append(row)
        # A kind of label that a file never uses is missing from it, which is not "none".
        phrased = {row.file for row in self.rows if row.phrased}
        implying = {row.file for row in self.rows if any(not o.span for o in row.opinions)}
        doubted = {row.record.text for row in self.rows if row.left_out == UNCHECKED}
        return [
            Passage(
                text,
                tuple(sorted({o.span for row in rows for o in row.opinions if o.span})),
                review,
                partial=text in doubted or all(_partial(row) for row in rows),
                phrases=all(
                    row.phrased if row.opinions else row.file in phrased and not row.left_out
                    for row in rows
                ),
                implicit=any(row.file in implying for row in rows)
                and not any(row.left_out and not any(o.span for o in row.opinions) for row in rows),
                unplaced=sum(row.left_out == AMBIGUOUS for row in rows),
            )
            for (text, review), rows in texts.items()
        ]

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
            "phrases": sum(bool(opinion.phrase_span) for opinion in self.opinions),
            "phrases_not_found": sum(
                bool(row.opinions and row.record.phrase and not row.phrased) for row in self.rows
            ),
            "texts": len(self.passages),
            "texts_without_aspects": sum(not passage.spans for passage in self.passages),
        }

    def write(self, path: StrPath) -> None:
        """Converts every row and column to the format that the extension names."""
        check_output(path, *self.paths)
        rows = [row for row in within_limit(self.rows, InputOptions()) if not row.record.skipped]
        reasons = any(row.left_out for row in rows)
        write((cells for row in rows for cells in _converted(row, reasons)), path)


def _unfound(record: Record) -> str | None:
    return None if record.phrase == "NULL" else record.phrase


def _partial(row: Row) -> bool:
    return str(row.record.columns.get("partial")).strip().casefold() in ("true", "yes", "1", "x")


def _unchecked(record: Record) -> bool:
    """In a table with this column, a label is a model's guess until someone marks it."""
    marks = (cell for name, cell in record.columns.items() if name.strip().casefold() == "checked")
    return any(str(cell or "").strip().casefold() in ("", "no", "false", "0") for cell in marks)


def _converted(row: Row, reasons: bool) -> Iterator[dict[str, Any]]:
    record, theirs = row.record, row.record.others()
    if record.polarity and labels.spelling(record.polarity).isdigit():  # such as stars, once mapped
        theirs = {name: cell for name, cell in record.columns.items() if cell != record.review}
    if reasons and (theirs.get("left_out") or None) == row.left_out:
        theirs.pop("left_out", None)
    added: dict[str, Any] = {"review_id": record.review} if record.review else {}
    added |= {"left_out": row.left_out} if reasons else {}
    if row.opinions and not row.left_out:
        found = [fields(o) | {"phrase": o.phrase or _unfound(record)} for o in row.opinions]
    else:
        found = [record.as_written() | {"polarity": record.polarity or None}]
    for ours in found:
        if record.aspect is None and not row.opinions and record.category:
            # It may be a product's. Beside an empty aspect it would pass for an implicit opinion.
            theirs, ours["category"] = beside(theirs, {"category": record.category}), None
        elif row.left_out == "implicit" or (row.opinions and ours["aspect"] is None):
            ours |= {
                "aspect": None if ours["category"] or ours["phrase"] else "NULL",
                "start": None,
                "end": None,
            }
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
    groups: Sequence[StrPath | Sequence[StrPath]],
    options: InputOptions | None,
    *,
    labelled: bool,
    asked: Set[str] | None = None,
) -> list[Data]:
    """`read` for each group of files. An option `asked` for must mean something to one."""
    options, found, ignored = InputOptions.given(options), [], set(InputOptions.model_fields)
    for group in groups:
        paths: list[Any] = list(group) if isinstance(group, list | tuple) and group else [group]
        rows, formats = list[Row](), dict[str, None]()
        for path in paths:
            with opened(path, options) as source:
                own = _with_labels(list(source.rows()), options, source.name, labelled)
            rows += own if not rows else [replace(row, file=len(rows)) for row in own]
            formats[source.format], ignored = None, ignored & source.ignores
        kept = [path if path == "-" else as_path(path).absolute() for path in paths]
        found.append(Data(", ".join(formats), rows, kept))
    refuse_ignored(
        options, ignored if asked is None else ignored & asked, f"{found[0].format} files"
    )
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
    if labelled and all(row.left_out == UNCHECKED for row in rows) and rows:
        raise InputError(f"No row of {name} is checked. Put yes under `checked` in those that are.")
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
    if _unchecked(record) and not record.skipped:
        return Row(record, left_out=UNCHECKED)
    if row.left_out:  # but a text that holds no opinion is not a lost one
        return Row(record) if row.left_out == NO_ASPECT and not label else row
    if label and polarity is None:
        message = f"the label {record.polarity!r} is unknown. Map it: --labels {label}=POLARITY."
        return replace(row, left_out=refuse(record, options, "unknown label", message).left_out)
    if polarity is None:
        return replace(row, left_out="no label") if required else row
    if polarity not in LABELS or len(row.opinions) > 1:
        return replace(row, left_out=AMBIGUOUS if polarity in LABELS else "conflict")
    return replace(row, opinions=(replace(row.opinions[0], polarity=polarity),))
