"""The OWL ontology reasoner, the bundled restaurant ontology, and ontology learning."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from absakit import Component, Options, hookimpl
from absakit.options import unknown

SOURCES = ("auto", "restaurant", "heracles", "learn", "none")
RESTAURANT = Path(__file__).with_name("restaurant.owl")


class OntologyOptions(Options):
    source: str = Field(
        default="auto",
        description="restaurant, heracles, learn, none or a file; auto is restaurant where it fits",
    )
    reading: Literal["clause", "sentence"] = Field(
        default="clause", description="the target's own clause, or the authors' whole sentence"
    )
    precision: float = Field(
        default=0.91, gt=0, le=1, description="the held-out accuracy that learning aims for"
    )
    general_words: bool = Field(
        default=True, description="learning starts from words such as 'awful', and not from none"
    )

    def check(self) -> None:
        if self.source not in SOURCES and not Path(self.source).is_file():
            raise unknown("ontology", self.source, SOURCES, " Or give the path of an OWL file.")

    def unused(self) -> dict[str, str]:
        learning = [] if self.source == "learn" else ["precision", "general_words"]
        return dict.fromkeys(learning, "unless the ontology is learned")

    def sources(self) -> Any:
        from absakit.storage import file_digest

        return None if self.source in SOURCES else file_digest(Path(self.source))


@hookimpl
def absa_classifiers() -> list[Component]:
    summary = "Rules from an OWL ontology. It abstains when they conflict or are silent"
    return [Component("ontology", summary, OntologyOptions, f"{__name__}.classifier:Ontology")]


@hookimpl
def absa_commands() -> list[Component]:
    summary = "Evaluate, learn and check ontologies."
    return [Component("ontology", summary, Options, f"{__name__}.commands:app")]
