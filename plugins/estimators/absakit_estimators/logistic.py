"""The baseline, and the model for a classifier of your own."""

from typing import Any

from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from absakit_estimators.estimator import Estimator


class Logistic(Estimator):
    def make(self, seed: int) -> Any:
        words = HashingVectorizer(n_features=2**13, alternate_sign=False, norm=None)
        return make_pipeline(words, TfidfTransformer(), LogisticRegression(C=10, max_iter=200))
