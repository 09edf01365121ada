"""Moves a loaded network to 8 bits, where the processor gains by it and the answers stay.

Its scales come from the reviews in samples.txt, which are model-written, so no user's text is kept.
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from absakit import Opinion, storage
from absakit_encoders import cache, int8, products, runtime
from absakit_encoders.runtime import Arrays, Exported

if TYPE_CHECKING:
    from absakit_encoders.heads import Head

SAMPLES = Path(__file__).with_name("samples.txt")
RECIPE = 4
"""Raise it with any change to how graphs are quantised."""
HARM = 0.02
"""The most probability that may move in the mean, on samples that did not set the scales."""
KEPT = 16
"""Graphs in the cache. Each run adds one, so those longest unused go."""
Graph = Callable[[Arrays], Arrays]


def where_it_pays(head: "Head[Any]", encoder: Exported, network: Exported) -> None:
    """Runs of format 1 stay as they are, so that they predict the same."""
    if head.encoder.checkpoint.recipe < 3 or not runtime.gains_by_int8():
        return

    def use(encoder: Graph, network: Graph) -> None:
        head.encoder.network, head.forward = encoder, {**head.forward, "network": network}

    def make_encoder(folder: Path) -> None:
        use(watched := _Watched(encoder), network)
        head.encoder.encode(sample.text for sample in _samples(head, held_out=False))
        int8.write(encoder, watched.batches(), folder / "graph.xml")

    def make_network(folder: Path) -> None:
        use(encoder, network)
        wanted = head.verdicts(held_out := _samples(head, held_out=True))
        use(small, watched := _Watched(network))
        head.verdicts(_samples(head, held_out=False))
        int8.write(network, watched.batches(), folder / "graph.xml")
        use(small, _within(folder, network))
        moved = np.abs(head.verdicts(held_out) - wanted).sum(1).mean() / 2
        storage.write_json(folder / "harm.json", float(moved))

    key = storage.digest(RECIPE, runtime.version(), products.has_vnni(), head.encoder.key)
    prepared = partial(cache.prepared, "int8", kept=KEPT)
    small = _within(prepared(key, "the encoder in 8 bits", make_encoder), encoder)
    folder = prepared(
        storage.digest(key, _stamp(network.path)), "the model in 8 bits", make_network
    )
    if storage.read_json(folder / "harm.json") <= HARM:
        use(small, _within(folder, network))
    else:
        use(encoder, network)


class _Watched:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._seen = graph, list[Arrays]()

    def __call__(self, inputs: Arrays) -> Arrays:
        self._seen.append(inputs)
        return self._graph(inputs)

    def batches(self) -> list[Arrays]:
        """In an order that no thread's timing changes."""
        return sorted(self._seen, key=lambda batch: [(a.shape, a.tobytes()) for a in batch])


def _within(folder: Path, original: Exported) -> Exported:
    """A graph with no large product has no other version."""
    path = folder / "graph.xml"
    return Exported(path, exact=original.exact) if path.exists() else original


def _stamp(graph: Path) -> Any:
    """The checksums that the graph's folder, or its run's model, was sealed with."""
    sealed = [folder / "checksums.json" for folder in graph.parents[:2]]
    if found := [path.read_text() for path in sealed if path.is_file()]:
        return graph.parent.name, found
    return storage.file_digest(graph.with_suffix(".bin"))


def _samples(head: "Head[Any]", *, held_out: bool) -> list[Opinion]:
    """A line has its aspect in brackets. An empty line ends the English ones."""
    english, _, other = SAMPLES.read_text("utf-8").partition("\n\n")
    return [
        Opinion(re.sub(r"[][]", "", line), line.index("["), line.index("]") - 1)
        for n, line in enumerate(english.splitlines() + other.splitlines() * head.multilingual)
        if (n % 4 == 0) == held_out
    ]
