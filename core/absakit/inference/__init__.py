"""Using a trained model."""

from absakit.inference.evaluation import evaluate_file
from absakit.inference.model import NONE_FOUND, NOT_ENGLISH, Explanation, Model, Prediction
from absakit.inference.saving import folder_of, load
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
    "folder_of",
    "load",
    "predict_file",
    "predict_text",
    "suggest",
]
