"""The built-in difficulty scorers."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from absakit import Component, Options, hookimpl
from absakit.options import searched


class AuxiliaryOptions(Options):
    layers: int = Field(default=2, ge=1, json_schema_extra=searched(1, 3))
    first_units: int = Field(default=183, ge=1, json_schema_extra=searched(16, 256))
    later_units: int = Field(default=140, ge=1, json_schema_extra=searched(16, 256))
    dropout: float = Field(default=0.6, ge=0, lt=1, json_schema_extra=searched(0.1, 0.7))
    learning_rate: float = Field(
        default=0.01, gt=0, json_schema_extra=searched(1e-3, 1e-1, log=True)
    )
    batch_size: int = Field(default=198, ge=1)
    epochs: int = Field(default=50, ge=1, description="held-out error rises after about 50")

    paper: ClassVar = {"epochs": 600}


class CrossReviewOptions(Options):
    shards: int = Field(default=5, ge=2, description="teachers", json_schema_extra=searched(2, 10))


class DynamicsOptions(Options):
    epochs: int = Field(default=3, ge=1, le=1000, description="of the probe run")
    measure: Literal["confidence", "margin"] = "confidence"

    probes: ClassVar = True


class TransferOptions(Options):
    model: str = Field(default="general", description="a ready model, or a run's folder")

    def check(self) -> None:
        from absakit.inference import manifest_of

        manifest_of(self.model)

    def sources(self) -> Any:
        from absakit.inference import digest_of

        return digest_of(self.model)


@hookimpl
def absa_scorers() -> list[Component]:
    return [
        Component(
            "swn-aux",
            "The paper's: the error of a small network on SentiWordNet features",
            AuxiliaryOptions,
            f"{__name__}.swn_aux:score",
        ),
        Component("length", "The number of words", Options, f"{__name__}.plain:length"),
        Component("random", "A random order, as a control", Options, f"{__name__}.plain:random"),
        Component(
            "cross-review",
            "The error of small teachers that did not see the opinion",
            CrossReviewOptions,
            f"{__name__}.cross_review:score",
        ),
        Component(
            "dynamics",
            "How slowly a probe run learns the label",
            DynamicsOptions,
            f"{__name__}.trained:dynamics",
        ),
        Component(
            "transfer", "A ready model's loss", TransferOptions, f"{__name__}.trained:transfer"
        ),
    ]
