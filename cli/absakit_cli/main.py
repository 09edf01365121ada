"""Builds the `absa` command, and turns expected errors into a line or two and an exit status."""

import faulthandler
import io
import logging
import os
import signal
import sys
from collections.abc import Callable

import typer

from absakit import registry
from absakit.errors import AbsaError, InputError, unknown
from absakit_cli import data, plugins, predict, run
from absakit_cli.terminal import attached, printable

OWN: dict[str, Callable[..., None]] = {
    "run": run.run,
    "predict": predict.predict,
    "evaluate": predict.evaluate,
    "explain": predict.explain,
    "suggest": predict.suggest,
    "data": data.data,
    "list": plugins.list_components,
    "new": plugins.new,
    "check": plugins.check,
}


def application(called: str) -> typer.Typer:
    """Of the plugins' commands, only the one called is loaded. Help needs just the summaries."""
    app = typer.Typer(
        help="Aspect-based sentiment analysis with curriculum learning.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name, command in OWN.items():
        app.command(name)(command)
    offered = {entry.name: entry.summary for entry in registry.of_kind("command")}
    for name in sorted(offered.keys() - OWN.keys() - {called}):
        app.command(name, help=offered[name])(lambda: None)
    if called not in OWN and not called.startswith("-"):
        if called.rpartition(":")[2] not in offered:
            raise unknown("command", called, [*OWN, *offered], registry.breakages())
        factory = registry.find("command", called).load()
        if isinstance(factory, typer.Typer):
            app.add_typer(factory, name=called)
        else:
            app.command(called)(factory)
    return app


def _hide_native_noise() -> None:
    """TensorFlow's C++ logs to descriptor 2 whatever its settings, so Python moves off it."""
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    faulthandler.enable(sys.stderr)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show a review
    if not os.environ.get("ABSA_DEBUG"):
        _hide_native_noise()
    # A plain `kill` is taken as Ctrl-C is, so that drafts are removed and workers stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with attached():
            application(next(iter(sys.argv[1:]), "--help"))()
    except (AbsaError, OSError) as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
