"""Finds a file's topics: the common ones that it calls for, and clusters of its other aspects."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from absakit import Prediction
from absakit_analysis import people
from absakit_analysis.meanings import Meanings, unit
from absakit_analysis.topics import OTHER, Topics, assign, plain, read, subject

COMMON = Path(__file__).with_name("common.toml")
EVERYWHERE = ("service", "price", "overall")
MOST = 14
MOST_ASPECTS = 400
WORDS = 12
ALIKE = 0.68
"""The likeness to one of its words from which an aspect is of a common topic."""
SAME = 0.72
"""The likeness from which two clusters are one."""
NEAR = 0.5
"""The likeness from which an aspect belongs with its cluster's commonest."""
KIN = 0.45
"""The likeness of their centres from which a cluster is part of a common topic."""
LEAST_SHARE, OWN_SHARE = 0.004, 0.06
"""Of all aspects named: what a topic needs, and what a cluster needs to stand beside its kin."""


def discover(opinions: Sequence[Prediction], meanings: Meanings) -> Topics:
    counts = Counter(plain(opinion.aspect) for opinion in opinions if opinion.aspect)
    aspects = sorted(counts.keys() - {OTHER}, key=lambda x: (-counts[x], x))[:MOST_ASPECTS]

    def share(own: Sequence[str]) -> float:
        return sum(counts[aspect] for aspect in own) / max(1, counts.total())

    common = read(COMMON)
    staff = people.named(aspects, common["service"], meanings)
    staff |= people.described(opinions, meanings)
    members = _of_common_topics(aspects, staff, common, meanings)
    common = {
        k: x for k, x in common.items() if k in EVERYWHERE or share(members[k]) >= LEAST_SHARE
    }
    members = {name: members[name] for name in common}
    owned = {word for name, own in common.items() for word in (name, *own, *members[name])}
    centres = unit(np.stack([meanings.of([name, *own]).sum(0) for name, own in common.items()]))
    centres[[name in EVERYWHERE for name in common]] = 0  # no kin of these
    for own in _clusters([x for x in aspects if x not in owned], counts, meanings):
        kin = centres @ unit(meanings.of(own).sum(0))
        own = list(compress(own, meanings.of(own) @ meanings.of(own[:1])[0] >= NEAR))
        if kin.max() >= KIN and share(own) < OWN_SHARE:
            members[list(common)[kin.argmax()]] += own
        elif share(own) >= LEAST_SHARE:
            members[_name(own, counts)] = own
    topics = {}
    for name in sorted(members, key=lambda x: (x not in EVERYWHERE, -share(members[x])))[:MOST]:
        commonest = sorted(members[name], key=lambda x: -counts[x])[:WORDS]
        topics[name] = list(dict.fromkeys([*commonest, *common.get(name, ())]))
    subjects = list(map(subject, opinions))
    used = set(map(assign(subjects, topics, meanings).get, subjects))
    return {name: own for name, own in topics.items() if name in used}


def _of_common_topics(
    aspects: list[str], staff: set[str], common: Topics, meanings: Meanings
) -> dict[str, list[str]]:
    owners = {word: name for name, own in common.items() for word in (name, *own)}
    likeness = meanings.of(aspects) @ meanings.of(list(owners)).T
    members: dict[str, list[str]] = {name: [] for name in common}
    for aspect, own in zip(aspects, likeness, strict=True):
        if own.max() >= ALIKE:
            members[list(owners.values())[own.argmax()]].append(aspect)
        elif aspect in staff:
            members["service"].append(aspect)
    return members


def _clusters(aspects: list[str], counts: Counter[str], meanings: Meanings) -> list[list[str]]:
    """Ward's method makes many small ones. Those alike are joined."""
    if len(aspects) < 3:
        return [[aspect] for aspect in aspects]
    vectors, weights = meanings.of(aspects), np.array([counts[aspect] for aspect in aspects])
    labels = fcluster(
        linkage(vectors, "ward"), min(80, round(2 * len(aspects) ** 0.62)), "maxclust"
    )
    groups = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
    while True:
        centres = unit(np.stack([weights[group] ** 0.5 @ vectors[group] for group in groups]))
        likeness = np.triu(centres @ centres.T, 1)
        if likeness.max() < SAME:
            break
        first, second = divmod(int(likeness.argmax()), len(groups))
        groups[first] = sorted(groups[first] + groups.pop(second))
    return [[aspects[place] for place in group] for group in groups]


def _name(members: list[str], counts: Counter[str]) -> str:
    first = members[0]
    for other in members[1:]:
        if 2 * counts[other] > counts[first] and first[:4] not in other and other[:4] not in first:
            return f"{first} and {other}"
    return first
