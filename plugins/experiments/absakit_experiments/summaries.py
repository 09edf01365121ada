"""Which aspects people praise and complain about."""

import heapq
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from absakit import LABELS, Opinion
from absakit.data import Data, focus

EXAMPLES = 3


@dataclass(frozen=True)
class Topic:
    name: str
    counts: Counter[str]
    examples: dict[str, list[Opinion]]
    """The surest sentences, for each polarity."""


@dataclass(frozen=True)
class Topics:
    shown: list[Topic]
    total: int


def by_aspect(data: Data, most: int) -> Topics:
    """The commonest aspects. Letter case, and a plural beside its singular, make no difference."""

    def plain(opinion: Opinion) -> str:
        name = opinion.aspect or opinion.category or "(implicit)"
        return " ".join(unicodedata.normalize("NFC", name).lower().split())

    names = set(map(plain, data.opinions))
    nouns = [name for name in names if len(name) > 2]
    singular = {f"{n}es": n for n in nouns if n.endswith(("s", "x", "z", "ch", "sh", "o"))}
    singular |= {f"{n}s": n for n in nouns}
    return _topics(data, lambda opinion: singular.get(name := plain(opinion), name), most)


def by_category(data: Data, most: int) -> Topics:
    return _topics(data, lambda opinion: opinion.category, most)


def _topics(data: Data, name_of: Callable[[Opinion], str | None], most: int) -> Topics:
    groups: dict[str, dict[str, list[tuple[float, Opinion]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for opinion, cells in zip(data.opinions, data.columns, strict=True):
        if (name := name_of(opinion)) and opinion.polarity:
            groups[name][opinion.polarity].append((_confidence(opinion.polarity, cells), opinion))
    counts = {name: Counter({k: len(v) for k, v in own.items()}) for name, own in groups.items()}
    # A complaint must not be crowded out by things that are merely mentioned often.
    ranked = (sorted((-own[label], name) for name, own in counts.items()) for label in LABELS)
    shown = {name for ranking in ranked for _, name in ranking[:most]}
    topics = [
        Topic(name, counts[name], {label: _surest(groups[name][label]) for label in LABELS})
        for name in sorted(shown, key=lambda name: (-counts[name].total(), name))
    ]
    return Topics(topics, len(counts))


def _surest(found: list[tuple[float, Opinion]]) -> list[Opinion]:
    candidates = (focus(opinion) for _, opinion in heapq.nlargest(50, found, lambda pair: pair[0]))
    return list({opinion.text: opinion for opinion in candidates}.values())[:EXAMPLES]


def _confidence(label: str, cells: Mapping[str, Any]) -> float:
    nested = cells.get("probabilities")
    value = nested.get(label) if isinstance(nested, dict) else cells.get(f"probabilities.{label}")
    try:
        return float(value or 0)
    except (TypeError, ValueError):
        return 0.0
