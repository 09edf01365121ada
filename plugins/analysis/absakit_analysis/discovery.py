"""Finds the topics of a file: its aspects, in clusters of like meaning, named by the commonest."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from absakit import Prediction
from absakit_analysis.meanings import Meanings, unit
from absakit_analysis.topics import OTHER, Topics, assign, plain, subject

EVERYWHERE = {
    "service": ["employees", "personnel", "manager", "waitress", "customer support", "rude"],
    "price": ["cost", "value for money", "expensive", "overpriced", "cheap", "worth it"],
    "overall": [
        "experience", "love it", "great", "terrible", "disappointed", "would recommend",
        "will be back", "never again",
    ],
}  # fmt: skip
"""People speak of these in any trade, often with no aspect that a cluster could form on."""
MANNERS = ["friendly", "rude", "helpful", "polite", "attentive", "unprofessional"]
"""What is often called so is a person, though a word for one lies nearest to its trade's goods."""
MOST = 11
MOST_ASPECTS = 400
WORDS = 12
ALIKE = 0.68
"""The likeness from which an aspect is one of those topics."""
SAME = 0.72
"""The likeness from which two clusters are one."""
LEAST_SHARE = 0.005
"""Of all opinions. A smaller topic is not kept."""


def discover(opinions: Sequence[Prediction], meanings: Meanings) -> Topics:
    counts = Counter(plain(opinion.aspect) for opinion in opinions if opinion.aspect)
    aspects = sorted(counts.keys() - {OTHER}, key=lambda x: (-counts[x], x))[:MOST_ASPECTS]
    topics, free = {name: list(words) for name, words in EVERYWHERE.items()}, list[str]()
    owners = {word: name for name, own in EVERYWHERE.items() for word in (name, *own)}
    likeness = meanings.of(aspects) @ meanings.of(list(owners)).T
    people = _people(opinions, meanings)
    for aspect, own in reversed(list(zip(aspects, likeness, strict=True))):
        if own.max() < ALIKE:
            (topics["service"] if aspect in people else free).insert(0, aspect)
        elif aspect not in owners:
            topics[list(owners.values())[own.argmax()]].insert(0, aspect)
    for name, words in topics.items():
        del words[WORDS // 2 : -len(EVERYWHERE[name])]
    topics |= {_name(own, counts): own[:WORDS] for own in _clusters(free, counts, meanings)}
    subjects = list(map(subject, opinions))
    sizes = Counter(map(assign(subjects, topics, meanings).get, subjects))
    return {name: own for name, own in topics.items() if sizes[name] > LEAST_SHARE * len(subjects)}


def _people(opinions: Sequence[Prediction], meanings: Meanings) -> set[str]:
    """The aspects of which a quarter of what is said, and more than one thing, is about manners."""
    said = [(plain(o.aspect), plain(o.phrase)) for o in opinions if o.aspect and o.phrase]
    phrases = [phrase for phrase, _ in Counter(p for _, p in said).most_common(MOST_ASPECTS)]
    likeness = (meanings.of(phrases) @ meanings.of(MANNERS).T).max(1)
    manners = set(compress(phrases, likeness >= ALIKE))
    counts, mannered = Counter(a for a, _ in said), Counter(a for a, p in said if p in manners)
    return {aspect for aspect, n in mannered.items() if n > 1 and 4 * n >= counts[aspect]}


def _clusters(aspects: list[str], counts: Counter[str], meanings: Meanings) -> list[list[str]]:
    """Ward's method makes many small ones. Those alike are joined, and the largest are kept."""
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
    groups.sort(key=lambda group: -weights[group].sum())
    return [[aspects[place] for place in group] for group in groups[:MOST]]


def _name(members: list[str], counts: Counter[str]) -> str:
    first = members[0]
    for other in members[1:]:
        if 2 * counts[other] > counts[first] and first[:4] not in other and other[:4] not in first:
            return f"{first} and {other}"
    return first
