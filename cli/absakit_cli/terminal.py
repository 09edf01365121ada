"""Results go to standard output; progress and notices go to standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from absakit import progress

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text with its control characters blanked, so that it can't steer the terminal."""
    return _CONTROL.sub(" ", text)


def percent(fraction: float | None) -> str:
    return "–" if fraction is None else f"{fraction:.1%}"


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Columns of numbers are set flush right."""
    cells = [[printable(f"{c:,}" if isinstance(c, int) else str(c)) for c in row] for row in rows]
    table = Table(box=None, header_style="dim", pad_edge=False)
    for place, name in enumerate(header):
        numeric = place and all(re.fullmatch(r"[-+–\d.,%± s]*", row[place]) for row in cells)
        table.add_column(name, justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    out.print(Text(printable(title), "bold"), table, "", sep="\n")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(record.getMessage(), style="yellow")


@cache
def _bars() -> Any:
    from rich import progress as p

    count = p.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}")
    columns = p.TextColumn("{task.description}", markup=False), p.BarColumn(), count
    return p.Progress(
        *columns, p.TimeElapsedColumn(), console=err, transient=True, redirect_stdout=False
    )


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[progress.Advance]:
    if not err.is_terminal:
        err.print(description)
        yield lambda _: None
        return
    bars = _bars()
    task = bars.add_task(description, total=total)
    bars.start()
    try:
        yield lambda done: bars.advance(task, done)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@contextmanager
def attached() -> Iterator[None]:
    """Shows the library's progress and notices."""
    logger, handler = logging.getLogger("absakit"), _Notices()
    logger.addHandler(handler)
    logger.propagate = False
    token = progress.display.set(_bar)
    try:
        yield
        sys.stdout.flush()
    finally:
        progress.display.reset(token)
        logger.removeHandler(handler)
