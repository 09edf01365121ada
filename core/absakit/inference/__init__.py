"""Using a trained model."""

from absakit.inference.evaluation import evaluate_file, extraction_sets, found_in
from absakit.inference.model import NONE_FOUND, NOT_ENGLISH, Explanation, Model, Prediction
from absakit.inference.saving import experience_of, folder_of, load, manifest_of
from absakit.inference.streaming import COLUMNS, predict_file, predict_text
from absakit.inference.suggesting import suggest

__all__ = [
    "COLUMNS",
    "NONE_FOUND",
    "NOT_ENGLISH",
    "Explanation",
    "Model",
    "Prediction",
    "evaluate_file",
    "experience_of",
    "extraction_sets",
    "folder_of",
    "found_in",
    "load",
    "manifest_of",
    "predict_file",
    "predict_text",
    "suggest",
]
