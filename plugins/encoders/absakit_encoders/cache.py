"""What is kept by key: small results of training texts, and exported networks."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from absakit import storage
from absakit.progress import task
from absakit.storage import atomic, cache_folder


def recall(cache: str, key: str) -> bytes | None:
    """An entry, or None if it is absent or damaged."""
    try:
        stored = (cache_folder(cache) / key[:2] / key).read_bytes()
    except OSError:
        return None
    return stored[4:] if stored[:4] == _stamp(key, stored[4:]) else None


def remember(cache: str, key: str, value: bytes) -> None:
    """A full or read-only disk costs only the entry."""
    with suppress(OSError), atomic(cache_folder(cache) / key[:2] / key) as draft:
        draft.write_bytes(_stamp(key, value) + value)


def _stamp(key: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(4)


def prepared(
    cache: str, key: str, name: str, make: Callable[[Path], None], kept: int | None = None
) -> Path:
    """A folder that `make` fills once. A damaged one is made again.

    Of a cache's other folders, only the `kept` that were used last stay.
    """
    folder = cache_folder(cache) / key[:32]
    if storage.intact(folder):
        with suppress(OSError):
            os.utime(folder)
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not storage.intact(folder):
            storage.remove(folder)
            storage.clear_drafts(folder.parent)
            with task(f"Preparing {name}, once"), atomic(folder) as draft:
                draft.mkdir()
                make(draft)
                storage.seal(draft)
    with suppress(OSError):  # another process may be clearing it too
        others = sorted(folder.parent.glob("[0-9a-f]" * 32), key=os.path.getmtime)
        for stale in others[:-kept] if kept else ():
            storage.remove(stale)
    return folder
