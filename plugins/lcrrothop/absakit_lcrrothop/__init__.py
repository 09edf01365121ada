"""LCR-Rot-hop++ (Truşcă et al., 2020), on frozen vectors from a pretrained encoder."""

from typing import ClassVar

from pydantic import Field

from absakit import Component, hookimpl
from absakit.options import searched
from absakit_encoders import NetworkOptions


class LcrOptions(NetworkOptions):
    units: int = Field(default=300, ge=1, description="of each LSTM, each way")
    hops: int = Field(default=3, ge=1)
    dropout: float = Field(default=0.3, ge=0, lt=1, json_schema_extra=searched(0.1, 0.7))
    class_weight: float = Field(
        default=0.4, ge=0, le=1, description="weigh each class by its rarity to this power"
    )
    smoothing: float = Field(
        default=0.1, ge=0, lt=1, description="the share of each label that is spread over all"
    )

    paper: ClassVar = {
        "optimizer": "sgd",
        "learning_rate": 0.02,
        "l2": 1e-4,
        "average": 0,
        "dropout": 0.5,
        "class_weight": 0,
        "smoothing": 0,
    }


@hookimpl
def absa_classifiers() -> list[Component]:
    summary = "The paper's network: three BiLSTMs with rotatory and hierarchical attention"
    return [Component("lcr-rot-hop++", summary, LcrOptions, f"{__name__}.classifier:LcrRotHop")]
