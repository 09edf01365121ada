"""The training texts as sheets, and which of them a stage's epoch gets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from absakit import Opinion, Passage
from absakit.data import rng_for
from absakit_finetune.joint.sheets import Label, Sheet, about, joined
from absakit_finetune.joint.windows import CORE

JOINED = 0.4
"""The share of texts that can be read together with their neighbours. Half the epochs do so."""
Key = tuple[str, str | None]
Weighed = tuple[Opinion, float]


class Textbook:
    def __init__(self, opinions: Sequence[Opinion], passages: Sequence[Passage], seed: int) -> None:
        self._opinions: dict[Key, list[Opinion]] = defaultdict(list)
        for opinion in opinions:
            self._opinions[opinion.text, opinion.review].append(opinion)
        # With no passages it only learns to judge, so no text is taken as labelled in full.
        self._passages = {key: Passage(key[0], (), key[1], partial=True) for key in self._opinions}
        self._passages |= {(passage.text, passage.review): passage for passage in passages}
        rng = rng_for(seed, "textbook")
        self._lots = dict(zip(self._passages, rng.random(len(self._passages)), strict=True))
        self._runs = list(self._neighbours(rng))

    def _neighbours(self, rng: np.random.Generator) -> Iterator[tuple[list[Key], bool]]:
        run: list[Key] = []
        room = CORE
        for key in self._passages:
            if run and (len(key[0]) > room or key[1] != run[0][1]):
                yield run, rng.random() < JOINED
                run = []
            room = (room if run else int(rng.integers(CORE // 4, CORE))) - len(key[0]) - 1
            run.append(key)
        yield run, False

    def everything(self) -> list[Sheet]:
        """Each sheet that some epoch may get, with no polarities."""
        alone = [self._sheet(key, []) for key in self._passages]
        whole = [joined([self._sheet(key, []) for key in run]) for run, join in self._runs if join]
        return [window for sheet in alone + whole for window in sheet.in_windows()]

    def sheets(self, stage: Iterable[Weighed], rng: np.random.Generator) -> list[Sheet]:
        """The stage's texts, and a like share of those that hold no opinion."""
        taught: dict[Key, list[Weighed]] = defaultdict(list)
        for opinion, weight in stage:
            taught[opinion.text, opinion.review].append((opinion, weight))
        share, sheets = len(taught) / len(self._opinions), []
        for run, join in self._runs:
            own = [
                self._sheet(key, taught.get(key, []))
                for key in run
                if key in taught or (key not in self._opinions and self._lots[key] < share)
            ]
            sheets += [joined(own)] if join and len(own) == len(run) and rng.random() < 0.5 else own
        return [window for sheet in sheets for window in sheet.in_windows()]

    def _sheet(self, key: Key, taught: Sequence[Weighed]) -> Sheet:
        passage, full = self._passages[key], not self._passages[key].partial
        labels = [
            Label(about(o, phrased=passage.phrases), None) for o in self._opinions.get(key, [])
        ]
        labels += [Label(about(o, phrased=passage.phrases), o.polarity, w) for o, w in taught]
        # An aspect with no opinion here is held out or unusable, so its phrase is not known.
        phrases = passage.phrases and {*passage.spans} <= {label.about.aspect for label in labels}
        return Sheet(
            key[0], passage.spans, labels, full, full and phrases, full and passage.implicit
        )
