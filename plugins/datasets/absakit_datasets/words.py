"""What the formats share that count in words, and not in characters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from absakit import Span
from absakit.data import Record

NULL = "NULL"
TAG = re.compile(r"O|([BIEST])(?:-(\w+))?")


@dataclass(frozen=True)
class Words:
    where: str
    text: str

    @cached_property
    def _spans(self) -> list[Span]:
        return [match.span() for match in re.finditer(r"\S+", self.text)]

    def record(self, aspect: Span | None, phrase: Span | None, **fields: Any) -> Record:
        """Each is its first word and its last, or starts at -1 if implicit. None is not given."""
        for words, names in [
            (aspect, ("aspect", "start", "end")),
            (phrase, ("phrase", "phrase_start", "phrase_end")),
        ]:
            if words and words[0] < 0:
                fields[names[0]] = NULL
            elif words and not words[0] <= words[1] < len(self._spans):
                problem = (
                    f"the words {words[0]} to {words[1]} are not in the text. Mend the numbers."
                )
                return Record(self.where, self.text, problem=problem)
            elif words:
                start, end = self._spans[words[0]][0], self._spans[words[1]][1]
                fields |= dict(zip(names, (self.text[start:end], start, end), strict=True))
        return Record(self.where, self.text, **fields)


def runs(tags: Sequence[str]) -> Iterator[Span]:
    """The first and last word of each aspect, from tags such as B-NEG, I-NEG and T-POS."""
    parsed = [match.groups() if (match := TAG.fullmatch(tag)) else (None, None) for tag in tags]
    first = None
    for at, (place, kind) in enumerate([*parsed, (None, None)]):
        goes_on = place in ("I", "E", "T") and parsed[at - 1][0] not in ("E", "S")
        if first is not None and not (goes_on and kind == parsed[first][1]):
            yield first, at - 1
            first = None
        if place and first is None:
            first = at
