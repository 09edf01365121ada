"""Pretrained encoders, their vector cache, and networks that are trained on top of them."""

import os
from typing import Any, ClassVar, Literal

from pydantic import Field

from absakit import Options
from absakit.options import searched


class NetworkOptions(Options):
    """What every network on a pretrained encoder takes."""

    encoder: str = Field(
        default="bert-base-uncased", description="a hub name, NAME@REVISION, a folder or a model"
    )
    include_encoder: bool = Field(default=False, description="save the encoder in the run")
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: float = Field(
        default=1e-3, gt=0, json_schema_extra=searched(1e-4, 1e-1, log=True)
    )
    momentum: float = Field(default=0.9, ge=0, lt=1, json_schema_extra=searched(0.85, 0.99))
    dropout: float = Field(default=0.5, ge=0, lt=1, json_schema_extra=searched(0.1, 0.7))
    l2: float = Field(default=0.0, ge=0, description="weight decay, added to the gradient")
    batch_size: int = Field(default=32, ge=1, le=4096)
    least_updates: int = Field(
        default=0, ge=0, description="an epoch repeats a small set to get this many"
    )
    warmup: int = Field(default=0, ge=0, description="updates until the full learning rate")
    decay: float = Field(default=0, ge=0, description="epochs over which the learning rate falls")
    average: int = Field(default=50, ge=0, description="most updates to average weights over")
    class_weight: float = Field(
        default=0.0, ge=0, le=1, description="weigh each class by its rarity to this power"
    )

    smoothing: float = Field(
        default=0.0, ge=0, lt=1, description="the share of each label that is spread over all"
    )

    per_stage: ClassVar = ("learning_rate", "momentum", "dropout", "l2")

    def sources(self) -> Any:
        from absakit_encoders.checkpoint import identify

        return identify(self.encoder), os.environ.get("ABSA_PRECISION") or None
