"""Using a trained model."""

from absakit.inference.evaluation import evaluate_file
from absakit.inference.model import Explanation, Model, Prediction
from absakit.inference.saving import load
from absakit.inference.streaming import predict_file, predict_text
from absakit.inference.suggesting import suggest

__all__ = [
    "Explanation",
    "Model",
    "Prediction",
    "evaluate_file",
    "load",
    "predict_file",
    "predict_text",
    "suggest",
]
