"""A sentence's SentiWordNet scores: tag the words, pick each one's sense by Lesk, and sum."""

import re
import warnings
from functools import cache, lru_cache
from typing import Any

from nltk.corpus.reader import WordNetCorpusReader
from nltk.tag import PerceptronTagger
from nltk.tokenize import NLTKWordTokenizer
from nltk.wsd import lesk

from absakit_scorers import nltk_data

PARTS_OF_SPEECH = {"N": "n", "V": "v", "J": "a", "R": "r"}


def sums(text: str) -> tuple[int, float, float, float]:
    """The number of words, and their net positivity, negativity and objectivity."""
    tagger, scores = _tagger(), _scores()
    # NLTK's tokenizer expects one sentence: it parts only the last full stop from its word.
    tagged = tagger.tag(
        NLTKWordTokenizer().tokenize(re.sub(r"(?<=[^\W\d]{2})\.+", r" \g<0> ", text))
    )
    words = [(word.lower(), tag) for word, tag in tagged if any(map(str.isalnum, word))]
    context = [word for word, _ in words]
    positive = negative = objective = 0.0
    for word, tag in words:
        if tag[0] in PARTS_OF_SPEECH and (senses := _senses(word, PARTS_OF_SPEECH[tag[0]])):
            sense = lesk(context, word, synsets=senses)
            plus, minus = scores.get((sense.pos().replace("s", "a"), sense.offset()), (0.0, 0.0))
            positive, negative = positive + plus, negative + minus
            objective += 1 - plus - minus
    return len(words), positive, negative, objective


@lru_cache(maxsize=50_000)
def _senses(word: str, part_of_speech: str) -> Any:
    """Asking for adjectives here gives satellites too, which `lesk(pos="a")` would drop."""
    return _wordnet().synsets(word, part_of_speech)


@cache
def _tagger() -> Any:
    nltk_data.ensure()
    return PerceptronTagger()


class _EnglishWordNet(WordNetCorpusReader):  # type: ignore[misc]
    def map_wn(self, version: str = "wordnet") -> None:
        """Skips the mapping that only other languages' wordnets need, which takes seconds."""


@cache
def _wordnet() -> Any:
    with warnings.catch_warnings(action="ignore"):  # about those other languages
        return _EnglishWordNet(nltk_data.find("corpora/wordnet"), None)


@cache
def _scores() -> dict[tuple[str, int], tuple[float, float]]:
    from nltk.corpus import sentiwordnet

    table: dict[tuple[str, int], tuple[float, float]] = sentiwordnet._db
    return table
