"""A text on each line with its opinions after it: ASTE, DMASTE, ASQP, M-ABSA, E2E-TBSA and ACOS."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from absakit import LABELS
from absakit.data import Record
from absakit_datasets.text import TextFile
from absakit_datasets.words import TAG, Words, runs

_HASHES = re.compile(r"####\s*(\[|\S+=\S+)")
_STRING = re.compile(r"""(['"])(.*?)\1\s*(?:,\s*(?=['"])|([\])]))""")
"""A string ends only where the list goes on or ends: M-ABSA leaves the quote in 'Joe's' bare."""
_QUAD = re.compile(r"(-?\d{1,6}),(-?\d{1,6}) (\S+) ([012]) (-?\d{1,6}),(-?\d{1,6})")


class Hashes(TextFile):
    """`text####[…]`, with word numbers or strings, and `text####word=TAG …`."""

    def claim(self) -> int:
        return 4 if any(map(_HASHES.search, self.head.splitlines()[:5])) else 0

    def records(self) -> Iterator[Record]:
        for where, line in self.filled_lines():
            text, _, rest = line.partition("####")
            labels, _, domain = rest.strip().partition("####")
            try:
                read = _strings if re.match(r"""\[\s*[\[(]\s*['"]""", labels) else _numbers
                found = list((read if labels.startswith("[") else _tags)(where, text, labels))
            except (ValueError, SyntaxError, TypeError, LookupError, RecursionError, MemoryError):
                problem = "what follows #### is no list of opinions that absakit knows. Mend it."
                yield Record(where, line, problem=problem)
                continue
            columns = {"domain": domain} if domain else {}
            yield from (replace(own, columns=columns) for own in found or [Record(where, text)])


def _numbers(where: str, text: str, labels: str) -> Iterator[Record]:
    """ASTE lists every word, and DMASTE the first and the last."""
    words = Words(where, text)
    for aspect, phrase, polarity in ast.literal_eval(labels):
        ends = [(int(own[0]), int(own[-1])) for own in (aspect, phrase)]
        yield words.record(*ends, polarity=str(polarity))


def _strings(where: str, text: str, labels: str) -> Iterator[Record]:
    values = []
    for _, value, last in _STRING.findall(labels):
        values.append(re.sub(r"""\\(['"\\])""", r"\1", value))
        if last:
            aspect, category, polarity, phrase = [*values, None] if len(values) == 3 else values
            yield Record(where, text, aspect, category=category, polarity=polarity, phrase=phrase)
            values = []
    if values or not labels.endswith("]"):
        raise ValueError(labels)


def _tags(where: str, text: str, labels: str) -> Iterator[Record]:
    """The tagged words are the text's, less some punctuation."""
    pairs = [item.rpartition("=") for item in labels.split()]
    if not pairs or not all(word and TAG.fullmatch(tag) for word, _, tag in pairs):
        raise ValueError(labels)
    spans, reached = [], 0
    for word, _, _ in pairs:
        start = text.find(word, reached, reached + len(word) + 20)
        spans.append((reached, reached) if start < 0 else (start, start + len(word)))
        reached = spans[-1][1]
    for first, last in runs([tag for _, _, tag in pairs]):
        start, end = spans[first][0], spans[last][1]
        aspect = text[start:end].strip() or pairs[first][0]
        yield Record(where, text, aspect, start, end, polarity=pairs[first][2][2:])


class Acos(TextFile):
    """The text, then for each opinion `start,end CATEGORY LABEL start,end`, between tabs."""

    def claim(self) -> int:
        return (
            4 if any(re.search(f"\t{_QUAD.pattern}", x) for x in self.head.splitlines()[:5]) else 0
        )

    def records(self) -> Iterator[Record]:
        meaning = dict(zip("201", LABELS, strict=True))
        for where, line in self.filled_lines():
            text, *cells = line.rstrip().split("\t")
            words = Words(where, text)
            if not cells:
                yield Record(where, text)
            for cell in cells:
                if not (quad := _QUAD.fullmatch(cell.strip())):
                    yield Record(where, line, problem=f"{cell[:40]!r} is no ACOS opinion. Mend it.")
                    continue
                aspect, phrase = ((int(quad[n]), int(quad[n + 1]) - 1) for n in (1, 5))
                yield words.record(aspect, phrase, category=quad[3], polarity=meaning[quad[4]])
