"""The built-in curricula."""

from typing import ClassVar

from pydantic import Field

from absakit import Component, CurriculumOptions, hookimpl
from absakit.options import searched


class CompetenceOptions(CurriculumOptions):
    initial: float = Field(
        default=0.1, gt=0, le=1, description="c0", json_schema_extra=searched(0.01, 0.5, log=True)
    )
    epochs: float = Field(
        default=3.0,
        gt=0,
        description="T, in passes over the data",
        json_schema_extra=searched(1, 10),
    )


class SmallLossOptions(CurriculumOptions):
    drop: float = Field(
        default=0.3,
        ge=0,
        lt=1,
        description="the share left out in the end",
        json_schema_extra=searched(0.05, 0.5),
    )
    ramp: int = Field(default=2, ge=1, description="stages until it leaves that share out")

    scored: ClassVar = False


class SuperLossOptions(CurriculumOptions):
    regularity: float = Field(
        default=0.25,
        gt=0,
        description="lambda; the higher, the more even the weights",
        json_schema_extra=searched(0.05, 2, log=True),
    )

    scored: ClassVar = False

    def unused(self) -> dict[str, str]:
        return dict.fromkeys(("balanced", "reverse"), "with superloss, which orders nothing")


@hookimpl
def absa_curricula() -> list[Component]:
    here = "absakit_curricula.schedules"
    return [
        Component("none", "All the data at once", CurriculumOptions, f"{here}:none"),
        Component(
            "baby-steps",
            "Add a harder bucket at each stage",
            CurriculumOptions,
            f"{here}:baby_steps",
        ),
        Component(
            "one-pass", "Train on each bucket alone, in turn", CurriculumOptions, f"{here}:one_pass"
        ),
        Component(
            "competence",
            "Draw from a growing easy fraction",
            CompetenceOptions,
            f"{here}:competence",
        ),
        Component(
            "self-paced",
            "Baby steps, ranked again by the model's loss",
            CurriculumOptions,
            f"{here}:self_paced",
        ),
        Component(
            "small-loss",
            "Leave out the opinions with the highest loss",
            SmallLossOptions,
            f"{here}:small_loss",
        ),
        Component(
            "superloss",
            "Weigh each opinion by how low its loss is",
            SuperLossOptions,
            f"{here}:superloss",
        ),
    ]
