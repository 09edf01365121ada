"""A run's settings: checked and filled with every default before anything is built."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from absakit import registry
from absakit.errors import InputError, unknown
from absakit.options import CurriculumOptions, InputOptions, Options, TrainingOptions

Table = dict[str, Any]

DEFAULTS = {
    "scorer": "swn-aux",
    "curriculum": "none",
    "classifier": "lcr-rot-hop++",
    "ontology": "ontology",
    "router": "validated",
    "extractor": "tagger",
}
PACED: Table = {"curriculum.reverse": False}
"""A bottom layer that asks for a curriculum without naming one, so it overrules no other."""
SHORTHAND = {
    **{section: f"{section}.name" for section in DEFAULTS},
    "ontology": "ontology.source",
    "k": "curriculum.k",
    "implicit": "input.implicit",
}
_SECTIONS = (*DEFAULTS, "training", "input")


class General(Options):
    data: str | None = None
    train: Path | None = None
    test: Path | None = None
    protocol: Literal["default", "paper"] = "default"
    seed: int = Field(default=0, ge=0, lt=2**31)
    extract: bool = False

    @field_validator("train", "test")
    @classmethod
    def _from_anywhere(cls, path: Path | None) -> Path | None:
        return path and path.absolute()


@dataclass(frozen=True)
class Choice:
    """A chosen component and its options."""

    name: str
    entry: registry.Entry
    options: Any

    def build(self) -> Any:
        return self.entry.load()(self.options)

    def table(self) -> Table:
        return {"name": self.name, **self.options.table()}


@dataclass(frozen=True)
class Config:
    general: General
    training: TrainingOptions
    input: InputOptions
    scorer: Choice
    curriculum: Choice
    classifier: Choice
    ontology: Choice | None
    router: Choice
    extractor: Choice | None
    stages: tuple[Table, ...]
    """Classifier options for each stage. Later stages than these keep the last."""
    idle: Table = field(compare=False)
    """The extractor's settings where there is no extraction, kept for a later `--extract`."""

    def stage_options(self, stage: int) -> Any:
        own = self.stages[min(stage, len(self.stages) - 1)] if self.stages else {}
        options = self.classifier.options
        for key in sorted(own.keys() - set(options.per_stage or own)):
            raise unknown("per-stage option", key, options.per_stage)
        return options.parse(options.table() | own, "stages")

    def table(self) -> Table:
        """Everything, in the shape of a config file."""
        sections = {name: getattr(self, name) for name in _SECTIONS}
        table = self.general.table() | {"ontology": {"source": "none"}} | self.idle
        table |= {name: section.table() for name, section in sections.items() if section}
        return table | ({"stages": list(self.stages)} if self.stages else {})


def read_toml(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"There is no config file {path}. Check the path.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def layers(preset: str | None = None, file: Path | None = None) -> list[Table]:
    """What lies between the defaults and the flags."""
    paths = [registry.find("preset", preset).load()()] if preset else []
    return [read_toml(path) for path in [*paths, *([file] if file else [])]]


def merge(*tables: Mapping[str, Any]) -> Table:
    """Lays each table over the last. Keys may be dotted, or shorthand such as `k`."""
    merged: Table = {section: {} for section in _SECTIONS}
    lasting = set(CurriculumOptions.model_fields)
    for table, layer in zip(tables, map(_nested, tables), strict=True):
        if "data" in layer or "train" in layer:
            merged = {k: v for k, v in merged.items() if k not in ("data", "train", "test")}
        for key, value in layer.items():
            if key not in _SECTIONS:
                merged[key] = value
                continue
            below = merged[key]
            if (name := below.get("name")) and name != value.get("name", name):
                # One component's settings would mislead another.
                below = {k: v for k, v in below.items() if k in lasting}
                if key == "classifier":
                    merged.pop("stages", None)
            merged[key] = below | value
        lasting |= {"encoder"} if table.get("encoder") else set()  # it was given for any network
    return merged


def flattened(table: Mapping[str, Any]) -> Table:
    """The same settings, each under its full dotted key."""
    flat: Table = {}
    for key, value in table.items():
        if key in _SECTIONS and isinstance(value, Mapping):
            flat |= {f"{key}.{option}": own for option, own in value.items()}
        elif value is not None:
            flat[SHORTHAND.get(key, key)] = value
    return flat


def _nested(table: Mapping[str, Any]) -> Table:
    nested: Table = {}
    for key, value in flattened(table).items():
        if isinstance(value, Path):
            value = str(value)
        if key in ("encoder", "include_encoder"):
            for section in ("classifier", "extractor"):
                nested.setdefault(section, {})[key] = value
        elif "." in key:
            section, option = key.split(".", 1)
            if section not in _SECTIONS:
                raise unknown("section", section, _SECTIONS)
            nested.setdefault(section, {})[option] = value
        elif key in _SECTIONS:
            raise InputError(f"'{key}' is a section. Set one of its options, as in {key}.NAME.")
        elif key in (*General.model_fields, "stages"):
            nested[key] = value
        else:
            raise unknown("setting", key, [*General.model_fields, *SHORTHAND, *_SECTIONS])
    return nested


def resolve(*tables: Mapping[str, Any]) -> Config:
    """Merges the tables over the defaults, and checks every name and value."""
    merged = merge(*tables)
    general = General.parse({k: v for k, v in merged.items() if k in General.model_fields}, "")
    if general.data and (general.train or general.test):
        raise InputError("Give either --data or --train and --test, not both.")
    if general.test and not general.train:
        raise InputError("--test needs --train.")
    if general.protocol == "paper" or any(map(merged.get, ("scorer", "curriculum", "stages"))):
        merged["curriculum"].setdefault("name", "baby-steps")  # or those settings would do nothing

    def options(cls: type[Any], section: str) -> Any:
        values = {key: value for key, value in merged[section].items() if key != "name"}
        return cls.parse({**(cls.paper if general.protocol == "paper" else {}), **values}, section)

    def choose(section: str) -> Choice:
        name = str(merged[section].get("name", DEFAULTS[section]))
        entry = registry.find("classifier" if section == "ontology" else section, name)
        chosen = options(entry.options, section)
        chosen.check()
        return Choice(name, entry, chosen)

    stages = merged.get("stages", [])
    if not isinstance(stages, list) or not all(isinstance(stage, dict) for stage in stages):
        raise InputError("Write each stage's settings under its own [[stages]] heading.")
    config = Config(
        general=general,
        training=options(TrainingOptions, "training"),
        input=options(InputOptions, "input"),
        scorer=choose("scorer"),
        curriculum=choose("curriculum"),
        classifier=choose("classifier"),
        ontology=None if merged["ontology"].get("source") == "none" else choose("ontology"),
        router=choose("router"),
        extractor=choose("extractor") if general.extract else None,
        stages=tuple(stages),
        idle={"extractor": merged["extractor"]} if merged["extractor"] else {},
    )
    for stage in range(len(stages)):
        config.stage_options(stage)
    if general.data:
        registry.find("dataset", general.data)
    return config
