"""Turns what a reader saw into opinions, by the same rules for every format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from absakit.data import offsets
from absakit.errors import InputError
from absakit.opinions import Opinion, Span
from absakit.options import InputOptions

MAX_TEXT = 100_000
MAX_ASPECT = 500
MAX_IMPLICIT_TEXT = 10_000
"""Characters. An implicit aspect has no sentence of its own, so it is judged on the whole text."""

FIELDS = (
    "text",
    "aspect",
    "start",
    "end",
    "category",
    "polarity",
    "phrase",
    "phrase_start",
    "phrase_end",
)
NO_ASPECT = "no aspect"
ABOVE_HEADER = "above the header"
_HALF_PAIR = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Record:
    """One row of a file, as written. `aspect` is None if the row has no place for one."""

    where: str
    text: str
    aspect: str | None = None
    start: int | None = None
    end: int | None = None
    ordinal: int | None = None
    category: str | None = None
    polarity: str | None = None
    review: str | None = None
    phrase: str | None = None
    """None if it is not labelled, and NULL if it is implicit."""
    phrase_start: int | None = None
    phrase_end: int | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    """The cells to show beside a prediction: all but the text, aspect, offsets and category."""
    understood: tuple[str, ...] = ()
    """Which of them gave the polarity or the review."""
    problem: str | None = None
    """Why the reader could not make sense of the row."""
    skipped: str | None = None
    """Why the row is no data, as a title is not. It is counted, and gets no row of output."""

    def kept(self) -> dict[str, Any]:
        """`columns`, and the label of a format that has no columns."""
        unnamed = self.polarity is not None and not self.understood
        own = {"category": self.category} if self.has_own_category else {}
        return {**self.columns, **({"polarity": self.polarity} if unnamed else {}), **own}

    @property
    def has_own_category(self) -> bool:
        """With no place for an aspect, a category may as well be the product's."""
        return self.aspect is None and self.start is None and self.category is not None

    def others(self) -> dict[str, Any]:
        return {name: cell for name, cell in self.columns.items() if name not in self.understood}

    def as_written(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FIELDS}


@dataclass(frozen=True, slots=True)
class Row:
    """A record's opinions: several if its aspect occurs more than once."""

    record: Record
    opinions: tuple[Opinion, ...] = ()
    left_out: str | None = None
    moved: bool = False
    file: int = 0
    """Tells apart files that were read as one."""

    @property
    def phrased(self) -> bool:
        """Whether its phrase is known, if only to be implicit."""
        return self.record.phrase == "NULL" or any(opinion.phrase_span for opinion in self.opinions)


def fields(opinion: Opinion) -> dict[str, Any]:
    return {name: getattr(opinion, name) for name in FIELDS}


def refuse(record: Record, options: InputOptions, reason: str, message: str) -> Row:
    """Stops at a bad row, unless the user has asked to leave such rows out."""
    if options.keep_going:
        return Row(record, left_out=reason)
    raise InputError(f"In {record.where}, {message}")


def resolve(record: Record, options: InputOptions) -> Row:
    text, aspect = record.text, (record.aspect or "").strip()
    if record.skipped:
        return Row(record, left_out=record.skipped)
    if record.problem:
        return refuse(record, options, "unreadable", record.problem)
    for what, value, limit in [("text", text, MAX_TEXT), ("aspect", aspect, MAX_ASPECT)]:
        if len(value) > limit:
            message = f"the {what} is over the limit of {limit:,} characters. Shorten it."
            return refuse(record, options, "too long", message)
    if not text.isascii() and _HALF_PAIR.search(text):
        return refuse(
            record, options, "unreadable", "the text holds half a surrogate pair. Remove it."
        )
    if not text.strip():
        return Row(record, left_out="empty text")
    given = None if record.start is None or record.end is None else (record.start, record.end)
    if not aspect and given and given[0] != given[1] and max(given) >= 0:
        aspect = text[given[0] : given[1]].strip() if 0 <= given[0] < given[1] <= len(text) else ""
        if not aspect:
            message = f"the offsets {given[0]} to {given[1]} mark nothing in the text. Mend them."
            return refuse(record, options, "aspect not in text", message)
    named = record.category or (record.aspect is not None and record.phrase)
    if not aspect and not (named and (record.aspect is not None or options.implicit)):
        return Row(record, left_out=NO_ASPECT)
    if not aspect or (aspect == "NULL" and not (given and offsets.is_at(text, aspect, given))):
        return _implicit(record, options, record.category)
    spans = _spans(record, aspect, given)
    if not spans and options.implicit is True and (meant := offsets.slip(text, aspect)):
        message = (
            f"the aspect {aspect!r} is not in the text, but {meant!r} is. Mend it, or if it is "
            "implicit, leave the aspect empty and give it as the category."
        )
        return refuse(record, options, "aspect not in text", message)
    if not spans and options.implicit is True:
        return _implicit(record, options, record.category or aspect)
    if not spans:
        which = "" if record.ordinal is None else f" (occurrence {record.ordinal}, from 0)"
        message = (
            f"the aspect {aspect!r}{which} is not in the text. Mend it, or pass --implicit to "
            "take it as an implicit aspect. If that column holds no aspects, pass --column aspect="
        )
        return refuse(record, options, "aspect not in text", message)
    moved, phrases = given is not None and spans != [given], _phrases(record)
    if phrases:  # of several occurrences, those that stand together are meant
        span, phrase = offsets.closest(spans, phrases)
        return Row(
            record,
            (Opinion(text, *span, record.category, None, record.review, *phrase),),
            moved=moved,
        )
    opinions = tuple(Opinion(text, *span, record.category, None, record.review) for span in spans)
    return Row(record, opinions, moved=moved)


def _phrases(record: Record) -> list[Span]:
    start, end, phrase = record.phrase_start, record.phrase_end, record.phrase
    given = None if start is None or end is None else (start, end)
    if given and not phrase and 0 <= given[0] < given[1] <= len(record.text):
        return [given]
    if not phrase or len(phrase) > MAX_IMPLICIT_TEXT or (phrase == "NULL" and not given):
        return []
    return _spans(Record("", record.text, start=start), phrase.strip(), given)


def _spans(record: Record, aspect: str, given: Span | None) -> list[Span]:
    if given and offsets.is_at(record.text, aspect, given):
        return [given]
    if given and given[0] >= 0 and record.text[given[0] : given[1]].strip() == aspect:
        start = record.text.index(aspect, given[0])
        return [(start, start + len(aspect))]
    if record.start is not None:
        return offsets.nearest(offsets.occurrences(record.text, aspect), record.start)
    if record.ordinal is not None:
        return offsets.nth(record.text, aspect, record.ordinal)
    return offsets.occurrences(record.text, aspect)


def _implicit(record: Record, options: InputOptions, category: str | None) -> Row:
    if not options.implicit:
        return Row(record, left_out="implicit")
    if len(record.text) > MAX_IMPLICIT_TEXT and not record.phrase:
        message = f"an implicit aspect's text is over {MAX_IMPLICIT_TEXT:,} characters. Shorten it."
        return refuse(record, options, "too long", message)
    start, end = next(iter(_phrases(record)), (None, None))
    return Row(
        record, (Opinion(record.text, None, None, category, None, record.review, start, end),)
    )
