"""`absa ontology`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from absakit.options import InputOptions
from absakit_cli import flags as f
from absakit_cli.terminal import accuracy, err, out, percent, print_json
from absakit_ontology.tasks import check_file, evaluate_file, learn_file

app = typer.Typer(help="Evaluate, learn and check ontologies.", no_args_is_help=True)
SOURCE = "restaurant, heracles or an OWL file."


@app.command()
@f.reads_files
def evaluate(
    options: InputOptions,
    file: f.File,
    ontology: Annotated[str, Option(help=SOURCE)] = "restaurant",
    reading: Annotated[
        str, Option(help="clause, or sentence for the authors' reading.")
    ] = "clause",
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write each decision to this file.")
    ] = None,
    json: f.Json = False,
) -> None:
    """Score an ontology alone on a labelled file."""
    figures = evaluate_file(file, ontology, reading, options, output)
    if json:
        print_json(figures)
    else:
        coverage, right = percent(figures["coverage"]), accuracy(figures)
        out.print(f"It decides {coverage} of {figures['n']:,} opinions, and gets {right} right.")


@app.command()
@f.reads_files
def learn(
    options: InputOptions,
    train: Annotated[list[Path], Option(help="A labelled file. Repeat it for several.")],
    output: Annotated[Path, Option("--output", "-o", help="The OWL file to write.")],
    set_: f.Set = None,
) -> None:
    """Build an ontology from labelled data."""
    schema = learn_file(train, output, f.own_settings(set_), options)
    err.print(f"Wrote {output}: {len(schema.classes)} classes, {len(schema.axioms)} axioms.")


@app.command()
def check(ontology: Annotated[str, Argument(help=SOURCE)] = "restaurant") -> None:
    """Find slips, such as a positive class under Negative. Exits with 1 if there are any."""
    slips = check_file(ontology)
    out.print(*slips or ["No slips found."], sep="\n", soft_wrap=True)
    raise typer.Exit(1 if slips else 0)
