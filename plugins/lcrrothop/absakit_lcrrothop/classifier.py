"""Cuts each sentence into left context, target and right context, and feeds the network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from absakit import Highlight, Opinion, Span
from absakit.arrays import Indices
from absakit_encoders.batching import cut
from absakit_encoders.encoder import Tokens
from absakit_encoders.heads import Encoded, PolarityHead
from absakit_encoders.runtime import Arrays, cores

if TYPE_CHECKING:
    from absakit_encoders.trainer import Network

PARTS = ("left context", "target", "right context")
PREDICTION_BATCH = 64


class LcrRotHop(PolarityHead):
    exact = ("network",)

    def summed(self, depth: int) -> range:
        return range(max(1, depth - 3), depth + 1)

    def before_tensorflow(self) -> None:
        from absakit_encoders.backend import use_threads

        # The six LSTMs run side by side, and their steps are too small to be worth splitting.
        use_threads(cores() // 6)

    def build(self, seed: int, dtype: str) -> "Network":
        from absakit_lcrrothop.network import LcrRotHopNetwork

        return LcrRotHopNetwork(
            self.encoder.width, self.options.units, self.options.hops, seed, dtype
        )

    def batches(
        self, items: Sequence[Opinion], encoded: Encoded, rng: np.random.Generator | None
    ) -> list[Indices]:
        """Bands of one left length, cut by right length, so that both need little padding."""
        size = self.options.batch_size if rng else PREDICTION_BATCH
        parts = np.array([_parts(opinion, encoded[opinion.text]) for opinion in items])
        left, _, right = (parts[..., 1] - parts[..., 0]).T + (
            rng.random((3, len(items))) * 3 if rng else 0
        )
        bands = cut(
            np.argsort(left, kind="stable"), size * max(1, round((len(items) / size) ** 0.5))
        )
        return [
            b for band in bands for b in cut(band[np.argsort(right[band], kind="stable")], size)
        ]

    def inputs(self, items: Sequence[Opinion], encoded: Encoded) -> Arrays:
        pieces = [
            [encoded[o.text].vectors[a:b] for a, b in _parts(o, encoded[o.text])] for o in items
        ]
        return [array for part in zip(*pieces, strict=True) for array in pack(part)]

    def explain(self, opinion: Opinion) -> list[Highlight]:
        """The last hop's attention. A context's is scaled by its hierarchical weight."""
        ((_, tokens, (_, *attentions)),) = self.outputs([opinion])
        return [
            Highlight(int(start), int(end), float(weight), name)
            for name, (a, b), attention in zip(
                PARTS, _parts(opinion, tokens), attentions, strict=True
            )
            for (start, end), weight in zip(tokens.offsets[a:b], attention, strict=False)
            if start < end
        ]


def pack(sequences: Sequence[NDArray[Any]]) -> Arrays:
    """The real tokens end to end with one spare row after them, and each sequence's length."""
    spare = np.zeros((1, sequences[0].shape[1]), np.float16)
    return np.concatenate([*sequences, spare]), np.array([len(s) for s in sequences], np.int32)


def _parts(opinion: Opinion, tokens: Tokens) -> tuple[Span, Span, Span]:
    """An implicit aspect's target is the encoder's first marker, which sums up the text."""
    first, last = tokens.covering(opinion.span) if opinion.span else (0, 1)
    return (min(1, first), first), (first, last), (last, len(tokens) - 1)
