"""A model's scores on labelled data."""

from typing import Any

import numpy as np

from absakit import metrics
from absakit.arrays import labels_of
from absakit.data import Examples, StrPath, read
from absakit.inference import arguments
from absakit.inference.hybrid import Answers
from absakit.inference.model import Model
from absakit.options import InputOptions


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
        result["extraction"] = _extraction(model, test)
    return result


def _extraction(model: Model, test: Examples) -> dict[str, Any]:
    """Exact spans, and spans together with their polarity."""
    found = model.predict([passage.text for passage in test.passages])
    true = {(passage.text, *span) for passage in test.passages for span in passage.spans}
    joint = metrics.overlap(
        {(p.text, p.start, p.end, p.polarity) for p in found},
        {(o.text, o.start, o.end, o.polarity) for o in test.opinions if o.span},
    )
    spans = metrics.overlap({(p.text, p.start, p.end) for p in found}, true)
    return spans | {"f1_with_polarity": joint["f1"]}
