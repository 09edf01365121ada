"""Options classes. One for each component drives validation, help, TOML and tuning."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from absakit.errors import InputError
from absakit.errors import unknown as unknown
from absakit.opinions import LABELS, SPELLINGS


class Options(BaseModel):
    """Subclass this, and give each field a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    paper: ClassVar[Mapping[str, Any]] = {}
    """The defaults that differ under the `paper` protocol."""
    per_stage: ClassVar[tuple[str, ...] | None] = None
    """The options that a classifier can change between stages, if not all of them."""
    finds: ClassVar[bool] = False
    """Whether the classifier is a `Finder`, and so needs no extractor beside it."""
    probes: ClassVar[bool] = False
    """Whether the scorer takes a `Probe` as its fourth argument."""

    @classmethod
    def parse(cls, values: Mapping[str, Any], section: str) -> Self:
        """Validates a user's values, with an error that names the key as they wrote it."""
        prefix = f"{section}." if section else ""
        for key in sorted(values.keys() - cls.model_fields.keys()):
            raise unknown("option", prefix + key, (prefix + name for name in cls.model_fields))
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name = prefix + ".".join(map(str, first["loc"]))
            reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise InputError(f"{name} can't be {first['input']!r}: {reason}.") from None

    def check(self) -> None:
        """Raises `InputError` if a new run would not find something named here, such as a file."""

    def unused(self) -> dict[str, str]:
        """The options that do nothing beside the others' values, each with the reason."""
        return {}

    def sources(self) -> Any:
        """What else results depend on, such as a file's digest. Kept results are keyed by it."""
        return None

    def table(self) -> dict[str, Any]:
        """The values as TOML and JSON hold them."""
        return self.model_dump(mode="json", exclude_none=True)


def searched(low: float, high: float, *, log: bool = False) -> dict[str, Any]:
    """A field's `json_schema_extra`, to give tuning a narrower range than the valid one."""
    return {"search": [low, high], "log": log}


class CurriculumOptions(Options):
    """What every curriculum takes. A curriculum's own options extend this."""

    k: int = Field(default=7, ge=1, description="buckets", json_schema_extra=searched(2, 10))
    balanced: bool = Field(default=False, description="give each bucket the whole class mix")
    reverse: bool = Field(default=False, description="hardest first")

    scored: ClassVar[bool] = True
    """Whether it reads the scorer's difficulty."""


class TrainingOptions(Options):
    """The stage loop and the data that it sees."""

    validation: float = Field(default=0.15, gt=0, le=0.5, description="share held out")
    patience: int = Field(default=3, ge=1, description="epochs without a gain that end a stage")
    max_epochs: int = Field(default=100, ge=1, description="most epochs a stage")
    margin: float = Field(
        default=0.0, ge=0, description="standard errors that an epoch must lead later ones by"
    )
    updates: int | None = Field(default=None, ge=1, description="a fixed budget for all stages")
    fraction: float = Field(default=1.0, gt=0, le=1, description="share of training reviews used")
    label_noise: float = Field(default=0.0, ge=0, lt=1, description="share of labels made wrong")
    neutral_odds: float = Field(default=1.0, gt=0, description="multiplies the odds of neutral")
    curve_size: int = Field(default=300, ge=0, description="opinions sampled for each curve")

    paper: ClassVar[Mapping[str, Any]] = {"validation": 0.2}


class InputOptions(Options):
    """How to read a file, where its content doesn't settle it."""

    columns: dict[str, str] = Field(default={}, description="the column that holds each field")
    labels: dict[str, str] = Field(default={}, description="the polarity that each label means")
    sheet: str | None = Field(default=None, description="the worksheet to read")
    encoding: str | None = Field(default=None, description="the text encoding")
    implicit: bool | Literal["marked"] = Field(
        default=False, description="keep opinions that have no target"
    )
    """`marked` keeps only those that say so, and still refuses an aspect that isn't in its text."""
    keep_going: bool = Field(default=False, description="leave bad rows out instead of stopping")

    @classmethod
    def given(cls, options: object) -> "InputOptions":
        """A caller's options, which may be None."""
        if not isinstance(options, InputOptions | None):
            raise InputError("Give the options as an absakit.options.InputOptions.")
        return options or cls()

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError("it is unknown; try utf-8 or cp1252") from None
        return encoding

    @field_validator("labels")
    @classmethod
    def _known_labels(cls, labels: dict[str, str]) -> dict[str, str]:
        folded = {key.strip().casefold(): value.strip().casefold() for key, value in labels.items()}
        if not set(folded.values()) <= SPELLINGS.keys():
            raise ValueError(f"each label must map to {', '.join(LABELS)} or conflict")
        return {key: SPELLINGS[value] for key, value in folded.items()}
