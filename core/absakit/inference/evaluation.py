"""A model's scores on labelled data."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from absakit import metrics
from absakit.arrays import labels_of
from absakit.data import Examples, StrPath, read
from absakit.inference import arguments
from absakit.inference.hybrid import Answers
from absakit.inference.model import Model
from absakit.opinions import Opinion
from absakit.options import InputOptions

_NEEDING = {"category": ("category_f1", "quad_f1"), "phrase_span": ("triplet_f1", "quad_f1")}
Sides = tuple[set[Any], set[Any]]


def evaluate_file(
    model: Model, path: StrPath, options: InputOptions | None = None
) -> dict[str, Any]:
    data = read(path, arguments.one(model, Model, "The model").reading(options), labelled=True)
    return evaluate(model, data.examples) | {"data": data.summary()}


def evaluate(model: Model, test: Examples, answers: Answers | None = None) -> dict[str, Any]:
    """The scores on explicit opinions. Implicit ones are scored apart, and so are unseen texts."""
    labels, answers = labels_of(test.opinions), answers or model.hybrid.answer(test.opinions)
    explicit = np.array([opinion.span is not None for opinion in test.opinions], bool)
    said, true = answers.final.argmax(1), labels[explicit]
    result: dict[str, Any] = {
        "test": metrics.scores(said[explicit], true)
        | {"calibration_error": metrics.calibration_error(answers.final[explicit], true)},
        "network": metrics.scores(answers.network[explicit].argmax(1), true),
        "ontology": metrics.abstaining_scores(answers.ontology[explicit], true),
        "seen_in_training": None,
        "not_english": sum(model.unfamiliar(opinion.text) for opinion in test.opinions),
    }
    if not explicit.all():
        result["implicit"] = metrics.scores(said[~explicit], labels[~explicit])
    if (seen := model.experience.saw(test.opinions)) is not None:
        texts = {opinion.text for opinion, known in zip(test.opinions, seen, strict=True) if known}
        result["seen_in_training"] = {"texts": len(texts), "opinions": int(seen.sum())}
        if seen.any():
            result["unseen"] = metrics.scores(said[explicit & ~seen], labels[explicit & ~seen])
    if model.extractor and test.passages:
        scores = extraction(found := found_in(model, test), test)
        for field, names in _NEEDING.items():  # a zero would read as a failure at that task
            if found and not any(getattr(opinion, field) for opinion in found):
                scores = {name: score for name, score in scores.items() if name not in names}
        result["extraction"] = scores
    return result


def found_in(model: Model, test: Examples) -> list[Opinion]:
    return [
        Opinion(p.text, p.start, p.end, p.category, p.polarity, None, p.phrase_start, p.phrase_end)
        for p in model.predict(list({passage.text: None for passage in test.passages}))
    ]


def extraction(found: Sequence[Opinion], test: Examples) -> dict[str, float]:
    """Micro-F1 on exact spans, as sets within each text, for each kind of label that `test` has."""
    scores: dict[str, float] = {}
    for name, sides in extraction_sets(found, test).items():
        overlap = metrics.overlap(*sides)
        scores |= overlap if name == "f1" else {name: overlap["f1"]}
    return scores


def extraction_sets(found: Sequence[Opinion], test: Examples) -> dict[str, Sides]:
    """For each score, what was said and what is true, as tuples that begin with the text.

    Implicit aspects count in all but the first two, if `test` has any. In a text that is labelled
    only in part, an opinion on another aspect is neither right nor wrong.
    """
    true, spans = test.opinions, {(p.text, span) for p in test.passages for span in p.spans}
    partial = {passage.text for passage in test.passages if passage.partial}
    implicit = any(opinion.span is None for opinion in true)
    found = [
        o
        for o in found
        if (o.span or implicit) and (o.text not in partial or (o.text, o.span) in spans)
    ]
    unplaced = {(passage.text, n) for passage in test.passages for n in range(passage.unplaced)}

    def f1(*fields: str, explicit: bool = False) -> Sides:
        said, wanted = (
            {attrgetter("text", *fields)(o) for o in side if o.span or not explicit}
            for side in (found, true)
        )
        return said, wanted | (unplaced if "span" in fields else set())

    scores: dict[str, Sides] = {}
    if spans:
        scores["f1"] = {(o.text, o.span) for o in found if o.span}, spans
        scores["f1_with_polarity"] = f1("span", "polarity", explicit=True)
    phrases, categories = (any(map(attrgetter(name), true)) for name in ("phrase_span", "category"))
    if phrases:
        scores["triplet_f1"] = f1("span", "phrase_span", "polarity")
    if phrases and categories:
        scores["quad_f1"] = f1("span", "phrase_span", "polarity", "category")
    if categories:
        scores["category_f1"] = f1("category")
    return scores
