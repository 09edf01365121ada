"""The `finetune` classifier."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from absakit import Epoch, Highlight, Opinion, storage
from absakit_encoders.heads import Encoded, PolarityHead
from absakit_encoders.runtime import Arrays
from absakit_finetune.top import TopHead, highlights, padded, parts_of

if TYPE_CHECKING:
    from absakit_encoders.trainer import Network


class Finetuned(PolarityHead, TopHead[Opinion]):
    def prepare(self, items: Sequence[Opinion], seed: int) -> None:
        earlier = storage.read_json(self.start / "categories.json") if self.start else [""]
        parts = {part for opinion in items for part in parts_of(opinion.category)}
        self._categories: list[str] = earlier + sorted(parts - set(earlier))
        super().prepare(items, seed)

    def build(self, seed: int, dtype: str) -> "Network":
        from absakit_finetune.networks import PolarityNetwork

        return PolarityNetwork(self.encoder, self.options, len(self._categories), seed, dtype)

    def train(self, items: Sequence[Opinion], epoch: Epoch) -> int:
        """Hides some categories, so that the network also works where none is given."""
        hidden = np.random.default_rng([epoch.seed, 1]).random(len(items))
        shown = [
            replace(o, category=None) if o.span and draw < self.options.category_dropout else o
            for o, draw in zip(items, hidden, strict=True)
        ]
        return super().train(shown, epoch)

    def inputs(self, items: Sequence[Opinion], encoded: Encoded) -> Arrays:
        texts = {text: n for n, text in enumerate(dict.fromkeys(o.text for o in items))}
        vectors, mask = padded(texts, encoded)
        position = np.zeros((len(items), mask.shape[1]), np.float32)
        category = np.zeros((len(items), len(self._categories)), np.float32)
        for row, opinion in enumerate(items):
            # An implicit aspect stands at the encoder's first marker, which sums up the text.
            first, last = encoded[opinion.text].covering(opinion.span) if opinion.span else (0, 1)
            position[row, first:last] = 1 / max(1, last - first)
            parts = parts_of(opinion.category)
            category[row] = [name in parts for name in self._categories]
        return vectors, mask, np.array([texts[o.text] for o in items], np.int32), position, category

    def explain(self, opinion: Opinion) -> list[Highlight]:
        """The aspect's attention over the sentence."""
        ((_, tokens, (_, attention)),) = self.outputs([opinion])
        return highlights(opinion, tokens.offsets, attention)

    def save(self, folder: Path) -> None:
        super().save(folder)
        storage.write_json(folder / "categories.json", self._categories)

    def load(self, folder: Path) -> None:
        self._categories = storage.read_json(folder / "categories.json")
        super().load(folder)
