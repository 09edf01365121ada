"""The one rule for where we may write: never over an input, and only in folders that we began."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from absakit import storage
from absakit.data.sources import StrPath, as_path
from absakit.errors import InputError

RUN_FILES = ("config.toml", "versions.json", "predictions.jsonl", "model", "metrics.json")


def standard_output(*inputs: StrPath | None) -> None:
    if any(_identity(sys.stdout) & _identity(source) for source in inputs):
        raise InputError("Standard output goes to the input file. Send it to another.")


def output_file(path: StrPath, *inputs: StrPath | None) -> Path:
    """Where to write, checked before any work. The input "-" is standard input."""
    file = as_path(path).resolve()  # a link stays a link, and its target is written
    if file.exists() and not file.is_file():
        raise InputError(f"{path} is a folder or a device. Give the name of a file to write.")
    above = next(folder for folder in file.parents if folder.exists())
    if not above.is_dir() or not all(os.access(p, os.W_OK) for p in (above, file) if p.exists()):
        raise InputError(f"{path} can't be written there. Choose another place for the output.")
    if any(_identity(file) & _identity(source) for source in inputs):
        raise InputError(f"{path} is the input file. Choose another name for the output.")
    for run in file.parents:
        if file.relative_to(run).parts[0] in RUN_FILES and (run / "model/model.json").is_file():
            raise InputError(f"{path} is part of the run {run}. Choose another name.")
    storage.clear_drafts(above)
    return file


def _identity(file: StrPath | IO[Any] | None) -> set[tuple[int, int]]:
    """The same for one file by any route. Empty for what is no regular file."""
    file = sys.stdin if file == "-" else file
    with suppress(OSError, ValueError):
        if file is not None:
            found = (
                Path(file).stat()
                if isinstance(file, str | os.PathLike)
                else os.fstat(file.fileno())
            )
            return {(found.st_dev, found.st_ino)} if stat.S_ISREG(found.st_mode) else set()
    return set()


@contextmanager
def output_folder(folder: Path, kind: str, *, unmarked: str | None = None) -> Iterator[Path]:
    """Holds a folder for this process alone, and yields the mark that says that it is ours.

    It must be new, empty, or marked by an earlier command of this `kind`. The released version
    left no mark, so its folders are known by a file that matches `unmarked`. A folder in which
    nothing was written is left as it was found.
    """
    from filelock import FileLock, Timeout

    mark, lock, made = folder / f".absakit-{kind}", folder / ".absakit-lock", not folder.exists()

    def contents() -> set[Path]:
        return set(folder.iterdir()) - {mark, lock}

    ours = mark.is_file() or (unmarked and any(folder.glob(unmarked)))
    if not (made or ours or (folder.is_dir() and not contents())):
        raise InputError(
            f"{folder} is not empty, and is no {kind} to go on with. Choose another --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another {kind} is writing to {folder}. Choose another --out.") from None
    try:
        with held:
            mark.touch()
            for inside in {draft.parent for draft in folder.rglob(".*.draft")}:
                storage.clear_drafts(inside)
            yield mark
    finally:
        lock.unlink(missing_ok=True)
        if not contents():
            mark.unlink(missing_ok=True)
        if made and not any(folder.iterdir()):
            folder.rmdir()
