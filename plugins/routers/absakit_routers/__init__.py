"""The built-in routers, which choose between the network and the ontology."""

from pydantic import Field

from absakit import Component, Options, hookimpl


class ValidatedOptions(Options):
    significance: float = Field(
        default=0.05, gt=0, le=1, description="the p-value that the ontology's evidence needs"
    )


@hookimpl
def absa_routers() -> list[Component]:
    here = "absakit_routers.routing"
    return [
        Component(
            "validated",
            "The ontology only where validation shows that it helps",
            ValidatedOptions,
            f"{here}:Validated",
        ),
        Component(
            "ontology-first",
            "The paper's: the ontology, else the network",
            Options,
            f"{here}:OntologyFirst",
        ),
        Component("network-only", "Always the network", Options, f"{here}:NetworkOnly"),
    ]
