"""How far a report can be trusted: its topics, and the changes that it finds.

reports.py topics [train]             on SemEval-2016's true opinions, against their entities
reports.py changes FILE REPORT DATE   on an export, its report's folder, and its date column
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import absakit
from absakit import Prediction, data, registry
from absakit.options import InputOptions
from absakit_analysis import facets, predicting
from absakit_analysis.discovery import discover
from absakit_analysis.figures import Figures
from absakit_analysis.meanings import Meanings
from absakit_analysis.reviews import read_export
from absakit_analysis.topics import assign, read, subject

WORDS = {
    "food": ["pizza", "sushi", "menu", "delicious"],
    "service": ["staff", "waiter", "wait", "rude"],
    "ambience": ["atmosphere", "decor", "music", "seating"],
    "drinks": ["wine", "beer", "cocktails", "sake"],
    "location": ["view", "neighborhood"],
    "restaurant": ["place", "overpriced", "highly recommend", "will be back"],
}


def topics(part="test"):
    """An implicit opinion has its true phrase where ASQP gives one, and else its sentence."""
    place, implicit = int(part == "test"), InputOptions(implicit=True)
    opinions = absakit.read(
        registry.find("dataset", "semeval2016").load()()[place], implicit
    ).opinions
    quads = [path for paths in registry.find("dataset", "asqp-rest16").load()() for path in paths]
    phrases = {
        ("".join(filter(str.isalnum, o.text.casefold())), o.category.split()[0]): o.phrase
        for o in absakit.read(quads, implicit).opinions
        if not o.span
    }
    true = [opinion.category.partition("#")[0].lower() for opinion in opinions]
    said = [
        Prediction(**data.fields(o), probabilities={}, decided_by="", index=0) for o in opinions
    ]
    keys = [
        ("".join(filter(str.isalnum, o.text.casefold())), x)
        for o, x in zip(opinions, true, strict=True)
    ]
    said = [replace(p, phrase=phrases.get(key)) for p, key in zip(said, keys, strict=True)]
    meanings, subjects = Meanings(english=True), list(map(subject, said))
    given, found = (assign(subjects, own, meanings) for own in (WORDS, discover(said, meanings)))
    for name, kept in [("all", lambda p: True), ("explicit", lambda p: p.aspect)]:
        pairs = [(subject(p), entity) for p, entity in zip(said, true, strict=True) if kept(p)]
        members = defaultdict(Counter)
        for words, entity in pairs:
            members[found[words]][entity] += 1
        right = np.mean([given[words] == entity for words, entity in pairs])
        purity = sum(max(own.values()) for own in members.values()) / len(pairs)
        print(f"{name}, {len(pairs)}: {right:.1%} right; purity {purity:.1%} in {len(members)}")


def changes(path, report, date):
    export, rng = read_export(path, InputOptions()), np.random.default_rng(0)
    predicting.recall(export, Path(report, "opinions.jsonl"))
    names, reviews = read(Path(report, "topics.toml")), export.reviews
    subjects = [subject(opinion) for review in reviews for opinion in review.opinions]
    topic = assign(subjects, names, Meanings(english=True))
    for review in reviews:
        review.topics = [topic[subject(opinion)] for opinion in review.opinions]
    found = facets.find(export, facets.Columns(date=date))

    def shuffled(reviews, dates):
        period = replace(found.period, values=dates)
        return Figures(reviews, list(names), replace(found, period=period)).changes

    def dates():
        return rng.permutation(np.array(found.period.values, object)).tolist()

    print(
        f"{sum(bool(shuffled(reviews, dates())) for _ in range(40))} of 40 shuffles show a change"
    )
    complaint = next(p for review in reviews for p in review.opinions if p.polarity == "negative")
    months = [month for month, n in Counter(found.period.values).items() if month and n >= 100]
    hits = 0
    for _ in range(20):
        own, month, name = dates(), rng.choice(sorted(months)[1:]), rng.choice(list(names))
        planted = [
            replace(x, opinions=[*x.opinions, complaint], topics=[*x.topics, name])
            if own[x.row] == month and rng.random() < 0.2
            else x
            for x in reviews
        ]
        hits += (name, month, True) in [
            (x.topic, x.where, x.higher) for x in shuffled(planted, own)
        ]
    print(f"{hits} of 20 planted complaints are found")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
