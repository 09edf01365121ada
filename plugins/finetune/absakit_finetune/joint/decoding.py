"""From the tags and the answers on one window, to the opinions in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from absakit import LABELS, Opinion, Span
from absakit_encoders.encoder import Tokens
from absakit_finetune.joint import spans
from absakit_finetune.joint.sheets import IMPLICIT, Question, Sheet, worded

PAIR = 0.5
"""How likely an opinion with a phrase must be, to be given."""

Candidates = Mapping[Question, float]
"""Each with the chance that its spans are right."""


def within_reach(asked: Candidates, alone: float) -> Candidates:
    """No answer could make the others likely enough, so they need not be asked."""
    return {question: chance for question, chance in asked.items() if chance > min(PAIR, alone)}


@dataclass(frozen=True)
class Skills:
    """Which kinds of opinion the training data had. No other kind is ever given."""

    phrases: bool
    implicit_phrases: bool
    no_phrases: bool
    implicit_aspects: bool
    facts: bool = True
    """Whether it gives a neutral aspect that no phrase judges, as in "I had the soup"."""
    by_aspect: bool = False
    """Its last training had no phrases, so an aspect is judged best without one."""

    @classmethod
    def of(cls, sheets: Sequence[Sheet]) -> "Skills":
        labelled = [label.about for sheet in sheets for label in sheet.labels]
        unphrased = sum(about.phrase is None for about in labelled)
        return cls(
            phrases=any(sheet.all_phrases and sheet.labels for sheet in sheets),
            implicit_phrases=any(about.phrase == IMPLICIT for about in labelled),
            no_phrases=unphrased > 0.05 * len(labelled),  # a few phrases are just misspelt
            implicit_aspects=any(about.aspect == IMPLICIT for about in labelled),
        )

    def after(self, earlier: "Skills", opinions: Sequence[Opinion]) -> "Skills":
        """It forgets none. It takes to giving facts only where these opinions have many."""
        facts = sum(o.polarity == "neutral" and not o.phrase_span for o in opinions)
        own = replace(self, facts=facts > 0.1 * len(opinions))
        both = Skills(*(a or b for a, b in zip(astuple(own), astuple(earlier), strict=True)))
        return replace(both, by_aspect=not self.phrases)

    def judged(self, question: Question) -> Question:
        """The question that gives this opinion its polarity and category."""
        plain = self.by_aspect and question.aspect != IMPLICIT
        return question._replace(phrase=None) if plain else question

    def candidates(self, text: str, tokens: Tokens, tags: NDArray[Any]) -> Candidates:
        aspects, found = spans.likely(text, tokens, tags)
        aspects |= {IMPLICIT: 1.0} if self.implicit_aspects else {}
        phrases: dict[Span | None, float] = {}
        phrases |= found.items() if self.phrases else []
        phrases |= {IMPLICIT: 1.0} if self.implicit_phrases else {}
        phrases |= {None: 1.0} if self.no_phrases or not self.phrases else {}
        return {Question(a, p): aspects[a] * phrases[p] for a in aspects for p in phrases}

    def opinions(
        self, asked: Candidates, said: NDArray[Any], categories: Sequence[str], alone: float
    ) -> list[Question]:
        """The candidates that hold, each with its categories."""
        rows, found = dict(zip(asked, said, strict=False)), []
        for question in self._holding(asked, said, alone):
            logits = rows[self.judged(question)][4:]
            likely = np.flatnonzero(logits >= min(0, logits.max(initial=-np.inf))).tolist()
            found += [question._replace(category=categories[n]) for n in likely] or [question]
        return found

    def _holding(self, asked: Candidates, said: NDArray[Any], alone: float) -> Iterator[Question]:
        """An aspect is given without a phrase only if none of its phrases holds."""
        holds = (0.5 + 0.5 * np.tanh(said[:, 0] / 2)).tolist()
        neutral = said[:, 1:4].argmax(1) == LABELS.index("neutral")
        phrased, bare = set[Span](), dict[Span, Question]()
        for (question, spanned), linked, fact in zip(asked.items(), holds, neutral, strict=False):
            aspect, phrase, _ = question
            chance = spanned * (1 if worded(aspect) and phrase is None else linked)
            if worded(phrase) and chance > PAIR:
                phrased.add(aspect)
                yield question
            elif not worded(phrase) and chance > alone and (self.facts or not fact):
                bare[aspect] = question
        yield from (question for aspect, question in bare.items() if aspect not in phrased)
