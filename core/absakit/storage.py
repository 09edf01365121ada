"""Writing that is all or nothing, and reading that notices damage."""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from platformdirs import user_cache_path

_CHECKSUMS = "checksums.json"


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("ABSA_CACHE") or user_cache_path("absakit")) / name


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a draft path to make a file or folder at. It becomes `path` only on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        remove(draft)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, "utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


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


def intact(folder: Path) -> bool:
    try:
        recorded = read_json(folder / _CHECKSUMS)
        files = {folder / name: crc for name, crc in recorded.items()}
        return all(path.is_file() and _crc(path) == crc for path, crc in files.items())
    except (OSError, ValueError, AttributeError):
        return False


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


def recall(cache: str, key: str) -> bytes | None:
    """A cache entry, or None if it is absent or damaged."""
    try:
        stored = (cache_folder(cache) / key[:2] / key).read_bytes()
    except OSError:
        return None
    return stored[4:] if stored[:4] == _stamp(key, stored[4:]) else None


def remember(cache: str, key: str, value: bytes) -> None:
    """Stores a cache entry. A full or read-only disk costs only the entry."""
    with suppress(OSError), atomic(cache_folder(cache) / key[:2] / key) as draft:
        draft.write_bytes(_stamp(key, value) + value)


def _stamp(key: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(4)
