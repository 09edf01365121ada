"""Flags that several commands share, and the parsing of their values."""

import tomllib
from collections.abc import Callable, Iterable
from functools import update_wrapper
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from absakit import InputError
from absakit.options import InputOptions


def _reading(*names: str, help: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Reading files")


RunFolder = Annotated[
    Path, Argument(metavar="MODEL", help="A ready model, such as general, or a run's folder.")
]
File = Annotated[str, Argument(help="A data file, or - for standard input.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Output = Annotated[Path | None, Option("--output", "-o", help="The file to write.")]
Data = Annotated[str | None, Option(help="A named data set; see `absa list dataset`.")]
Train = Annotated[
    list[Path] | None, Option(help="A labelled file to train on. Repeat it for several.")
]
Validation = Annotated[
    list[Path] | None,
    Option(help="A labelled file to choose epochs on. Default: a share of --train."),
]
Test = Annotated[
    list[Path] | None, Option(help="A labelled file to report on. Default: 15% of --train.")
]
From = Annotated[
    Path | None, Option("--from", metavar="MODEL", help="Start from a ready model or a run.")
]
Scorer = Annotated[str | None, Option(help="What ranks opinions by difficulty. Default: swn-aux.")]
Curriculum = Annotated[
    str | None, Option(help="Default: none; baby-steps with --scorer, --k or --protocol paper.")
]
Classifier = Annotated[str | None, Option(help="Default: lcr-rot-hop++.")]
Encoder = Annotated[
    str | None, Option(help="A hub name, NAME@REVISION, a folder, or a model such as general.")
]
Ontology = Annotated[str | None, Option(help="auto, restaurant, heracles, learn, none or a file.")]
Router = Annotated[str | None, Option(help="What picks the answer. Default: validated.")]
Protocol = Annotated[str | None, Option(help="default or paper.")]
Preset = Annotated[str | None, Option(help="fast or best.")]
K = Annotated[int | None, Option("--k", help="The number of buckets. Default: 7.")]
Seed = Annotated[int | None, Option(help="Default: 0.")]
Config = Annotated[Path | None, Option(help="A TOML file of settings.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KIND.KEY=VALUE", help="A component's option, or one of training.*."),
]
Out = Annotated[Path | None, Option(help="The folder to write. Default: a new one in runs/.")]
By = Annotated[str | None, Option(metavar="COLUMN", help="Compare the groups in this column.")]
Date = Annotated[
    str | None, Option(metavar="COLUMN", help="Default: one with a usual name. '' for none.")
]
DateOrder = Annotated[str | None, Option(help="dmy or mdy, where the dates don't settle it.")]
Rating = Annotated[
    str | None, Option(metavar="COLUMN", help="Default: one with a usual name. '' for none.")
]
Topics = Annotated[Path | None, Option(help="A topics.toml. Default: find the topics.")]
Resume = Annotated[bool, Option("--resume", help="Go on where the same command was stopped.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler to run on.")]


def pairs(items: Iterable[str] | None, flag: str) -> dict[str, str]:
    split = [item.partition("=") for item in items or []]
    for key, equals, _ in split:
        if not equals:
            raise InputError(f"{flag} takes KEY=VALUE, not '{key}'.")
    return {key.strip(): value.strip() for key, _, value in split}


def value_of(text: str) -> Any:
    """A number, a truth value or a list as TOML writes it. Anything else is text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def settings(items: Iterable[str] | None) -> dict[str, Any]:
    return {key: value_of(value) for key, value in pairs(items, "--set").items()}


def own_settings(items: Iterable[str] | None) -> dict[str, Any]:
    """For a command with one component, where `KIND.` may be left out."""
    return {key.rpartition(".")[2]: value for key, value in settings(items).items()}


def _read(
    column: Annotated[
        list[str] | None,
        _reading("--column", metavar="FIELD=NAME", help="Name a column, as in text=Comment."),
    ] = None,
    labels: Annotated[
        str | None, _reading(metavar="MAP", help="As in 0=negative,1=neutral,2=positive.")
    ] = None,
    sheet: Annotated[str | None, _reading(help="The worksheet to read.")] = None,
    encoding: Annotated[str | None, _reading(help="The text encoding, if it is misread.")] = None,
    implicit: Annotated[
        bool, _reading("--implicit", help="Keep opinions that have no target.")
    ] = False,
    keep_going: Annotated[
        bool, _reading("--keep-going", help="Leave bad rows out, and count them.")
    ] = False,
) -> InputOptions:
    given = {
        "columns": pairs(column, "--column"),
        "labels": pairs(labels.split(",") if labels else [], "--labels"),
        "sheet": sheet,
        "encoding": encoding,
        "implicit": implicit,
        "keep_going": keep_going,
    }
    return InputOptions.parse({key: value for key, value in given.items() if value}, "")


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the reading flags. It gets their values as its first argument."""
    flags, (_, *own) = signature(_read).parameters, signature(command).parameters.values()

    def with_flags(**values: Any) -> None:
        command(_read(**{name: values.pop(name) for name in flags}), **values)

    update_wrapper(with_flags, command, ("__name__", "__doc__"))
    vars(with_flags)["__signature__"] = Signature([*own, *flags.values()])
    with_flags.__annotations__ = command.__annotations__ | _read.__annotations__
    return with_flags


def section(reading: InputOptions) -> dict[str, Any]:
    """The reading flags that were given, as a layer of a config."""
    return {f"input.{key}": value for key, value in reading.model_dump(exclude_unset=True).items()}
