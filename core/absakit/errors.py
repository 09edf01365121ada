"""Errors that a user can act on. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class AbsaError(Exception):
    """An expected failure, shown without a traceback."""


class InputError(AbsaError):
    """Bad usage or bad input."""


def unknown(what: str, name: str, known: Iterable[str], more: str = "") -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(set(known))
    nearest = "".join(f" Did you mean '{m}'?" for m in get_close_matches(name, names, n=1))
    choices = f" Choose from: {', '.join(names)}." if names else " There are none."
    return InputError(f"Unknown {what} '{name}'.{nearest}{choices}{more}")
