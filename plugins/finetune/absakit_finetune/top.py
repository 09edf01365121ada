"""What the pair classifier and the joint network share: both feed whole texts to the top layers."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from absakit import Highlight, Opinion
from absakit.arrays import Indices
from absakit_encoders.batching import by_length, cut, mask_for
from absakit_encoders.heads import Encoded, Head, Item
from absakit_encoders.runtime import Arrays


class TopHead(Head[Item]):
    def summed(self, depth: int) -> list[int]:
        return [max(0, depth - self.options.layers)]

    def batches(
        self, items: Sequence[Item], encoded: Encoded, rng: np.random.Generator | None
    ) -> list[Indices]:
        """A sentence's items stay together, so that it is read once."""
        texts, text = np.unique(
            np.array([item.text for item in items], object), return_inverse=True
        )
        lengths = [len(encoded[sentence]) for sentence in texts]
        if rng is None:
            members = np.split(np.argsort(text, kind="stable"), np.bincount(text).cumsum()[:-1])
            return [np.concatenate([members[n] for n in group]) for group in by_length(lengths)]
        about = lengths * rng.uniform(0.85, 1.15, len(lengths))
        return cut(np.argsort(about[text], kind="stable"), self.options.batch_size)


def padded(texts: Iterable[str], encoded: Encoded) -> Arrays:
    """The vectors, [sentences, length, width], and a mask of the real ones."""
    sentences = [encoded[text].vectors for text in texts]
    mask = mask_for([len(sentence) for sentence in sentences])
    vectors = np.zeros((*mask.shape, sentences[0].shape[1]), np.float16)
    vectors[mask] = np.concatenate(sentences)
    return vectors, mask.astype(np.int32)


def parts_of(category: str | None) -> set[str]:
    """FOOD#PRICES shares what is learned with other FOOD and other PRICES categories."""
    return set((category or "").casefold().split("#"))


def highlights(opinion: Opinion, offsets: NDArray[Any], attention: NDArray[Any]) -> list[Highlight]:
    left, right = opinion.span or (0, 0)

    def part(start: int, end: int) -> str:
        return "left context" if end <= left else "target" if start < right else "right context"

    return [
        Highlight(start, end, float(weight), part(start, end))
        for (start, end), weight in zip(offsets.tolist(), attention, strict=False)
        if start < end
    ]
