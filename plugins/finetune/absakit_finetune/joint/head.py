"""Between sheets and questions, and the joint network's arrays."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from absakit import LABELS, Opinion, Span
from absakit.arrays import Floats, Indices, Probabilities
from absakit_encoders.batching import mask_for
from absakit_encoders.encoder import Tokens
from absakit_encoders.heads import Encoded, softmax
from absakit_encoders.runtime import Arrays
from absakit_finetune.joint.layout import LAYOUTS, Layout
from absakit_finetune.joint.sheets import IMPLICIT, Question, Sheet, worded
from absakit_finetune.joint.spans import BEGIN, INSIDE, OUTSIDE
from absakit_finetune.top import TopHead, padded, parts_of

if TYPE_CHECKING:
    from absakit_encoders.trainer import Network

Result = TypeVar("Result")
Asked = Sequence[Collection[Question]]
"""The questions about each text of a batch."""


@dataclass(frozen=True)
class Reading:
    """A batch of texts that the network has read, so that questions about them cost little."""

    head: "JointHead"
    texts: list[str]
    tokens: list[Tokens]
    states: NDArray[Any]
    mask: NDArray[Any]
    tags: NDArray[Any]

    def ask(self, questions: Asked, among: Asked | None = None) -> Arrays:
        """For each text and question: the logits, and the attention on each token."""
        arrays = self.head.questions(self.tokens, questions, among or questions)
        return self.head.forward["questions"]([self.states, self.mask, *arrays])


class JointHead(TopHead[Sheet]):
    parts = ("network", "questions")
    exact = ("questions",)
    categories: list[str]
    label_targets: Floats

    @cached_property
    def _hints(self) -> dict[str, int]:
        names = {part: None for category in self.categories for part in sorted(parts_of(category))}
        return {name: place for place, name in enumerate(names, LAYOUTS)}

    def build(self, seed: int, dtype: str) -> "Network":
        from absakit_finetune.joint.network import JointNetwork

        hints = LAYOUTS + len(self._hints)
        return JointNetwork(self.encoder, self.options, hints, len(self.categories), seed, dtype)

    def read(self, texts: Sequence[str], use: Callable[[Reading], Result]) -> Iterator[Result]:
        """What `use` makes of each batch. Several may be under way at once."""
        sheets, encoded = [Sheet(text) for text in texts], self.encoder.encode(texts)

        def read(group: Indices) -> Result:
            own = [texts[place] for place in group]
            vectors, mask = padded(own, encoded)
            states, tags = self.forward["network"]([vectors, mask])
            return use(Reading(self, own, [encoded[text] for text in own], states, mask, tags))

        return self.each(read, self.batches(sheets, encoded, None) if texts else [])

    def verdicts(self, opinions: Sequence[Opinion]) -> Probabilities:
        """Each token's tags, and each aspect's polarity."""
        asked = {opinion.text: [Question(opinion.span or IMPLICIT)] for opinion in opinions}

        def logits(reading: Reading) -> NDArray[Any]:
            said = reading.ask([asked[text] for text in reading.texts])[0]
            return np.concatenate([reading.tags[reading.mask > 0].reshape(-1, 3), said[:, 0, 1:4]])

        return softmax(np.concatenate(list(self.read(list(asked), logits))))

    def questions(self, tokens: Sequence[Tokens], asked: Asked, among: Asked) -> Arrays:
        """A question's hints tell how its aspect and phrase lie `among` the text's others."""
        most, length = max(1, *map(len, asked)), mask_for(list(map(len, tokens))).shape[1]
        ranges = np.zeros((3, len(tokens), most, 2), np.int32)
        hints = np.zeros((len(tokens), most, LAYOUTS + len(self._hints)), np.float32)
        for row, (own, questions, others) in enumerate(zip(tokens, asked, among, strict=True)):
            spans = {q.aspect for q in others}, {q.phrase for q in others}
            aspects, phrases = ({x: own.covering(x) for x in kind if worded(x)} for kind in spans)
            # What is implicit stands at the encoder's first marker, which sums up the text.
            places = {IMPLICIT: (0, 1), None: (0, 0)} | aspects | phrases
            layout = Layout(aspects.values(), phrases.values())
            for column, (aspect, phrase, category) in enumerate(questions):
                between = (0, 0)
                if worded(aspect) and worded(phrase):
                    between, marks = layout.of(places[aspect], places[phrase])
                    hints[row, column, marks] = 1
                ranges[:, row, column] = places[aspect], places[phrase], between
                for part in parts_of(category) & self._hints.keys() if category else ():
                    hints[row, column, self._hints[part]] = 1
        first, last, place = ranges[..., :1], ranges[..., 1:], np.arange(length)
        weights = ((first <= place) & (place < last)) / np.maximum(
            1, last - first, dtype=np.float32
        )
        return *weights, hints

    def inputs(self, items: Sequence[Sheet], encoded: Encoded) -> Arrays:
        texts, asked = [sheet.text for sheet in items], [list(sheet.answers) for sheet in items]
        tokens = [encoded[text] for text in texts]
        return *padded(texts, encoded), *self.questions(tokens, asked, asked)

    def targets(self, items: Sequence[Sheet], encoded: Encoded, weights: Floats) -> Arrays:
        """Each label of a sheet carries its own weight."""
        tags = np.zeros((*mask_for([len(encoded[sheet.text]) for sheet in items]).shape, 2, 3))
        shape = len(items), max(1, *(len(sheet.answers) for sheet in items))
        holds, polarities = np.zeros((*shape, 2)), np.zeros((*shape, len(LABELS)))
        categories, categorised = np.zeros((*shape, len(self.categories))), np.zeros(shape)
        for row, sheet in enumerate(items):
            tokens = encoded[sheet.text]
            _tag(tags[row, :, 0], tokens, sheet.aspects, complete=sheet.all_aspects)
            _tag(tags[row, :, 1], tokens, sheet.phrases, complete=sheet.all_phrases)
            for column, answer in enumerate(sheet.answers.values()):
                if answer.holds is not None:
                    holds[row, column, int(answer.holds)] = 1
                for polarity, weight in answer.polarities:
                    polarities[row, column, LABELS.index(polarity)] += weight
                if answer.categories:
                    categories[row, column] = [
                        name in answer.categories for name in self.categories
                    ]
                    categorised[row, column] = categories[row, column].any()
        size, polarities = self.options.batch_size, polarities @ self.label_targets
        arrays = tags / size, holds / size, polarities / size, categories, categorised / size
        return [array.astype(np.float32) for array in arrays]


def _tag(weights: NDArray[Any], tokens: Tokens, spans: Sequence[Span], *, complete: bool) -> None:
    weights[1 : len(tokens) - 1, OUTSIDE] = complete
    for first, last in map(tokens.covering, spans):
        weights[first:last] = np.eye(3)[INSIDE]
        weights[first : min(first + 1, last)] = np.eye(3)[BEGIN]
