"""The data that a ready model trains and is validated on, as labelled files."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import marked
import numpy as np
from marked import Review

import absakit
from absakit import Opinion
from absakit.data import fields
from absakit.options import InputOptions
from absakit_datasets.downloads import Download
from absakit_datasets.named import GITHUB

HERE = Path(__file__).parent
NEIGHBOURS = 20
"""Texts that share an id. Training may join them, and keeps a text's copies apart by it."""
_SPLIT_OFF = re.compile(r" (?=[.,!?;:)%]|'(?:s|t|m|d|ll|re|ve)\b|[-/]\w)|(?<=[($]) ", re.I)
"""The spaces that DMASTE's tokenizer put in."""


def public(name: str) -> list[Review]:
    known = tomllib.loads((HERE / "sources.toml").read_text("utf-8"))[name]
    paths = [
        Download(f"{GITHUB}/{known['source']}/{path}", sha256, known["terms"]).fetch()
        for path, sha256 in known["files"].items()
    ]
    data = absakit.read(paths, InputOptions(implicit=name == "dmaste"), labelled=True)
    opinions = defaultdict(list)
    for opinion in data.opinions:
        opinions[opinion.text].append(replace(opinion, category=None, review=None))
    return [Review(text, opinions[text]) for text in {p.text: None for p in data.passages}]


def written(pattern: str) -> list[Review]:
    return [x for path in sorted((HERE / "reviews").glob(pattern)) for x in marked.read(path)]


def without(review: Review, places: Iterable[int]) -> Review:
    """With these characters left out. No span may lose all of its own."""
    kept = np.ones(len(review.text), bool)
    kept[list(places)] = False
    text = "".join(char for char, stays in zip(review.text, kept, strict=True) if stays)
    moved: dict[int | None, Any] = {None: None, 0: 0}
    moved |= enumerate(kept.cumsum().tolist(), 1)
    ends = ("start", "end", "phrase_start", "phrase_end")
    return Review(
        text,
        [
            replace(o, text=text, **{end: moved[getattr(o, end)] for end in ends})
            for o in review.opinions
        ],
    )


def as_typed(review: Review) -> Review:
    return without(review, (match.start() for match in _SPLIT_OFF.finditer(review.text)))


def carelessly_typed(review: Review, rng: np.random.Generator) -> Review:
    """Loses some capitals, apostrophes, letters and last full stops."""
    slips = {r"(?<=\w)'(?=\w)": 0.5, r"(?<=[a-z]{3})[a-z](?=[a-z]{2})": 0.015, r"[.。]\Z": 0.7}
    places = [
        match.start()
        for pattern, chance in slips.items()
        for match in re.finditer(pattern, review.text)
        if rng.random() < chance
    ]
    text, opinions, _ = without(review, places)
    if rng.random() < 0.5 and len(text.lower()) == len(text):
        text = text.lower()
    return Review(text, [replace(opinion, text=text) for opinion in opinions])


def labelled_by(model: str, reviews: Sequence[Review]) -> list[Review]:
    """The same texts, with the opinions that a model finds in them."""
    found = [Review(review.text, []) for review in reviews]
    for p in absakit.load(model).predict([review.text for review in reviews]):
        spans = p.start, p.end, None, p.polarity, None, p.phrase_start, p.phrase_end
        found[p.index].opinions.append(Opinion(p.text, *spans))
    return found


def write(reviews: Sequence[Review], path: Path) -> None:
    """In a source that has phrases, an opinion without one is marked as implicit."""
    phrased = any(o.phrase_span for review in reviews for o in review.opinions)
    rows = [
        row | {"review_id": f"{number // NEIGHBOURS}"}
        for number, (text, opinions, _) in enumerate(reviews)
        for row in [
            fields(o) | {"aspect": o.aspect or "NULL", "phrase": o.phrase or "NULL" * phrased}
            for o in opinions
        ]
        or [{"text": text, "aspect": ""}]
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
