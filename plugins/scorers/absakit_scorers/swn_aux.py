"""The paper's scorer (section 3.4): SentiWordNet features, and an auxiliary network's error."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version

import numpy as np

from absakit import Opinion, storage
from absakit.arrays import Floats, labels_of
from absakit.data import Examples, rng_for
from absakit.metrics import accuracy
from absakit_encoders import cache
from absakit_scorers import AuxiliaryOptions
from absakit_scorers.auxiliary import fit_and_predict
from absakit_scorers.error import squared_error

RECIPE = 2
"""Part of the cache key. Raise it with any change to `sentiwordnet.sums`."""


class SwnAux:
    def __call__(self, opinions: Sequence[Opinion], options: AuxiliaryOptions, seed: int) -> Floats:
        inputs, labels = features(opinions), labels_of(opinions)
        return squared_error(fit_and_predict(inputs, labels, inputs, options, seed), labels)

    def validate(self, opinions: Sequence[Opinion], options: AuxiliaryOptions, seed: int) -> float:
        """The auxiliary network's accuracy on a held-out fifth, which the paper tunes it on."""
        train, held = (
            side.opinions for side in Examples(opinions).split(0.2, rng_for(seed, "auxiliary"))
        )
        inputs, n = features([*train, *held]), len(train)
        predicted = fit_and_predict(inputs[:n], labels_of(train), inputs[n:], options, seed)
        return accuracy(predicted, labels_of(held))


score = SwnAux()


def features(opinions: Sequence[Opinion]) -> Floats:
    """Table 1: l; P, N, O, AD, A and W; those six over l; the category. All scaled to [0, 1]."""
    aspects = defaultdict(set)
    for opinion in opinions:
        aspects[opinion.text].add((opinion.span, opinion.category))
    sums = {text: _sums(text) for text in aspects}
    categories = sorted({opinion.category for opinion in opinions if opinion.category})
    rows = []
    for opinion in opinions:
        words, positive, negative, objective = sums[opinion.text]
        context = max(0, words - len((opinion.aspect or "").split()))
        six = [positive, negative, objective, abs(positive - negative)]
        six += [len(aspects[opinion.text]), context]
        one_hot = [opinion.category == category for category in categories]
        rows.append([words, *six, *(x / max(words, 1) for x in six), *one_hot])
    table = np.array(rows, np.float64)
    return np.asarray((table - table.min(0)) / np.ptp(table, axis=0).clip(min=1e-12))


def _sums(text: str, nltk: str = version("nltk")) -> Floats:
    """Cached, since WordNet alone takes seconds to open."""
    key = storage.digest(RECIPE, nltk, text)
    if stored := cache.recall("sentiwordnet", key):
        return np.frombuffer(stored)

    from absakit_scorers.sentiwordnet import sums

    result = np.array(sums(text), np.float64)
    cache.remember("sentiwordnet", key, result.tobytes())
    return result
