"""What the network is taught on one window, from whichever kinds of label its file has."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeGuard

from absakit import Opinion, Span
from absakit_finetune.joint.windows import windows

IMPLICIT = (0, 0)
"""The place of an aspect or a phrase that no words give."""


def worded(span: Span | None) -> TypeGuard[Span]:
    return span is not None and span != IMPLICIT


class Question(NamedTuple):
    """About an aspect, perhaps with a phrase and a category. None is "whichever"."""

    aspect: Span
    phrase: Span | None = None
    category: str | None = None


@dataclass
class Answer:
    """What the labels say to a question. They may be silent on each part."""

    holds: bool | None = None
    """Whether there is such an opinion."""
    polarities: list[tuple[str, float]] = field(default_factory=list)
    categories: set[str] = field(default_factory=set)


class Label(NamedTuple):
    about: Question
    polarity: str | None
    """None where the stage leaves the opinion out, though its words are still no plain text."""
    weight: float = 1.0
    """Of its polarity."""


@dataclass(frozen=True)
class Sheet:
    text: str
    aspects: Sequence[Span] = ()
    labels: Sequence[Label] = ()
    all_aspects: bool = False
    all_phrases: bool = False
    all_implicit: bool = False
    """Only where a kind is labelled in full is what's unlabelled taught as none."""

    @property
    def phrases(self) -> list[Span]:
        return sorted({own for (_, own, _), *_ in self.labels if worded(own)})

    @cached_property
    def answers(self) -> dict[Question, Answer]:
        answers: dict[Question, Answer] = defaultdict(Answer)
        implicit = [IMPLICIT] * self.all_implicit
        for aspect in [*self.aspects, *implicit] if self.all_phrases else []:
            for own in [*self.phrases, IMPLICIT]:
                answers[Question(aspect, own)].holds = False
        for aspect in implicit:
            answers[Question(aspect)].holds = False
        for (aspect, phrase, category), polarity, weight in self.labels:
            # A user gives no phrase and often no category, so it learns to do without them.
            asked = {Question(aspect, p, c): None for p in (phrase, None) for c in (category, None)}
            for question in asked:
                answer = answers[question]
                answer.polarities += [(polarity, weight / len(asked))] if polarity else []
                if question.category is None:
                    answer.holds = True
                    answer.categories |= {category} if category else set()
        return dict(answers)

    def moved(self, text: str, by: int) -> "Sheet":
        """The labels that lie in `text`, where each place is `by` further on."""

        def inside(span: Span | None) -> bool:
            return not span or span == IMPLICIT or (span[0] + by >= 0 and span[1] + by <= len(text))

        def move(span: Span) -> Span:
            return span if span == IMPLICIT else (span[0] + by, span[1] + by)

        labels = [
            Label(Question(move(a), (p and inside(p) and move(p)) or None, c), polarity, weight)
            for (a, p, c), polarity, weight in self.labels
            if inside(a) and (a != IMPLICIT or inside(p))
        ]
        aspects = [move(span) for span in self.aspects if inside(span)]
        return replace(self, text=text, aspects=aspects, labels=labels)

    def in_windows(self) -> Iterator["Sheet"]:
        return (self.moved(self.text[left:right], -left) for left, right, _ in windows(self.text))


def about(opinion: Opinion, *, phrased: bool) -> Question:
    phrase = opinion.phrase_span or (IMPLICIT if phrased else None)
    return Question(opinion.span or IMPLICIT, phrase, opinion.category)


def joined(sheets: Sequence[Sheet]) -> Sheet:
    """As one review. Most data sets have single sentences, and most users whole reviews."""
    text = " ".join(sheet.text for sheet in sheets)
    starts = accumulate((len(sheet.text) + 1 for sheet in sheets), initial=0)
    parts = [sheet.moved(text, start) for sheet, start in zip(sheets, starts, strict=False)]
    return Sheet(
        text,
        [span for part in parts for span in part.aspects],
        [label for part in parts for label in part.labels],
        all(part.all_aspects for part in parts),
        all(part.all_phrases for part in parts),
        all(part.all_implicit for part in parts),
    )
