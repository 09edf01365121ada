"""What `absa ontology` does, as functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from absakit import LABELS, InputError, read
from absakit.arrays import answered, labels_of
from absakit.data import FIELDS, StrPath, check_output, fields, focus, output_file, write
from absakit.metrics import abstaining_scores
from absakit.options import InputOptions
from absakit.progress import notice
from absakit_ontology import OntologyOptions, learning, owl
from absakit_ontology.classifier import Ontology, file_of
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
    if output:
        check_output(output, path, source)
    ontology = Ontology(OntologyOptions.parse({"source": source, "reading": reading}, ""))
    data = read(path, options, labelled=True)
    opinions = data.opinions
    if data.left_out:
        notice(f"Left out: {data.account.reasons()}.")
    answers = ontology.predict([focus(opinion) for opinion in opinions])
    if output:
        rows = [
            fields(opinion) | {"decision": LABELS[label] if spoke else "abstain"}
            for opinion, label, spoke in zip(
                opinions, answers.argmax(1), answered(answers), strict=True
            )
        ]
        write(rows, output, [*FIELDS, "decision"])
    return abstaining_scores(answers, labels_of(opinions)) | {"data": data.summary()}


def learn_file(
    paths: Sequence[StrPath],
    output: StrPath,
    settings: Mapping[str, Any] | None = None,
    options: InputOptions | None = None,
) -> Schema:
    """`settings` are the ontology's options."""
    file, chosen = output_file(output, *paths), OntologyOptions.parse(settings or {}, "ontology")
    for option in sorted(chosen.model_fields_set - OntologyOptions().unused().keys()):
        raise InputError(f"ontology.{option} has no effect on learning. Leave it out.")
    data = read(paths, options, labelled=True)
    notice(f"Learning from {len(data.opinions):,} opinions. Left out: {data.account.reasons()}.")
    schema = learning.learn(data.opinions, chosen)
    learning.write(schema, file)
    return schema


def check_file(source: str) -> list[str]:
    OntologyOptions(source=source).check()
    found: list[str] = []
    schema = owl.read(file_of(source), found.append)
    return [*found, *slips(schema)]
