"""A run's config: checked and filled with every default before anything is built."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from absakit import registry
from absakit.errors import InputError, unknown
from absakit.inference.saving import digest_of
from absakit.options import InputOptions, TrainingOptions
from absakit.registry import Choice
from absakit.training.settings import (
    DEFAULTS,
    PACING,
    SECTIONS,
    Filled,
    General,
    Saved,
    Stored,
    Table,
    flattened,
    laid,
    merge,
)


class Idle(NamedTuple):
    """The setting `cause` leaves the keys that start with one of `keys` without effect."""

    keys: tuple[str, ...]
    cause: str
    reason: str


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
    """None also where the classifier finds the opinions itself."""
    stages: tuple[Table, ...]
    """Classifier options for each stage. Later stages than these keep the last."""
    spare: Table = field(compare=False)
    """The extractor's settings where there is no extraction, kept for a later `--extract`."""
    asked: frozenset[str] = field(default=frozenset(), compare=False)
    """The reading options that were given for this run, and did not come with a saved config."""

    def stage_options(self, stage: int) -> Any:
        own = self.stages[min(stage, len(self.stages) - 1)] if self.stages else {}
        options = self.classifier.options
        for key in sorted(own.keys() - set(options.per_stage or own)):
            raise unknown("per-stage option", key, options.per_stage)
        return options.parse(options.table() | own, "stages")

    def table(self) -> Filled:
        """Everything, in the shape of a config file."""
        sections = {name: getattr(self, name) for name in SECTIONS}
        table = self.general.table() | {"ontology": {"source": "none"}} | self.spare
        table |= {name: section.table() for name, section in sections.items() if section}
        return Filled(table | ({"stages": list(self.stages)} if self.stages else {}))

    def sources(self) -> list[Any]:
        """What decides a result, beside settings and data. Each kept result's key has it."""
        start = self.general.start_from
        chosen = filter(None, (getattr(self, kind) for kind in DEFAULTS))
        earlier = start and digest_of(start)
        return [earlier, *(choice.options.sources() for choice in chosen)]

    def idle(self, key: str) -> Idle | None:
        """Why this setting has no effect, if it has none."""
        rules = (rule for rule in self._idle() if key != rule.cause and key.startswith(rule.keys))
        return next(rules, None)

    def _idle(self) -> Iterator[Idle]:
        paper = self.general.protocol == "paper"
        if self.curriculum.name == "none":
            # Under the paper's protocol, the scorer's order also spreads the validation set.
            keys = ["curriculum.", *["scorer."] * (not paper), *["stages"] * (len(self.stages) > 1)]
            yield Idle(tuple(keys), "curriculum.name", "with no curriculum")
        if not (self.curriculum.options.scored or paper):
            yield Idle(("scorer.",), "curriculum.name", "with a curriculum that goes by losses")
        if self.ontology is None:
            keys = ["ontology.", *["router."] * (self.router.name != "network-only")]
            yield Idle(tuple(keys), "ontology.source", "with no ontology")
        if not self.general.extract:
            yield Idle(("extractor.",), "extract", "without --extract")
        if paper:
            yield Idle(
                ("training.patience", "training.margin"), "protocol", "under the paper's protocol"
            )
        if self.general.validation:
            yield Idle(("training.validation",), "validation", "beside --validation")
        if self.training.updates:
            keys = ["training.patience", "training.max_epochs"]
            yield Idle(tuple(keys), "training.updates", "beside a budget of updates")
        for key in sorted(set(self.stages[0]).intersection(*self.stages) if self.stages else ()):
            yield Idle((f"classifier.{key}",), "stages", "where [[stages]] overrides it")
        for kind in (kind for kind in DEFAULTS if getattr(self, kind)):
            for option, reason in getattr(self, kind).options.unused().items():
                yield Idle((f"{kind}.{option}",), "", reason)


def resolve(*tables: Mapping[str, Any]) -> Config:
    """Merges the tables over the defaults. Each setting takes effect, or is refused here."""
    own = [key for table in tables if not isinstance(table, Filled) for key in flattened(table)]
    merged = merge(*tables)
    if any(key.startswith("extractor.") for key in own):  # so that there is one to take them
        merged["extractor"].setdefault("name", DEFAULTS["extractor"])
    config = _filled(merged)
    _refuse_idle(config, tables)
    return replace(config, asked=frozenset(key.removeprefix("input.") for key in own))


def _refuse_idle(config: Config, tables: Sequence[Mapping[str, Any]]) -> None:
    origin = {key: number for key, (_, number) in laid(tables).items()}
    for number, table in enumerate(tables):
        for key in _asked(table):
            if origin.get(key) != number or not (idle := config.idle(key)):
                continue
            # A flag may switch off what a file set up, and a file may hold an extractor in store.
            overruled = origin.get(idle.cause, -1) > number or idle.cause == "extract"
            if not (isinstance(table, Stored) and overruled):
                raise InputError(
                    f"{key} has no effect {idle.reason}. Leave it out, or change that."
                )


def _asked(table: Mapping[str, Any]) -> list[str]:
    if not isinstance(table, Saved):
        return [] if isinstance(table, Filled) else list(flattened(table))
    # A saved config has every setting, so only an edit shows what is wanted.
    plain = flattened(_filled(merge({"protocol": table["protocol"]})).table())
    edited = (key for key, value in flattened(table).items() if value != plain.get(key))
    return [key for key in edited if key.startswith(PACING)]


def _filled(merged: Table) -> Config:
    general = General.parse({k: v for k, v in merged.items() if k in General.model_fields}, "")
    if general.data and (general.train or general.test):
        raise InputError("Give either --data or --train and --test, not both.")
    if (general.test or general.validation) and not general.train:
        raise InputError(f"--{'test' if general.test else 'validation'} needs --train.")
    if general.validation and general.protocol == "paper":
        raise InputError(
            "The paper's protocol draws its own validation set. Leave out --validation."
        )
    if general.protocol == "paper" or any(map(merged.get, ("scorer", "curriculum", "stages"))):
        merged["curriculum"].setdefault("name", "baby-steps")  # or those settings would do nothing

    def options(cls: type[Any], section: str) -> Any:
        values = {
            k: v for k, v in merged[section].items() if k != "name" or section not in DEFAULTS
        }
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
    classifier = choose("classifier")
    apart = "name" in merged["extractor"] or not classifier.options.finds
    config = Config(
        general=general,
        training=options(TrainingOptions, "training"),
        input=options(InputOptions, "input"),
        scorer=choose("scorer"),
        curriculum=choose("curriculum"),
        classifier=classifier,
        ontology=None if merged["ontology"].get("source") == "none" else choose("ontology"),
        router=choose("router"),
        extractor=choose("extractor") if general.extract and apart else None,
        stages=tuple(stages),
        spare={"extractor": merged["extractor"]} if merged["extractor"] else {},
    )
    for stage in range(len(stages)):
        config.stage_options(stage)
    if general.data:
        registry.find("dataset", general.data)
    return config
