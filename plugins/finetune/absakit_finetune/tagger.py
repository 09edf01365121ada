"""The aspect extractor: a tag for each word, and spans from the tags."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from absakit import Passage, Span, storage
from absakit.data import inside_word
from absakit.metrics import overlap
from absakit.protocols import State
from absakit_encoders.batching import mask_for
from absakit_encoders.encoder import Tokens
from absakit_encoders.heads import Encoded
from absakit_encoders.runtime import Arrays
from absakit_finetune.top import TopHead, padded

if TYPE_CHECKING:
    from absakit_encoders.trainer import Network

OUTSIDE, BEGIN, INSIDE = range(3)
CAUTIONS = (0.0, 0.5, 1.0, 1.5, 2.0)
"""How far, in logits, an aspect must beat "no aspect" to begin. Validation picks one."""


class Tagger(TopHead[Passage]):
    _caution = 0.0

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

    def validate(self, passages: Sequence[Passage]) -> float:
        """The F1 at the best caution, which it takes."""
        true = {(n, span) for n, passage in enumerate(passages) for span in passage.spans}
        scores = [
            overlap({(n, span) for n, spans in enumerate(found) for span in spans}, true)["f1"]
            for found in self._extract([passage.text for passage in passages], CAUTIONS)
        ]
        f1, self._caution = max(zip(scores, CAUTIONS, strict=True))
        return f1

    def get_state(self, resumable: bool) -> State:
        return super().get_state(resumable) | {"caution": np.array(self._caution)}

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self._caution = float(state["caution"])

    def extract(self, sentences: Sequence[str]) -> list[list[Span]]:
        return self._extract(sentences, [self._caution])[0]

    def _extract(self, texts: Sequence[str], cautions: Sequence[float]) -> list[list[list[Span]]]:
        found: list[list[list[Span]]] = [[[] for _ in texts] for _ in cautions]
        for index, tokens, (logits,) in self.outputs([Passage(text, ()) for text in texts]):
            for spans, caution in zip(found, cautions, strict=True):
                spans[index] = _spans(texts[index], tokens, logits, caution)
        return found

    def save(self, folder: Path) -> None:
        super().save(folder)
        storage.write_json(folder / "tagger.json", {"caution": self._caution})

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._caution = storage.read_json(folder / "tagger.json")["caution"]


def _spans(text: str, tokens: Tokens, logits: NDArray[Any], caution: float) -> list[Span]:
    """Each word takes its first piece's tag, so that no span starts or ends inside a word."""
    spans: list[Span] = []
    within, reached = False, 0
    sure = logits[:, [BEGIN, INSIDE]].max(1) > logits[:, OUTSIDE] + caution
    tagged = zip(tokens.offsets.tolist(), logits.argmax(1).tolist(), sure.tolist(), strict=False)
    for (start, end), tag, begins in tagged:
        if not text[start:end].strip():
            continue
        start += len(text[start:end]) - len(text[start:end].lstrip())
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        same_word = start < reached or (reached > 0 and inside_word(text, start))
        if within and (same_word or tag == INSIDE):
            spans[-1] = (spans[-1][0], end)
        elif not same_word and (within := begins):
            spans.append((start, end))
        reached = end
    return spans
