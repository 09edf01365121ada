"""The formats made of plain lines."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from absakit import InputError
from absakit.data import SIGNS, Record, spelling
from absakit_datasets.text import TextFile

MARKER = re.compile(r"\$T\$", re.IGNORECASE)
_TAG = re.compile(r"\[(?:[BE]-)?ASP\]", re.IGNORECASE)
_LABEL = re.compile(r"\$LABEL\$|!sent!", re.IGNORECASE)
_POLARITY = "(?:pos|neg|neu)(?:itive|ative|tral)?"
_LABELLED = re.compile(
    rf"\S####|__label__|(\t|\|+|::|@@|##)\s*{_POLARITY}\b|^{_POLARITY}\t|['\"]{_POLARITY}['\"]\s*[\])}},]"
    rf"|\[[+-]\d\].*##|[/_=][BT]-{_POLARITY}\b",
    re.IGNORECASE,
)
"""How labels are written beside a text, and people do not write."""
_NOT_TEXT = {b"PAR1": "a Parquet file", b"ARROW1\0": "an Arrow file", b"%PDF-": "a PDF"}


class Plain(TextFile):
    """What is left when no other reader knows the file."""

    def claim(self) -> int:
        return 1 if self.is_text or self._kind() else 0

    def _kind(self) -> str | None:
        with self.path.open("rb") as file:
            start = file.read(8)
        return next((kind for magic, kind in _NOT_TEXT.items() if start.startswith(magic)), None)

    def records(self) -> Iterator[Record]:
        if kind := self._kind():
            raise InputError(
                f"{self.path.name} is {kind}, and no installed reader knows that format. "
                "Save it as CSV, xlsx or JSON Lines."
            )
        top = [line for line in self.head.splitlines()[:20] if line.strip()]
        if 2 * sum(bool(_LABELLED.search(line)) for line in top) > len(top):
            raise InputError(
                f"{self.path.name} looks labelled ({top[0][-60:]!r}), in a format that no "
                "installed reader knows. Save it as a table with text, aspect and polarity columns."
            )
        return (Record(where, line) for where, line in self.filled_lines())


class Marker(TextFile):
    """A sentence with `$T$`, its aspect, and a label."""

    def claim(self) -> int:
        top = re.split(r"[\r\n]+", self.head)[:6]
        return 3 if any(MARKER.search(line) for line in top) else 0

    def records(self) -> Iterator[Record]:
        # The format defines -1, 0 and 1. A file with other numbers uses a scheme of its own.
        labels = {spelling(label) for *_, label in self._triples()}
        own = self.options.labels or any(x.isdigit() and x not in SIGNS for x in labels)
        for where, sentence, aspect, label in self._triples():
            before, *after = MARKER.split(sentence)
            polarity = label if own else SIGNS.get(spelling(label), label)
            text, start = aspect.join([before, *after]), len(before)
            yield Record(where, text, aspect, start, start + len(aspect), polarity=polarity)

    def _triples(self) -> Iterator[tuple[str, str, str, str]]:
        lines = dropwhile(lambda found: not MARKER.search(found[1]), self.filled_lines())
        for where, sentence in lines:
            aspect, label = (next(lines, ("", ""))[1].strip() for _ in range(2))
            if not label or not MARKER.search(sentence) or MARKER.search(f"{aspect} {label}"):
                raise InputError(
                    f"In {where} of {self.path.name}, a record is incomplete. Each needs three "
                    "lines: a sentence with $T$, the aspect, and a label."
                )
            yield where, sentence, aspect, label


class Tagged(TextFile):
    """`The [B-ASP]tea[E-ASP] was cold $LABEL$ Negative`, with a label for each aspect or none."""

    def claim(self) -> int:
        return 3 if _TAG.search(self.head) else 0

    def records(self) -> Iterator[Record]:
        for where, line in self.filled_lines():
            tagged, *rest = _LABEL.split(line, maxsplit=1)
            pieces = _TAG.split(tagged.rstrip() if rest else tagged)
            text, aspects = "".join(pieces), pieces[1::2]
            labels = [label.strip() for label in rest[0].split(",")] if rest else []
            if len(pieces) % 2 == 0 or len(labels) not in (0, len(aspects)):
                problem = "each aspect needs [B-ASP], [E-ASP] and, if any has one, a label."
                yield Record(where, line, problem=problem)
                continue
            if not aspects:
                yield Record(where, text)
            start = 0
            for number, aspect in enumerate(aspects):
                start += len(pieces[2 * number])
                label = labels[number] if labels else None
                yield Record(where, text, aspect, start, start + len(aspect), polarity=label)
                start += len(aspect)
