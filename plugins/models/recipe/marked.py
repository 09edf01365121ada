"""Reads the reviews that were written for this project. README.md explains their marks."""

import re
from pathlib import Path
from typing import NamedTuple

from absakit import Opinion, Span

SIGNS = {"+": "positive", "-": "negative", "=": "neutral"}
_MARK = re.compile(r"\[([-+=]?)(.+?)\]|\{(>|\d*)([-+=])(.+?)\}")


class Review(NamedTuple):
    text: str
    opinions: list[Opinion]
    kind: str = ""

    @property
    def all_praise(self) -> bool:
        return {opinion.polarity for opinion in self.opinions} == {"positive"}


def read(path: Path) -> list[Review]:
    reviews, kind = [], ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("# "):
            kind = line[2:]
        else:
            reviews.append(parsed(line.replace("\\n", "\n"))._replace(kind=kind))
    return reviews


def parsed(line: str) -> Review:
    text = _MARK.sub(lambda mark: mark[2] or mark[5], line)
    aspects: list[Span] = []
    said: list[tuple[int, str, tuple[int | None, int | None]]] = []
    removed = 0
    for mark in _MARK.finditer(line):
        start, words = mark.start() - removed, mark[2] or mark[5]
        span, removed = (start, start + len(words)), removed + len(mark[0]) - len(words)
        if mark[2]:
            aspects.append(span)
            said += [(len(aspects), mark[1], (None, None))] if mark[1] else []
        else:
            nearest = {"": [len(aspects)], ">": [len(aspects) + 1]}
            numbers = nearest.get(mark[3]) or list(map(int, mark[3]))
            said += [(number, mark[4], span) for number in numbers]
    if {number for number, *_ in said} - {0} != set(range(1, len(aspects) + 1)):
        raise ValueError(f"An aspect has no opinion, or a phrase no aspect, in: {line}")
    places = [(None, None), *aspects]
    return Review(
        text,
        [Opinion(text, *places[n], None, SIGNS[sign], None, *phrase) for n, sign, phrase in said],
    )
