"""LCR-Rot-hop++ (Truşcă et al., 2020), on frozen vectors from a pretrained encoder."""

from typing import ClassVar

from pydantic import Field

from absakit import Component, hookimpl
from absakit_encoders import NetworkOptions


class LcrOptions(NetworkOptions):
    units: int = Field(default=300, ge=1, description="of each LSTM, each way")
    hops: int = Field(default=3, ge=1)

    paper: ClassVar = {
        "optimizer": "sgd",
        "learning_rate": 0.02,
        "l2": 1e-4,
        "average": 0,
    }


@hookimpl
def absa_classifiers() -> list[Component]:
    summary = "The paper's network: three BiLSTMs with rotatory and hierarchical attention"
    return [Component("lcr-rot-hop++", summary, LcrOptions, f"{__name__}.classifier:LcrRotHop")]
