"""The chunks that a long prediction has finished, kept so that it can go on after a kill."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from absakit.progress import notice


class Journal:
    """A line for each chunk: its key and its answers. With no path, it keeps nothing."""

    def __init__(self, path: Path | None = None, *, resume: bool = False) -> None:
        self._path, self._last = path, ""
        self._places: dict[str, int] = {}
        if path and not resume:
            path.unlink(missing_ok=True)
        elif path and path.is_file():
            with path.open("rb") as file:
                while line := file.readline():
                    self._places[line[:64].decode(errors="replace")] = file.tell() - len(line) + 64
            self._places.pop("\n", None)
            notice(f"Resuming: {len(self._places):,} chunks are kept.")
        elif path:
            notice("There is nothing to resume, so this starts from the first row.")

    def recall(self, key: str) -> Any:
        """None for a chunk that is absent, or that a kill cut short."""
        if self._path and key in self._places:
            with self._path.open("rb") as file, suppress(ValueError):
                file.seek(self._places[key])
                return json.loads(file.readline())
            del self._places[key]
        return None

    def keep(self, key: str, answers: Any) -> None:
        """It writes one chunk behind, so that a short file makes no journal."""
        if self._path and self._last:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with open(self._path, "a", opener=_private) as file:
                file.write(self._last)
        self._last = f"\n{key}{json.dumps(answers)}" if key not in self._places else ""


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


@contextmanager
def journal_for(output: Path | None, *, resume: bool) -> Iterator[Journal]:
    """It lies beside the output, until that is written."""
    path = output and output.with_name(f".{output.name[:200]}.absakit-journal")
    yield Journal(path, resume=resume)
    if path:
        path.unlink(missing_ok=True)
