"""Opens a user's file, by any route, through whichever plugin knows its format."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from absakit import registry, storage
from absakit.data.records import ABOVE_HEADER, Row, resolve
from absakit.errors import InputError
from absakit.options import InputOptions
from absakit.progress import notice

MAX_FILE = 2 * 1024**3
StrPath = str | os.PathLike[str]
_FLAGS = {"columns": "--column", "labels": "--labels", "sheet": "--sheet", "encoding": "--encoding"}


def as_path(path: StrPath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give a path, not {type(path).__name__}. Save a table to a file first.")
    return Path(path)


def existing(path: StrPath) -> Path:
    file = as_path(path)
    if not file.is_file():
        what = "is a folder, not a file" if file.is_dir() else "does not exist"
        raise InputError(f"{file} {what}. Check the path.")
    if file.stat().st_size > MAX_FILE:
        raise InputError(f"{file} is over the limit of 2 GiB. Split it.")
    return file


@dataclass
class Source:
    name: str
    format: str
    reader: Any
    options: InputOptions
    passes: int = 0

    @property
    def ignores(self) -> set[str]:
        return set(getattr(self.reader, "ignores", ()))

    def rows(self) -> Iterator[Row]:
        """Every row, from the start. Each has its opinions or a reason."""
        self.passes += 1
        for record in self.reader.records():
            record = replace(record, where=f"{record.where} of {self.name}")
            if record.skipped == ABOVE_HEADER and self.passes == 1:
                notice(f"Skipped {record.where}, above the header: {record.text[:80]!r}")
            yield resolve(record, self.options)


def refuse_ignored(options: InputOptions, ignored: set[str], what: str) -> None:
    for option in sorted(option for option in ignored if getattr(options, option)):
        raise InputError(f"{_FLAGS[option]} has no effect on {what}. Leave it out.")


@contextmanager
def opened(path: StrPath, options: InputOptions) -> Iterator[Source]:
    """The path "-" is standard input. A pipe will do too, and so will a gzipped file."""
    with ExitStack() as stack:
        file = as_path(path)
        if path == "-":
            file = stack.enter_context(_copy(sys.stdin.buffer, "standard input"))
        elif file.is_fifo():
            file = stack.enter_context(_copy(stack.enter_context(file.open("rb")), file.name))
        with existing(file).open("rb") as raw:
            if raw.peek(2).startswith(b"\x1f\x8b"):
                name = file.stem if file.suffix.lower() == ".gz" else file.name
                file = stack.enter_context(_copy(gzip.GzipFile(fileobj=raw), name))
        yield _claimed(file, options)


@contextmanager
def _copy(stream: IO[bytes] | gzip.GzipFile, name: str) -> Iterator[Path]:
    """A file that can be read twice."""
    with storage.scratch() as folder, (folder / name).open("wb") as copy:
        # Where an open file has a path of its own, it needs no name, so not even a kill leaves it.
        if (handle := Path(f"/proc/{os.getpid()}/fd/{copy.fileno()}")).exists():
            (folder / name).unlink()
            (folder / name).symlink_to(handle)
        try:
            while block := stream.read(1 << 20):
                if copy.tell() + len(block) > MAX_FILE:
                    raise InputError(f"{name} is over the limit of 2 GiB. Split it.")
                copy.write(block)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{name} can't be unpacked ({error}). Copy it again.") from None
        copy.flush()
        yield folder / name


def _claimed(file: Path, options: InputOptions) -> Source:
    claims = []
    for entry in registry.of_kind("reader"):
        with entry.isolated():
            reader = entry.load()(file, options)
            claims.append((int(reader.claim()), Source(file.name, entry.name, reader, options)))
    claim, source = max(claims, key=lambda pair: pair[0], default=(0, None))
    if not claim or source is None:
        with file.open("rb") as raw:
            why = "It has NUL bytes, so it may not be text. " * (b"\0" in raw.read(65_536))
        raise InputError(
            f"No installed reader knows the format of {file.name}. {why}See `absa list reader`."
        )
    return source
