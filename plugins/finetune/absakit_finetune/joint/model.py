"""The joint network as a classifier and as an extractor."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from absakit import LABELS, Epoch, Highlight, Opinion, Passage, storage
from absakit.arrays import Probabilities
from absakit.protocols import Found, State
from absakit_encoders.heads import label_targets, softmax
from absakit_finetune import JointOptions
from absakit_finetune.joint.decoding import Skills, within_reach
from absakit_finetune.joint.head import JointHead, Reading
from absakit_finetune.joint.sheets import IMPLICIT, Question, worded
from absakit_finetune.joint.textbook import Textbook
from absakit_finetune.joint.windows import Window, windows
from absakit_finetune.top import highlights


class Joint:
    weighs = True
    _skills: Skills

    def __init__(self, options: JointOptions) -> None:
        self._head, self._passages = JointHead(options), list[Passage]()

    @property
    def multilingual(self) -> bool:
        return self._head.multilingual

    def start_from(self, folder: Path) -> None:
        self._head.start_from(folder)

    def study(self, passages: Sequence[Passage]) -> None:
        self._passages = list(passages)

    def prepare(self, opinions: Sequence[Opinion], seed: int) -> None:
        head, self._textbook = self._head, Textbook(opinions, self._passages, seed)
        sheets, head.categories = self._textbook.everything(), []
        skills = Skills.of(sheets)
        if head.start:
            self._recall(head.start)
            skills = skills.after(self._skills, opinions)
        self._skills = replace(skills, facts=skills.facts and head.options.facts)
        named = {opinion.category for opinion in opinions if opinion.category}
        head.categories += sorted(named - set(head.categories))
        head.label_targets = label_targets(opinions, head.options)
        head.prepare(sheets, seed)

    def train(self, opinions: Sequence[Opinion], epoch: Epoch) -> int:
        rng = np.random.default_rng([epoch.seed, 1])
        weights = [1.0] * len(opinions) if epoch.weights is None else epoch.weights.tolist()
        sheets = self._textbook.sheets(zip(opinions, weights, strict=True), rng)
        return self._head.train(sheets, replace(epoch, weights=None))

    def predict(self, opinions: Sequence[Opinion]) -> Probabilities:
        """An implicit aspect of a long text gets the mean over its windows."""
        logits, counts = np.zeros((len(opinions), len(LABELS))), np.zeros((len(opinions), 1))
        for index, _, said, _ in self._asked(opinions):
            logits[index] += said[1:4]
            counts[index] += 1
        return softmax(logits / counts)

    def explain(self, opinion: Opinion) -> list[Highlight]:
        """The aspect's attention over its window."""
        return [
            highlight
            for _, offsets, _, attention in self._asked([opinion])
            for highlight in highlights(opinion, offsets, attention)
        ]

    def _asked(self, opinions: Sequence[Opinion]) -> Iterator[tuple[int, Any, Any, Any]]:
        """Each opinion's index, with the tokens' offsets, logits and attention in its window."""
        cuts = {text: windows(text) for text in {opinion.text for opinion in opinions}}
        asked: dict[str, list[tuple[int, int, Question]]] = defaultdict(list)
        for index, opinion in enumerate(opinions):
            own, span = cuts[opinion.text], opinion.span
            at = bisect(own, span[0], key=lambda window: window.own.start) - 1 if span else 0
            for left, right, _ in own[at : at + 1] if span else own:
                aspect = (span[0] - left, span[1] - left) if span else IMPLICIT
                question = Question(aspect, None, opinion.category)
                asked[opinion.text[left:right]].append((index, left, question))

        def answers(reading: Reading) -> list[tuple[int, Any, Any, Any]]:
            batch = [asked[text] for text in reading.texts]
            said, attention = reading.ask([[question for *_, question in own] for own in batch])
            return [
                (index, tokens.offsets + left, said[row, column], attention[row, column])
                for row, (own, tokens) in enumerate(zip(batch, reading.tokens, strict=True))
                for column, (index, left, _) in enumerate(own)
            ]

        return chain.from_iterable(self._head.read(list(asked), answers))

    def find(self, texts: Sequence[str]) -> list[list[Found]]:
        cuts = [
            [(window, text[window.left : window.right]) for window in windows(text)]
            for text in texts
        ]
        pieces = list({piece: None for own in cuts for _, piece in own if piece.strip()})
        within: dict[str, list[tuple[Question, NDArray[Any]]]] = defaultdict(list)
        within.update(chain.from_iterable(self._head.read(pieces, self._opinions)))
        return [
            _gathered(text, [(window, within[piece]) for window, piece in own])
            for text, own in zip(texts, cuts, strict=True)
        ]

    def _opinions(self, reading: Reading) -> list[tuple[str, list[tuple[Question, Any]]]]:
        """Each text, with its opinions and their probabilities."""
        asked = list(map(self._skills.candidates, reading.texts, reading.tokens, reading.tags))
        alone = self._head.options.alone
        chosen = partial(self._skills.opinions, categories=self._head.categories, alone=alone)
        possible = [within_reach(own, alone) for own in asked]
        found = list(map(chosen, possible, reading.ask(possible, asked)[0]))
        judged = [list(map(self._skills.judged, own)) for own in found]
        odds = softmax(reading.ask(judged, asked)[0][..., 1:4])
        return [
            (text, list(zip(*own, strict=False)))
            for text, *own in zip(reading.texts, found, odds, strict=True)
        ]

    def get_state(self, resumable: bool) -> State:
        return self._head.get_state(resumable)

    def set_state(self, state: State) -> None:
        self._head.set_state(state)

    def save(self, folder: Path) -> None:
        self._head.save(folder)
        described = {"categories": self._head.categories, "skills": asdict(self._skills)}
        storage.write_json(folder / "joint.json", described)

    def load(self, folder: Path) -> None:
        self._recall(folder)
        self._head.load(folder)

    def _recall(self, folder: Path) -> None:
        described = storage.read_json(folder / "joint.json")
        self._head.categories, self._skills = described["categories"], Skills(**described["skills"])


def _gathered(
    text: str, found: Sequence[tuple[Window, Sequence[tuple[Question, Any]]]]
) -> list[Found]:
    """Each opinion once: from the window that owns its aspect, or else its phrase."""
    opinions: dict[tuple[Opinion, int], Found] = {}
    for window, own in found:
        for question, odds in own:
            (start, end), (first, last) = (
                (span[0] + window.left, span[1] + window.left) if worded(span) else (None, None)
                for span in (question.aspect, question.phrase)
            )
            if (place := first if start is None else start) is None or place in window.own:
                opinion = Opinion(text, start, end, question.category, None, None, first, last)
                opinions.setdefault((opinion, int(odds.argmax())), Found(opinion, odds))
    return sorted(
        opinions.values(), key=lambda x: x.opinion.span or x.opinion.phrase_span or (len(text), 0)
    )
