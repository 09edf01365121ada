"""Writing that is all or nothing, and reading that notices damage."""

import hashlib
import json
import os
import platform
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from platformdirs import user_cache_path

from absakit.errors import InputError

_CHECKSUMS = "checksums.json"
_DRAFT = f"absakit-{zlib.crc32(platform.node().encode()):08x}"
"""With the process's number, this tells whose a draft is, even on a shared disk."""


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("ABSA_CACHE") or user_cache_path("absakit")) / name


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    path = folder / f".{_DRAFT}.{os.getpid()}.{uuid4().hex[:8]}.draft"
    try:
        yield path
    finally:
        remove(path)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a draft path to make a file or folder at. It becomes `path` only on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _draft(path.parent) as draft:
        yield draft
        draft.replace(path)


@contextmanager
def scratch() -> Iterator[Path]:
    """A private temporary folder."""
    clear_drafts(Path(tempfile.gettempdir()))
    with _draft(Path(tempfile.gettempdir())) as folder:
        folder.mkdir(0o700)
        yield folder


def clear_drafts(folder: Path) -> None:
    """Removes what killed processes left there."""
    for draft in list(folder.glob(f".{_DRAFT}.*.draft")):
        from psutil import pid_exists

        with suppress(OSError, ValueError):
            if not pid_exists(int(draft.name.split(".")[2])):
                remove(draft)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, "utf-8", "backslashreplace")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")


def read_json(path: Path, *keys: str) -> Any:
    """With `keys`, an object that has them."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        value = json.loads(path.read_bytes())
        if all(key in value for key in keys):
            return value
    raise InputError(f"{path} is missing or damaged. Restore it from a copy.")


def digest(*parts: object) -> str:
    """A key that changes whenever any part does. Parts must have a stable `repr`."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seal(folder: Path) -> None:
    """Records the checksum of every file in a folder, for `intact`."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    write_json(folder / _CHECKSUMS, {p.relative_to(folder).as_posix(): _crc(p) for p in files})


def intact(folder: Path, *, unread: str | None = None) -> bool:
    """Whether the files are as sealed, but for those named `unread`, which the caller won't use."""
    try:
        recorded = read_json(folder / _CHECKSUMS)
        files = {folder / name: crc for name, crc in recorded.items() if Path(name).name != unread}
        return all(path.is_file() and _crc(path) == crc for path, crc in files.items())
    except (OSError, InputError, AttributeError):
        return False


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc
