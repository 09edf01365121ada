"""The unit of work: one aspect of one text."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

from absakit.errors import InputError

LABELS = ("positive", "negative", "neutral")
"""The one label order. Column `j` of any probabilities is `LABELS[j]`."""

SPELLINGS = {word: label for label in (*LABELS, "conflict") for word in (label, label[:3])}

Span = tuple[int, int]
_WHOLE = int | Integral  # int first, since it is far quicker to check


@dataclass(frozen=True, slots=True)
class Opinion:
    """An aspect at `text[start:end]`, or an implicit one, which has no offsets."""

    text: str
    start: int | None = None
    end: int | None = None
    category: str | None = None
    polarity: str | None = None
    review: str | None = None

    def __post_init__(self) -> None:
        start, end = self.start, self.end
        if not isinstance(self.text, str) or not isinstance(self.category, str | None):
            raise InputError("An opinion's text and category must be strings.")
        if (start is not None or end is not None) and not (
            isinstance(start, _WHOLE)
            and isinstance(end, _WHOLE)
            and 0 <= start < end <= len(self.text)
        ):
            raise InputError(
                f"{start!r} to {end!r} are no offsets into a text of {len(self.text):,} characters."
                " To give an aspect by its words, use model.predict(texts, aspects)."
            )
        if self.polarity not in (*LABELS, None):
            raise InputError(f"The polarity {self.polarity!r} is not one of {', '.join(LABELS)}.")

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
            raise InputError("This opinion has no polarity. Label it first.")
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
