"""What the readers of text files share."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import ClassVar

import chardet

from absakit import InputError
from absakit.data import MAX_TEXT
from absakit.options import InputOptions
from absakit.progress import notice

MAX_LINE = 100 * MAX_TEXT


@lru_cache(maxsize=1)  # each reader asks
def _encoding(path: Path, size: int, modified: int) -> str:
    found = chardet.detect(path.read_bytes(), max_bytes=size + 1, prefer_superset=True)
    return found["encoding"] or "utf-8"


@dataclass
class TextFile:
    path: Path
    options: InputOptions
    ignores: ClassVar[tuple[str, ...]] = ("columns", "sheet")

    @cached_property
    def encoding(self) -> str:
        stat = self.path.stat()
        return self.options.encoding or _encoding(self.path, stat.st_size, stat.st_mtime_ns)

    @cached_property
    def _guessed(self) -> bool:
        return not self.options.encoding and not self.encoding.lower().startswith("utf-8")

    @cached_property
    def head(self) -> str:
        """Enough of the start to tell the format by."""
        with self._open("replace") as file:
            return file.read(65_536).lstrip("\ufeff \t\r\n")

    @property
    def is_text(self) -> bool:
        return "\0" not in self.head

    def named(self, *extensions: str) -> bool:
        return self.is_text and self.path.suffix.lower() in extensions

    def lines(self) -> Iterator[str]:
        """Lines with their ends. Only CR and LF end one: reviews hold U+0085 and U+2028 too."""
        try:
            with self._open("strict") as file:
                while line := file.readline(MAX_LINE):
                    if len(line) == MAX_LINE:
                        raise InputError(
                            f"{self.path.name} has a line over {MAX_LINE:,} characters."
                        )
                    if self._guessed and not line.isascii():
                        self._guessed = False
                        notice(
                            f"Reading {self.path.name} as {self.encoding}. "
                            "If that is wrong, pass --encoding."
                        )
                    # DOS ends a file with Ctrl-Z.
                    yield line.removeprefix("\ufeff").removesuffix("\x1a")
        except UnicodeError as error:
            raise InputError(
                f"{self.path.name} is not valid {self.encoding} ({error}). Save it as UTF-8, "
                "or name its encoding with --encoding."
            ) from None

    def filled_lines(self) -> Iterator[tuple[str, str]]:
        """Where each line that is not blank stands, and the line without its end."""
        for number, line in enumerate(self.lines(), 1):
            if line.strip():
                yield f"line {number}", line.rstrip("\r\n")

    def _open(self, errors: str) -> io.TextIOWrapper:
        return self.path.open(encoding=self.encoding, errors=errors, newline="")
