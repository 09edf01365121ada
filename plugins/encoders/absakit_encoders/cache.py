"""Small results of training texts, kept by key."""

import zlib
from contextlib import suppress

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
