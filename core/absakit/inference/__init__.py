"""Using a trained model."""

from absakit.inference.answering import answered
from absakit.inference.cluster import connect
from absakit.inference.evaluation import evaluate_file, extraction_sets, found_in
from absakit.inference.journal import Journal, journal_for
from absakit.inference.model import NONE_FOUND, NOT_ENGLISH, Explanation, Model, Prediction
from absakit.inference.saving import digest_of, experience_of, folder_of, load, manifest_of
from absakit.inference.streaming import COLUMNS, predict_file, predict_text
from absakit.inference.suggesting import suggest

__all__ = [
    "COLUMNS",
    "NONE_FOUND",
    "NOT_ENGLISH",
    "Explanation",
    "Journal",
    "Model",
    "Prediction",
    "answered",
    "connect",
    "digest_of",
    "evaluate_file",
    "experience_of",
    "extraction_sets",
    "folder_of",
    "found_in",
    "journal_for",
    "load",
    "manifest_of",
    "predict_file",
    "predict_text",
    "suggest",
]
