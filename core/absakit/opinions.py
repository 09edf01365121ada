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
    """An aspect at `text[start:end]`, or an implicit one, which has no offsets.

    The phrase is the words that give the opinion, such as "far too slow".
    """

    text: str
    start: int | None = None
    end: int | None = None
    category: str | None = None
    polarity: str | None = None
    review: str | None = None
    phrase_start: int | None = None
    phrase_end: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not isinstance(self.category, str | None):
            raise InputError("An opinion's text and category must be strings.")
        for start, end in ((self.start, self.end), (self.phrase_start, self.phrase_end)):
            if (start is not None or end is not None) and not (
                isinstance(start, _WHOLE)
                and isinstance(end, _WHOLE)
                and 0 <= start < end <= len(self.text)
            ):
                raise InputError(
                    f"{start!r} to {end!r} are no offsets into a text of {len(self.text):,} "
                    "characters. To give an aspect by its words, use model.predict(texts, aspects)."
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
    def phrase_span(self) -> Span | None:
        start, end = self.phrase_start, self.phrase_end
        return None if start is None or end is None else (start, end)

    @property
    def phrase(self) -> str | None:
        return self.text[self.phrase_start : self.phrase_end] if self.phrase_span else None

    @property
    def label(self) -> int:
        """The polarity's place in `LABELS`."""
        if self.polarity is None:
            raise InputError("This opinion has no polarity. Label it first.")
        return LABELS.index(self.polarity)


@dataclass(frozen=True, slots=True)
class Passage:
    """A text with its aspects, which may be none, and what its labels cover."""

    text: str
    spans: tuple[Span, ...]
    review: str | None = None
    partial: bool = False
    """It may hold more opinions than are labelled."""
    phrases: bool = False
    """Each opinion's phrase is labelled, so one that has none is implicit."""
    implicit: bool = False
    """Its implicit opinions are labelled, so if there are none, it has none."""
    unplaced: int = 0
    """Opinions on an aspect that occurs more than once. Nothing can be scored as finding them."""


def class_mix(opinions: Iterable[Opinion]) -> dict[str, int]:
    counts = Counter(opinion.polarity for opinion in opinions)
    return {label: counts[label] for label in LABELS}
