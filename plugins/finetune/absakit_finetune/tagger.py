"""The aspect extractor: a tag for each word, and spans from the tags."""

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from absakit import Epoch
from absakit.locating import inside_word
from absakit.metrics import overlap
from absakit.opinions import Passage, Span
from absakit.progress import task
from absakit.splits import rng_for
from absakit_encoders.batching import mask_for
from absakit_encoders.encoder import Tokens
from absakit_encoders.heads import Encoded
from absakit_encoders.runtime import Arrays
from absakit_finetune.top import TopHead, padded

if TYPE_CHECKING:
    from absakit_encoders.trainer import Network

OUTSIDE, BEGIN, INSIDE = range(3)


class Tagger(TopHead[Passage]):
    def build(self, seed: int, dtype: str) -> "Network":
        from absakit_finetune.networks import TagNetwork

        return TagNetwork(self.encoder, self.options, seed, dtype)

    def inputs(self, items: Sequence[Passage], encoded: Encoded) -> Arrays:
        return padded((passage.text for passage in items), encoded)

    def targets(self, items: Sequence[Passage], encoded: Encoded) -> Arrays:
        tags = np.full(mask_for([len(encoded[p.text]) for p in items]).shape, OUTSIDE, np.int32)
        weights = np.zeros(tags.shape, np.float32)
        for row, passage in enumerate(items):
            tokens = encoded[passage.text]
            weights[row, 1 : len(tokens) - 1] = 1 / self.options.batch_size
            for first, last in map(tokens.covering, passage.spans):
                tags[row, first:last] = INSIDE
                tags[row, first] = BEGIN
        return tags.ravel(), weights.ravel()

    def fit(self, train: Sequence[Passage], validation: Sequence[Passage], seed: int) -> None:
        self.prepare(train, seed)
        true = {(n, span) for n, passage in enumerate(validation) for span in passage.spans}
        best_f1, best = -1.0, {}
        with task("Training the extractor", self.options.epochs) as advance:
            for draw in rng_for(seed, "tagger").integers(2**31, size=self.options.epochs):
                self.train(train, Epoch(int(draw), self.options))
                found = self.extract([passage.text for passage in validation])
                f1 = overlap({(n, s) for n, spans in enumerate(found) for s in spans}, true)["f1"]
                if f1 >= best_f1:
                    best_f1, best = f1, self.get_state(resumable=False)
                advance(1)
        self.set_state(best)

    def extract(self, sentences: Sequence[str]) -> list[list[Span]]:
        spans: list[list[Span]] = [[] for _ in sentences]
        for index, tokens, (logits,) in self.outputs([Passage(text, ()) for text in sentences]):
            spans[index] = _spans(sentences[index], tokens, logits)
        return spans


def _spans(text: str, tokens: Tokens, logits: NDArray[Any]) -> list[Span]:
    """Each word takes its first piece's tag, so that no span starts or ends inside a word."""
    spans: list[Span] = []
    within, reached = False, 0
    for (start, end), tag in zip(tokens.offsets.tolist(), logits.argmax(1).tolist(), strict=False):
        if not text[start:end].strip():
            continue
        start += len(text[start:end]) - len(text[start:end].lstrip())
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        same_word = start < reached or (reached > 0 and inside_word(text, start))
        if within and (same_word or tag == INSIDE):
            spans[-1] = (spans[-1][0], end)
        elif not same_word and (within := tag != OUTSIDE):
            spans.append((start, end))
        reached = end
    return spans
