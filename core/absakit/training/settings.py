"""Settings as users write them, and how presets, files and flags lie over one another."""

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_serializer, field_validator

from absakit import registry
from absakit.data.sources import StrPath, as_path
from absakit.errors import InputError, unknown
from absakit.inference.saving import folder_of, manifest_of
from absakit.options import CurriculumOptions, Options, TrainingOptions

Table = dict[str, Any]

DEFAULTS = {
    "scorer": "swn-aux",
    "curriculum": "none",
    "classifier": "lcr-rot-hop++",
    "ontology": "ontology",
    "router": "validated",
    "extractor": "joint",
}
SHORTHAND = {
    **{section: f"{section}.name" for section in DEFAULTS},
    "ontology": "ontology.source",
    "k": "curriculum.k",
    "implicit": "input.implicit",
}
SECTIONS = (*DEFAULTS, "training", "input")
DATA = ("data", "train", "validation", "test")
PACING = ("scorer.", "curriculum.", "stages")
_FOR_ANY_NETWORK = ("encoder", "include_encoder")
_YIELDING = {
    ("curriculum.name", "none"): PACING,
    ("router.name", "network-only"): ("ontology.",),
}
"""A file's choice gives way to a later setting that it would leave without effect."""


class Stored(dict[str, Any]):
    """Settings from a file."""


class Filled(Stored):
    """A preset or a saved config. It holds settings that nobody asked for, so some may lie idle."""


class Saved(Filled):
    """A run's config, which a user may have edited."""


class Extracting(Filled):
    """The part of a preset that holds only with `--extract`."""


class General(Options):
    data: str | None = None
    train: tuple[Path, ...] | None = None
    validation: tuple[Path, ...] | None = None
    test: tuple[Path, ...] | None = None
    start_from: Path | None = None
    protocol: Literal["default", "paper"] = "default"
    seed: int = Field(default=0, ge=0, lt=2**31)
    extract: bool = False

    @field_validator("train", "validation", "test", mode="before")
    @classmethod
    def _one_or_several(cls, paths: Any) -> Any:
        return (paths or None) if isinstance(paths, list | tuple) else [paths]

    @field_validator("train", "validation", "test")
    @classmethod
    def _from_anywhere(cls, paths: tuple[Path, ...] | None) -> Any:
        return paths and tuple(map(Path.absolute, paths))

    @field_validator("start_from")
    @classmethod
    def _folder_or_name(cls, path: Path | None) -> Path | None:
        return path.absolute() if path and folder_of(path) == path else path

    @field_serializer("train", "validation", "test", when_used="unless-none")
    def _one_alone(self, paths: tuple[Path, ...]) -> str | list[str]:
        return str(paths[0]) if len(paths) == 1 else list(map(str, paths))


def read_toml(path: Path) -> Stored:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"There is no config file {path}. Check the path.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    whole = table.keys() >= {"protocol", "seed", "extract", *SECTIONS} - {"extractor"}
    return Saved(table) if whole else Stored(table)


def layers(
    preset: str | None = None, file: StrPath | None = None, start_from: StrPath | None = None
) -> list[Table]:
    """What lies between the defaults and the flags."""
    tables: list[Table] = [read_toml(as_path(file))] if file else []
    if tables and not isinstance(tables[0], Filled):
        start_from = start_from or tables[0].get("start_from")
    if preset and tables and isinstance(tables[0], Filled):
        raise InputError(f"{file} holds every setting, so --preset would do nothing. Give one.")
    if preset:
        chosen = read_toml(registry.find("preset", preset).load()())
        extracting = Extracting(chosen.pop("extracting", {}))
        tables[:0] = [Filled(chosen), extracting]
    if start_from:
        implicit = manifest_of(start_from, training=True)["implicit"]
        earlier = read_toml(folder_of(start_from) / "config.toml")
        for experiment in ("fraction", "label_noise", "updates"):
            earlier["training"].pop(experiment, None)
        kept = ("classifier", "extractor", "extract", "ontology", "router", "training", "protocol")
        tables.insert(0, Filled({key: earlier[key] for key in kept if key in earlier}))
        tables[0] |= {"implicit": "marked"} if implicit else {}
    return tables


def flattened(table: Mapping[str, Any]) -> Table:
    """The same settings, each under its full dotted key."""
    flat: Table = {}
    for key, value in table.items():
        if key in SECTIONS and isinstance(value, Mapping):
            flat |= {f"{key}.{option}": own for option, own in value.items()}
        elif value is not None:
            flat[SHORTHAND.get(key, key)] = os.fspath(value) if isinstance(value, Path) else value
    return flat


def merge(*tables: Mapping[str, Any]) -> Filled:
    """Lays each table over the last. Keys may be dotted, or shorthand such as `k`."""
    merged = Filled({section: {} for section in SECTIONS})
    for key, (value, _) in laid(tables).items():
        section, dot, option = key.partition(".")
        (merged[section] if dot else merged)[option or key] = value
    return merged


def laid(tables: Sequence[Mapping[str, Any]]) -> dict[str, tuple[Any, int]]:
    """The value of each dotted key, with the number of the table that gave it."""
    found: dict[str, tuple[Any, int]] = {}
    checked = [dict(_checked(table)) for table in tables]
    extract = [False, *(layer["extract"] for layer in checked if "extract" in layer)][-1]
    for number, layer in enumerate(checked):
        if isinstance(tables[number], Extracting) and not extract:
            continue
        for key in list(_outdated(found, layer, tables)):
            found.pop(key, None)
        found |= {key: (value, number) for key, value in layer.items()}
    return found


def _checked(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    if not isinstance(table, Mapping) or not all(isinstance(key, str) for key in table):
        raise InputError('Give settings by name, as in {"classifier.dropout": 0.3}.')
    for key, value in flattened(table).items():
        section, dot, _ = key.partition(".")
        if (key, value) == ("extractor.name", "tagger"):  # as the configs of format 1 have it
            yield key, DEFAULTS["extractor"]
        elif key in _FOR_ANY_NETWORK:
            yield from ((f"{kind}.{key}", value) for kind in ("classifier", "extractor"))
        elif dot and section not in SECTIONS:
            raise unknown("section", section, SECTIONS)
        elif key in SECTIONS:
            raise InputError(f"'{key}' is a section. Set one of its options, as in {key}.NAME.")
        elif dot or key in (*General.model_fields, "stages"):
            yield key, value
        else:
            raise unknown("setting", key, [*General.model_fields, *SHORTHAND, *SECTIONS])


def _outdated(
    below: Mapping[str, tuple[Any, int]], layer: Table, tables: Sequence[Mapping[str, Any]]
) -> Iterator[str]:
    """The keys from below that would spoil what this layer asks for."""

    def changes(key: str) -> bool:
        return key in below and layer.get(key, below[key][0]) != below[key][0]

    if "data" in layer or "train" in layer:
        yield from DATA
    for kind in (kind for kind in DEFAULTS if changes(f"{kind}.name")):
        # One component's settings would mislead another, but for those meant for any.
        for key, (_, number) in below.items():
            section, _, option = key.partition(".")
            shared = option in CurriculumOptions.model_fields or option in tables[number]
            if (section == kind and not shared) or (kind, key) == ("classifier", "stages"):
                yield key
    for (key, value), needing in _YIELDING.items():
        was, number = below.get(key, (None, 0))
        asked = any(k.startswith(needing) and v != "none" for k, v in layer.items())
        if was == value and asked and isinstance(tables[number], Stored):
            yield key
    if layer.get("curriculum.name") == "none":  # so that they are not saved, to no effect
        paper = layer.get("protocol", below.get("protocol", [None])[0]) == "paper"
        for key, (_, number) in below.items():
            if key.startswith(PACING[paper:2]) and isinstance(tables[number], Stored):
                yield key
    if changes("protocol"):  # what came with the other protocol goes with it
        governed = {f"training.{option}" for option in TrainingOptions.paper}
        for kind in ("scorer", "curriculum", "classifier"):
            options = registry.find(
                kind, str(below.get(f"{kind}.name", [DEFAULTS[kind]])[0])
            ).options
            governed |= {f"{kind}.{option}" for option in options.paper}
        if layer["protocol"] == "paper" and below.get("curriculum.name", [None])[0] == "none":
            governed.add("curriculum.name")
        yield from (key for key in governed & below.keys() if below[key][1] == below["protocol"][1])
