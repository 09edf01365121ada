"""Networks that go on training a pretrained encoder's top layers."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from absakit import Component, Options, hookimpl
from absakit.options import searched
from absakit_encoders import NetworkOptions


class TopOptions(NetworkOptions):
    encoder: str = Field(default="FacebookAI/roberta-base", description="a hub name or a folder")
    layers: int = Field(default=8, ge=1, description="top layers to train; the rest are frozen")
    rank: int = Field(
        default=0, ge=0, le=512, description="train updates of this rank; 0 trains whole matrices"
    )
    layer_decay: float = Field(
        default=0.9, gt=0, le=1, description="each layer's learning rate, against the one above"
    )
    learning_rate: float = Field(
        default=6e-5, gt=0, json_schema_extra=searched(1e-5, 3e-4, log=True)
    )
    dropout: float = Field(default=0.1, ge=0, lt=1, json_schema_extra=searched(0.0, 0.5))
    warmup: int = Field(default=20, ge=0, description="updates until the full learning rate")


class FinetuneOptions(TopOptions):
    category_dropout: float = Field(
        default=0.3, ge=0, le=1, description="how often training hides the category"
    )


class JointOptions(TopOptions):
    batch_size: int = Field(default=8, ge=1, le=4096, description="texts")
    learning_rate: float = Field(
        default=1e-4, gt=0, json_schema_extra=searched(1e-5, 5e-4, log=True)
    )
    decay: float = Field(default=5, ge=0, description="epochs over which the learning rate falls")
    facts: bool = Field(default=True, description="also find neutral aspects that have no phrase")
    alone: float = Field(
        default=0.5, ge=0, le=1, description="how likely an opinion with no phrase must be"
    )

    finds: ClassVar = True


class ExtractorOptions(JointOptions):
    epochs: int = Field(default=5, ge=1, description="a stage; the best on validation is kept")


JOINT = f"{__name__}.joint.model:Joint"


@hookimpl
def absa_classifiers() -> list[Component]:
    pair = "A pretrained encoder, trained further on the aspect's position and category"
    joint = "Reads a review once; with --extract it finds each aspect, phrase and category too"
    return [
        Component("finetune", pair, FinetuneOptions, f"{__name__}.classifier:Finetuned"),
        Component("joint", joint, JointOptions, JOINT),
    ]


@hookimpl
def absa_extractors() -> list[Component]:
    return [
        Component("joint", "The joint network, beside another classifier", ExtractorOptions, JOINT),
        Component(
            "tagger", "Opens runs of format 1", ExtractorOptions, f"{__name__}.tagger:Tagger"
        ),
    ]


@hookimpl
def absa_presets() -> list[Component]:
    summaries = {"best": "The most accurate settings", "fast": "A small, quick model"}
    folder = Path(__file__).with_name("presets")
    return [
        Component(name, summary, Options, partial(folder.joinpath, f"{name}.toml"))
        for name, summary in summaries.items()
    ]
