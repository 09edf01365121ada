"""One word on each line: CoNLL's tags, XABSA, and PyABSA's .atepc."""

from collections.abc import Iterator
from itertools import groupby

from absakit.data import Record
from absakit_datasets.text import TextFile
from absakit_datasets.words import TAG, Words, runs

_NO_LABEL = ("-100", "-999", "NIL")


def _tag_at(cells: list[str]) -> int | None:
    """It is second, or else after columns such as the part of speech."""
    return next(
        (at for at in (1, len(cells) - 1) if 0 < at < len(cells) <= 5 and TAG.fullmatch(cells[at])),
        None,
    )


class Conll(TextFile):
    def claim(self) -> int:
        lines = [cells for line in self.head.splitlines()[:200] if (cells := line.split())]
        tags = [cells[at] for cells in lines if (at := _tag_at(cells))]
        sure = len(tags) >= max(2, 0.9 * len(lines)) and any(t == "O" or "-" in t for t in tags)
        return 4 if sure else 0

    def records(self) -> Iterator[Record]:
        for filled, block in groupby(
            enumerate(self.lines(), 1), lambda pair: bool(pair[1].strip())
        ):
            if filled:
                yield from _sentence([(number, line.split()) for number, line in block])


def _sentence(lines: list[tuple[int, list[str]]]) -> Iterator[Record]:
    words = Words(f"line {lines[0][0]}", " ".join(cells[0] for _, cells in lines))
    tagged = []
    for number, cells in lines:
        if (at := _tag_at(cells)) is None:
            yield Record(
                f"line {number}", words.text, problem="the word has no tag. Add one, such as O."
            )
            return
        tagged.append([*cells[at:], ""])
    found = []
    for first, last in runs([own[0] for own in tagged]):
        tag, extra = tagged[first][:2]
        if tag[2:] in ("ASP", ""):
            # .atepc repeats a sentence for each aspect, and gives the others a blank for a label.
            if extra not in _NO_LABEL:
                found.append(words.record((first, last), None, polarity=extra))
        else:
            category = None if extra in _NO_LABEL else extra or None
            found.append(words.record((first, last), None, polarity=tag[2:], category=category))
    yield from found or [Record(words.where, words.text)]
