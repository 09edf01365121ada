"""The unit of work: one aspect of one text."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

LABELS = ("positive", "negative", "neutral")
"""The one label order. Column `j` of any probabilities is `LABELS[j]`."""

SPELLINGS = {word: label for label in (*LABELS, "conflict") for word in (label, label[:3])}

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Opinion:
    """An aspect at `text[start:end]`, or an implicit one, which has no offsets."""

    text: str
    start: int | None = None
    end: int | None = None
    category: str | None = None
    polarity: str | None = None
    review: str | None = None

    @property
    def span(self) -> Span | None:
        return None if self.start is None or self.end is None else (self.start, self.end)

    @property
    def aspect(self) -> str | None:
        return self.text[self.start : self.end] if self.span else None

    @property
    def label(self) -> int:
        """The polarity's place in `LABELS`."""
        if self.polarity is None:
            raise ValueError("This opinion has no polarity.")
        return LABELS.index(self.polarity)


@dataclass(frozen=True, slots=True)
class Passage:
    """A text with all its aspects, which may be none. Extractors learn from these."""

    text: str
    spans: tuple[Span, ...]
    review: str | None = None


def class_mix(opinions: Iterable[Opinion]) -> dict[str, int]:
    counts = Counter(opinion.polarity for opinion in opinions)
    return {label: counts[label] for label in LABELS}
