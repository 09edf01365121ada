"""Vectors that lie close together for words of like meaning."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from absakit_encoders.checkpoint import Checkpoint
from absakit_encoders.encoder import Encoder

ENGLISH = Checkpoint(
    name="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    sha256="b2d433d414afd5861ae95f401718c016673655b69737e304ddc0798ca9446e16",
    depth=6,
    recipe=3,
)
MULTILINGUAL = Checkpoint(
    name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    sha256="bef2e479d37b60cead38e553006bfdd66b92d4544f341bbd41b4c01d4e207ca4",
    depth=12,
    recipe=3,
)
CHUNK = 4096


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9))


class Meanings:
    def __init__(self, *, english: bool) -> None:
        self._checkpoint = ENGLISH if english else MULTILINGUAL
        self._known: dict[str, NDArray[Any]] = {}

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._checkpoint, [self._checkpoint.depth], caching=False)

    def of(self, texts: Sequence[str]) -> NDArray[Any]:
        """The mean over each text's tokens, at length 1, as these encoders were trained to give."""
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        for start in range(0, len(new), CHUNK):
            for text, tokens in self._encoder.encode(new[start : start + CHUNK]).items():
                self._known[text] = tokens.vectors.sum(0, np.float32)
        return unit(np.reshape([self._known[text] for text in texts], (-1, self._encoder.width)))

    def particular(self, texts: Sequence[str]) -> NDArray[Any]:
        """Less what an empty text has too, which would make all short, plain words alike."""
        vectors, (nothing,) = self.of(texts), self.of([""])
        return unit(vectors - np.outer(vectors @ nothing, nothing))
