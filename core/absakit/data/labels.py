"""One set of polarities, from the many ways that files spell them."""

import unicodedata
from collections.abc import Iterable

from absakit.errors import InputError
from absakit.opinions import SPELLINGS
from absakit.options import InputOptions

SIGNS = {"1": "positive", "+1": "positive", "-1": "negative", "0": "neutral"}


def spelling(label: str | None) -> str:
    """A label without what spreadsheets add: case, spaces, a typeset minus, "1.0" for "1"."""
    plain = (
        unicodedata.normalize("NFKC", label or "").strip().rstrip(".").casefold().replace("−", "-")
    )
    whole, _, decimals = plain.replace(",", ".").partition(".")
    return whole if whole.lstrip("+-").isdigit() and not decimals.strip("0") else plain


def meanings(labels: Iterable[str], options: InputOptions, name: str) -> dict[str, str]:
    """What each spelling means in a file. Numbers speak for themselves only as -1, 0 and 1."""
    numbers = {label for label in labels if label.lstrip("+-").isdigit()} - options.labels.keys()
    if numbers and not ("-1" in numbers and numbers <= SIGNS.keys()):
        raise InputError(
            f"The labels {', '.join(sorted(numbers)[:10])} in {name} are ambiguous. Say what "
            "they mean, for example --labels 0=negative,1=neutral,2=positive."
        )
    return SPELLINGS | SIGNS | options.labels
