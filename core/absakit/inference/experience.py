"""What a model knows of its training texts, without keeping any: their digests and language."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from absakit.arrays import Mask
from absakit.data.languages import foreign
from absakit.data.sentences import focus
from absakit.data.splits import wording
from absakit.opinions import Opinion

FOREIGN_SHARE = 0.05
"""With more training texts than this in other languages, a model is not for English alone."""


@dataclass(frozen=True)
class Experience:
    digests: NDArray[np.uint64] | None = None
    """None in a run of format 1, which did not record them."""
    english_only: bool = False

    @classmethod
    def of(cls, opinions: Sequence[Opinion], *, multilingual: bool) -> "Experience":
        texts = {opinion.text for opinion in opinions}
        english = not multilingual and sum(map(foreign, texts)) <= FOREIGN_SHARE * len(texts)
        return cls(np.unique(_digests(opinions)), english)

    def after(self, earlier: "Experience") -> "Experience":
        digests = np.concatenate(
            [own.digests for own in (self, earlier) if own.digests is not None]
        )
        return Experience(np.unique(digests), self.english_only and earlier.english_only)

    def saw(self, opinions: Sequence[Opinion]) -> Mask | None:
        """Whether each opinion's sentence was among the training data, in any review."""
        return None if self.digests is None else np.isin(_digests(opinions), self.digests)


def _digests(opinions: Sequence[Opinion]) -> NDArray[np.uint64]:
    texts = (wording(focus(opinion).text).encode() for opinion in opinions)
    return np.frombuffer(b"".join(blake2b(text, digest_size=8).digest() for text in texts), "<u8")
