"""What the readers of text files share."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import filterfalse, islice
from pathlib import Path

import chardet

from absakit import InputError
from absakit.options import InputOptions
from absakit.rows import MAX_TEXT

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
ENCODINGS += ["cp1251", "cp932", "gb18030", "cp949"]
"""With more to choose from, a short Western file is often taken for something else."""
MAX_LINE = 100 * MAX_TEXT


@lru_cache(maxsize=1)
def _encoding(path: Path, size: int, modified: int) -> str | None:
    """None for a file that is not text."""
    with path.open("rb") as file:  # lines of plain ASCII say nothing, however many there are
        lines = iter(partial(file.readline, MAX_LINE), b"")
        sample = b"".join([*islice(lines, 20), *islice(filterfalse(bytes.isascii, lines), 2000)])
    return chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=ENCODINGS)[
        "encoding"
    ]


@dataclass
class TextFile:
    path: Path
    options: InputOptions

    @cached_property
    def encoding(self) -> str | None:
        stat = self.path.stat()
        return self.options.encoding or _encoding(self.path, stat.st_size, stat.st_mtime_ns)

    @cached_property
    def head(self) -> str:
        """Enough of the start to tell the format by."""
        if not self.encoding:
            return ""
        with self._open("replace") as file:
            return file.read(65_536).lstrip("\ufeff \t\r\n")

    def named(self, *extensions: str) -> bool:
        return self.path.suffix.lower() in extensions

    def lines(self) -> Iterator[str]:
        """Lines with their ends. Only CR and LF end one: reviews hold U+0085 and U+2028 too."""
        try:
            with self._open("strict") as file:
                while line := file.readline(MAX_LINE):
                    if len(line) == MAX_LINE:
                        raise InputError(
                            f"{self.path.name} has a line over {MAX_LINE:,} characters."
                        )
                    yield line.removeprefix("\ufeff")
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
        try:
            return self.path.open(encoding=self.encoding, errors=errors, newline="")
        except LookupError:
            raise InputError(f"Unknown encoding '{self.encoding}'. Try utf-8 or cp1252.") from None
