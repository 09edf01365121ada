"""The built-in curricula."""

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
    ]
