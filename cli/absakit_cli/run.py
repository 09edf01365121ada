"""`absa run`."""

from typing import Annotated

from typer import Option

import absakit
from absakit.options import InputOptions
from absakit_cli import flags as f
from absakit_cli.results import print_run
from absakit_cli.terminal import err, print_json


@f.reads_files
def run(
    reading: InputOptions,
    data: f.Data = None,
    train: f.Train = None,
    validation: f.Validation = None,
    test: f.Test = None,
    start_from: f.From = None,
    scorer: f.Scorer = None,
    curriculum: f.Curriculum = None,
    k: f.K = None,
    classifier: f.Classifier = None,
    encoder: f.Encoder = None,
    ontology: f.Ontology = None,
    router: f.Router = None,
    protocol: f.Protocol = None,
    preset: f.Preset = None,
    extract: Annotated[bool, Option("--extract", help="Also learn to find aspects.")] = False,
    with_encoder: Annotated[
        bool, Option("--with-encoder", help="Save the encoder too, for use offline.")
    ] = False,
    seed: f.Seed = None,
    config: f.Config = None,
    set_: f.Set = None,
    out: f.Out = None,
    resume: f.Resume = False,
    json: f.Json = False,
) -> None:
    """Train a model, test it and save it."""
    result = absakit.run(
        f.section(reading) | f.settings(set_),
        preset=preset,
        config=config,
        out=out,
        resume=resume,
        data=data,
        train=train,
        validation=validation,
        test=test,
        start_from=start_from,
        scorer=scorer,
        curriculum=curriculum,
        k=k,
        classifier=classifier,
        encoder=encoder,
        ontology=ontology,
        router=router,
        protocol=protocol,
        seed=seed,
        extract=extract or None,
        include_encoder=with_encoder or None,
    )
    if json:
        print_json(result.metrics)
    else:
        print_run(result.metrics)
    err.print(f"Saved in {result.folder}")
