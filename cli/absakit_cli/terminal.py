"""Results go to standard output; progress and notices go to standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from absakit import progress

_SYMBOLS = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n"}
_SYMBOLS |= dict.fromkeys(range(0x7F, 0xA0), 0xFFFD) | {ord("\r"): ord(" ")}


def printable(text: str) -> str:
    """Users' text with a symbol for each control character, so that it can't steer a terminal."""
    return text.translate(_SYMBOLS)


class _Console(Console):
    def print(self, *objects: Any, **settings: Any) -> None:
        super().print(*(printable(x) if isinstance(x, str) else x for x in objects), **settings)


out = _Console(markup=False, highlight=False, emoji=False)
err = _Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def percent(fraction: float | None, interval: Sequence[float] | None = None) -> str:
    shown = "–" if fraction is None else f"{fraction:.1%}"
    return f"{shown} [{100 * interval[0]:.1f}, {100 * interval[1]:.1f}]" if interval else shown


def accuracy(scores: Mapping[str, Any], key: str = "accuracy") -> str:
    """With its 95% interval."""
    return percent(scores[key], scores.get(f"{key}_interval"))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Columns of numbers are set flush right."""
    cells = [[printable(f"{c:,}" if isinstance(c, int) else str(c)) for c in row] for row in rows]
    table = Table(box=None, header_style="dim", pad_edge=False)
    for place, name in enumerate(header):
        numeric = place and all(re.fullmatch(r"[-+–\d.,%± s\[\]]*", row[place]) for row in cells)
        table.add_column(
            Text(printable(name)), justify="right" if numeric else "left", overflow="fold"
        )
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
    times = p.TimeElapsedColumn(), p.TimeRemainingColumn()
    settings: dict[str, Any] = {"transient": True, "speed_estimate_period": 600}
    return p.Progress(*columns, *times, console=err, redirect_stdout=False, **settings)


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
