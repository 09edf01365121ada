"""Reads and writes users' files through whichever plugin knows the format."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from absakit import labels, registry
from absakit.errors import AbsaError, InputError
from absakit.opinions import Opinion, Passage, Span, class_mix
from absakit.options import InputOptions
from absakit.rows import FIELDS, NO_ASPECT, Row, fields, refuse, resolve
from absakit.storage import atomic

MAX_FILE = 2 * 1024**3
StrPath = str | os.PathLike[str]


@dataclass
class Data:
    """A file's usable opinions, and an account of everything else in it."""

    format: str
    opinions: list[Opinion] = field(default_factory=list)
    columns: list[Mapping[str, Any]] = field(default_factory=list)
    """Each opinion's other cells."""
    passages: list[Passage] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    moved: int = 0

    def summary(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "opinions": len(self.opinions),
            "labels": class_mix(self.opinions),
            "left_out": dict(self.left_out),
            "offsets_moved": self.moved,
            "texts": len(self.passages),
            "texts_without_aspects": sum(not passage.spans for passage in self.passages),
        }

    def write(self, path: StrPath) -> None:
        """Converts the opinions to the format that the extension names; with none, the texts."""
        rows = [
            beside(other, fields(opinion))
            | ({"review_id": opinion.review} if opinion.review else {})
            for opinion, other in zip(self.opinions, self.columns, strict=True)
        ]
        rows = rows or [fields(Opinion(passage.text)) for passage in self.passages]
        write(rows, columns_of(rows), path)


def existing(path: StrPath) -> Path:
    file = Path(path)
    if not file.is_file():
        what = "is a folder, not a file" if file.is_dir() else "does not exist"
        raise InputError(f"{file} {what}. Check the path.")
    if file.stat().st_size > MAX_FILE:
        raise InputError(f"{file} is over the limit of 2 GiB. Split it.")
    return file


@contextmanager
def source(path: StrPath) -> Iterator[Path]:
    """A file that can be read twice. "-" is standard input, and a pipe will do too."""
    if path != "-" and not Path(path).is_fifo():
        yield existing(path)
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder) / "input"
        with (
            copy.open("wb") as out,
            sys.stdin.buffer if path == "-" else Path(path).open("rb") as src,
        ):
            shutil.copyfileobj(src, out)
        yield existing(copy)


def reader_for(path: Path, options: InputOptions) -> tuple[str, Any]:
    """The name of the file's format, and a reader for it."""
    readers = {}
    for entry in registry.of_kind("reader"):
        with suppress(AbsaError):  # a reader that fails to import must not stop the others
            readers[entry.name] = entry.load()(path, options)
    claims = {name: reader.claim() for name, reader in readers.items()}
    if not any(claims.values()):
        raise InputError(f"No installed reader knows the format of {path}. See `absa list reader`.")
    name = max(claims, key=claims.__getitem__)
    return name, readers[name]


def rows_of(reader: Any, path: Path, options: InputOptions) -> Iterator[Row]:
    for record in reader.records():
        yield resolve(replace(record, where=f"{record.where} of {path.name}"), options)


def read(path: StrPath, options: InputOptions | None = None, *, labelled: bool = False) -> Data:
    """Reads a whole file. If it must be `labelled`, rows without a label are left out."""
    options = options or InputOptions()
    with source(path) as file:
        name, reader = reader_for(file, options)
        rows = list(rows_of(reader, file, options))
    if (
        labelled
        and "polarity" not in options.columns
        and any(row.record.columns.get("decided_by") for row in rows)
    ):
        raise InputError(
            f"{file.name} holds a model's predictions, which are not true labels. Name the column "
            "that has those with --column polarity=NAME."
        )
    spellings = [labels.spelling(row.record.polarity) for row in rows]
    meaning, data = labels.meanings(spellings, options, file.name), Data(name)
    spans: dict[tuple[str, str | None], set[Span]] = {}
    for row, label in zip(rows, spellings, strict=True):
        record, reason = row.record, row.left_out
        if row.opinions or reason in (NO_ASPECT, "implicit"):
            marked = spans.setdefault((record.text, record.review), set())
            marked.update(opinion.span for opinion in row.opinions if opinion.span)
        if reason == NO_ASPECT and not label:
            continue  # a text that holds no opinion is not a lost one
        if not reason and label and label not in meaning:
            message = (
                f"the label {record.polarity!r} is unknown. Map it: --labels {label}=POLARITY."
            )
            reason = refuse(record, options, "unknown label", message).left_out
        if reason := reason or _unusable(row, meaning.get(label), labelled):
            data.left_out[reason] += 1
            continue
        data.opinions += [replace(opinion, polarity=meaning.get(label)) for opinion in row.opinions]
        data.columns += [record.others()] * len(row.opinions)
        data.moved += row.moved
    data.passages = [Passage(text, tuple(sorted(s)), review) for (text, review), s in spans.items()]
    if labelled and not data.opinions:
        reasons = ", ".join(f"{count} {reason}" for reason, count in data.left_out.items())
        raise InputError(
            f"{file.name} has no labelled opinions{f' (left out: {reasons})' if reasons else ''}. "
            "Each row needs a text, a polarity and an aspect (or a category, with --implicit). "
            "`absa data FILE` shows what was understood."
        )
    return data


def _unusable(row: Row, polarity: str | None, labelled: bool) -> str | None:
    if polarity == "conflict":
        return "conflict"
    if polarity is None:
        return "no label" if labelled else None
    return "ambiguous aspect" if len(row.opinions) > 1 else None


def beside(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """A user's cells and then ours. One of theirs with a name of ours is renamed, never lost."""
    row = {}
    for name, value in theirs.items():
        renamed = name
        while renamed.casefold() in ours or (renamed != name and renamed in theirs):
            renamed = f"input_{renamed}"
        row[renamed] = value
    return row | dict(ours)


def columns_of(rows: Iterable[Mapping[str, Any]]) -> Sequence[str]:
    return list({name: None for row in rows for name in row}) or FIELDS


def writer_for(path: StrPath | None) -> Any:
    extension = "jsonl" if path is None else Path(path).suffix.removeprefix(".").lower()
    if extension not in (known := [entry.name for entry in registry.of_kind("writer")]):
        raise InputError(f"Can't write {path}. End its name in one of: .{', .'.join(known)}.")
    return registry.find("writer", extension).load()


def write(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], path: StrPath | None) -> None:
    """Writes in the format that the extension names, or JSON Lines to standard output."""
    writer = writer_for(path)
    if path is None:
        writer(rows, columns, sys.stdout.buffer)
        return
    with atomic(Path(path)) as draft, draft.open("wb") as out:
        writer(rows, columns, out)


def spare(source: StrPath, output: StrPath | None) -> None:
    """Refuses an output that would replace its own input."""
    paths = [Path(path) for path in (source, output) if path and Path(path).exists()]
    if len(paths) == 2 and paths[0].samefile(paths[1]):
        raise InputError(f"{output} is the input file. Choose another name for the output.")
