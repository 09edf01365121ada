"""Runs the extractor of a format-1 run. New runs train the joint network instead."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from absakit import Span, storage
from absakit.data import inside_word
from absakit_encoders.batching import by_length
from absakit_encoders.encoder import Encoder, Tokens
from absakit_encoders.runtime import Exported
from absakit_finetune.joint.spans import BEGIN, INSIDE, OUTSIDE
from absakit_finetune.top import padded


class Tagger:
    def __init__(self, options: Any) -> None:
        """Its options were all for training."""

    def load(self, folder: Path) -> None:
        self._encoder, self._network = Encoder.load(folder), Exported(folder / "network.xml")
        self._caution = storage.read_json(folder / "tagger.json")["caution"]

    def extract(self, sentences: Sequence[str]) -> list[list[Span]]:
        encoded, found = self._encoder.encode(sentences), {}
        texts = sorted(encoded)
        for group in by_length([len(encoded[text]) for text in texts]):
            batch = [texts[place] for place in group]
            for text, logits in zip(batch, self._network(padded(batch, encoded))[0], strict=True):
                found[text] = _spans(text, encoded[text], logits, self._caution)
        return [found[text] for text in sentences]


def _spans(text: str, tokens: Tokens, logits: NDArray[Any], caution: float) -> list[Span]:
    """Each word takes its first piece's tag, so that no span starts or ends inside a word.

    A span begins only where its tag leads "outside" by `caution`, in logits.
    """
    found: list[Span] = []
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
            found[-1] = (found[-1][0], end)
        elif not same_word and (within := begins):
            found.append((start, end))
        reached = end
    return found
