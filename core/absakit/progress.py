"""Progress, notices and timing, for library code that does not know who is watching."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from time import perf_counter

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)
"""Set by an interface that draws progress bars."""


def notice(message: str) -> None:
    """Tells the user something that is no error."""
    logging.getLogger("absakit").warning("%s", message)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Use as `with task("Encoding", n) as advance`, and call `advance(done)` along the way."""
    show = display.get()
    return show(description, total) if show else nullcontext(lambda _: None)


@contextmanager
def timed(seconds: dict[str, float], name: str) -> Iterator[None]:
    """Adds the time spent to `seconds[name]`, less what was timed inside it."""
    start, before = perf_counter(), sum(seconds.values())
    yield
    inner = sum(seconds.values()) - before
    seconds[name] = seconds.get(name, 0.0) + perf_counter() - start - inner
