"""Cross-review (Xu et al., 2020), with logistic regressions on word counts as the teachers."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression

from absakit import LABELS, Opinion
from absakit.arrays import Floats, labels_of
from absakit.data import review_numbers, rng_for
from absakit_scorers import CrossReviewOptions
from absakit_scorers.error import squared_error

NEAR = 40
"""Characters on each side of the aspect whose words count twice."""


def score(opinions: Sequence[Opinion], options: CrossReviewOptions, seed: int) -> Floats:
    """The mean error of the teachers whose shard holds no part of the opinion's review."""
    review = review_numbers(opinions)
    shard = rng_for(seed, "shards").permutation(review.max() + 1)[review] % options.shards
    vectorizer = HashingVectorizer(n_features=2**16, alternate_sign=False)
    features = vectorizer.transform([f"{o.text} {_around(o)}" for o in opinions])
    labels, errors = labels_of(opinions), np.zeros(len(opinions))
    for teacher in (teachers := np.unique(shard)):
        seen, probabilities = shard == teacher, np.zeros((len(opinions), len(LABELS)))
        known = np.unique(labels[seen])
        if len(known) == 1:
            probabilities[:, known] = 1
        else:
            model = LogisticRegression(C=10, max_iter=200).fit(features[seen], labels[seen])
            probabilities[:, known] = model.predict_proba(features)
        errors += ~seen * squared_error(probabilities, labels)
    return errors / max(1, len(teachers) - 1)


def _around(opinion: Opinion) -> str:
    start, end = opinion.span or (0, 0)
    return opinion.text[max(0, start - NEAR) : end + NEAR]
