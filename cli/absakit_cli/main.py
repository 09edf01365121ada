"""Builds the `absa` command, and turns expected errors into a line or two and an exit status."""

import faulthandler
import io
import logging
import os
import sys

import typer

from absakit.errors import AbsaError, InputError
from absakit_cli import data, experiments, ontology, plugins, predict, run
from absakit_cli.terminal import attached

app = typer.Typer(
    help="Aspect-based sentiment analysis with curriculum learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    run.run,
    predict.predict,
    predict.evaluate,
    predict.explain,
    experiments.report,
    predict.suggest,
    data.data,
    experiments.compare,
    experiments.tune,
    plugins.new,
    plugins.check,
):
    app.command()(command)
app.command("list")(plugins.list_components)
app.add_typer(ontology.app, name="ontology")


def _hide_native_noise() -> None:
    """TensorFlow's C++ logs to descriptor 2 whatever its settings, so Python moves off it."""
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    faulthandler.enable(sys.stderr)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)


def main() -> None:
    os.environ["KERAS_BACKEND"] = "tensorflow"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show a review
    if not os.environ.get("ABSA_DEBUG"):
        _hide_native_noise()
    try:
        with attached():
            app()
    except (AbsaError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("absakit_"):
            raise
        folder = str(error.name).removeprefix("absakit_")
        sys.exit(f"Error: this command needs the plugin in plugins/{folder}. Install it.")
