"""What `absa ontology` does, as functions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from absakit import LABELS, files
from absakit.arrays import answered, labels_of
from absakit.context import focus
from absakit.files import StrPath
from absakit.metrics import abstaining_scores
from absakit.options import InputOptions
from absakit.rows import FIELDS, fields
from absakit_ontology import OntologyOptions, learning
from absakit_ontology.classifier import Ontology
from absakit_ontology.schema import Schema
from absakit_ontology.slips import slips


def evaluate_file(
    path: StrPath,
    source: str = "restaurant",
    reading: str = "clause",
    options: InputOptions | None = None,
    output: StrPath | None = None,
) -> dict[str, Any]:
    """Coverage and accuracy. `output` gets each opinion with the ontology's `decision`."""
    files.spare(path, output)
    ontology = Ontology(OntologyOptions.parse({"source": source, "reading": reading}, ""))
    opinions = files.read(path, options, labelled=True).opinions
    answers = ontology.predict([focus(opinion) for opinion in opinions])
    if output:
        rows = [
            fields(opinion) | {"decision": LABELS[label] if spoke else "abstain"}
            for opinion, label, spoke in zip(
                opinions, answers.argmax(1), answered(answers), strict=True
            )
        ]
        files.write(rows, [*FIELDS, "decision"], output)
    return abstaining_scores(answers, labels_of(opinions))


def learn_file(
    path: StrPath,
    output: StrPath,
    settings: Mapping[str, Any] | None = None,
    options: InputOptions | None = None,
) -> Schema:
    """`settings` are the ontology's options."""
    files.spare(path, output)
    chosen = OntologyOptions.parse(settings or {}, "ontology")
    schema = learning.learn(files.read(path, options, labelled=True).opinions, chosen)
    learning.write(schema, Path(output))
    return schema


def check_file(source: str) -> list[str]:
    return list(slips(Ontology(OntologyOptions(source=source)).schema))
