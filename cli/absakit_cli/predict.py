"""The commands that use a saved run: predict, evaluate, explain and suggest."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

from rich.text import Text
from typer import Argument, Option

import absakit
from absakit.errors import InputError
from absakit.options import InputOptions
from absakit_cli import flags as f
from absakit_cli.results import left_out, print_classes, print_scores
from absakit_cli.terminal import err, out, percent, print_json, print_table, printable

if TYPE_CHECKING:
    from absakit.inference import Explanation

Category = Annotated[str | None, Option(help="The aspect's category, if the run knows any.")]
SHADES = {"left context": (70, 130, 255), "target": (255, 170, 0), "right context": (0, 190, 140)}


@f.reads_files
def predict(
    options: InputOptions,
    run: f.RunFolder,
    file: Annotated[str | None, Argument(help="A data file. Default: standard input.")] = None,
    text: Annotated[str | None, Option(help="One text, instead of a file.")] = None,
    aspect: Annotated[list[str] | None, Option(help="An aspect of --text. Repeat it.")] = None,
    category: Category = None,
    output: f.Output = None,
    resume: f.Resume = False,
    scheduler: f.Scheduler = None,
) -> None:
    """Find and judge opinions. Writes .csv, .tsv, .xlsx or .jsonl, or prints JSON Lines."""
    from absakit.data import check_output
    from absakit.inference import predict_text

    if (text is not None and file) or (text is None and not file and sys.stdin.isatty()):
        raise InputError("Give one of a file, --text or standard input.")
    if text is None and (aspect or category):
        raise InputError("--aspect and --category go with --text. A file has columns for them.")
    if text is not None and (resume or scheduler):
        raise InputError("--resume and --scheduler go with a file. Leave them out with --text.")
    source = None if text is not None else file or "-"
    check_output(output, source)
    if source:
        account = absakit.predict_file(
            absakit.load(run), source, output, options, resume=resume, scheduler=scheduler
        )
    else:
        account = predict_text(
            absakit.load(run), text or "", aspect or [], category, output, options
        )
    if source or account.left_out:
        err.print(
            f"Predicted {account.opinions:,} opinions in {account.used:,} of {account.rows:,} "
            f"rows; offsets moved in {account.moved:,}. Without a prediction: {account.reasons()}."
        )


@f.reads_files
def evaluate(
    options: InputOptions,
    run: f.RunFolder,
    file: f.File,
    json: f.Json = False,
) -> None:
    """Score a run on a labelled file."""
    from absakit.inference import evaluate_file

    figures = evaluate_file(absakit.load(run), file, options)
    if json:
        print_json(figures)
        return
    print_scores(figures)
    print_classes(figures["test"])
    out.print(f"Left out: {left_out(figures['data'])}.")


def explain(
    run: f.RunFolder,
    text: Annotated[str, Option()],
    aspect: Annotated[str, Option()],
    category: Category = None,
    json: f.Json = False,
) -> None:
    """Show why a run says what it says."""
    model = absakit.load(run)
    explanations = [model.explain(opinion) for opinion in model.locate(text, aspect, category)]
    if json:
        print_json([asdict(explanation) for explanation in explanations])
        return
    for explanation in explanations:
        _print_explanation(explanation)


def _print_explanation(explanation: "Explanation") -> None:
    said, text = explanation.prediction, printable(explanation.context.text)
    odds = ", ".join(f"{label} {percent(p)}" for label, p in said.probabilities.items())
    out.print(Text(f"{printable(said.aspect or 'implicit')}: {said.polarity}", "bold"), f"({odds})")
    out.print(f"Decided by the {said.decided_by}. {explanation.reason}\n")
    shown, rows = Text(text), []
    for part in dict.fromkeys(highlight.note for highlight in explanation.network):
        own = [highlight for highlight in explanation.network if highlight.note == part]
        for h in own:
            strength = h.weight / (max(other.weight for other in own) or 1)
            rgb = ",".join(
                str(round(255 - (255 - c) * strength)) for c in SHADES.get(part, SHADES["target"])
            )
            shown.stylize(f"rgb(0,0,0) on rgb({rgb})", h.start, h.end)
        top = sorted(own, key=lambda h: -h.weight)[:4]
        rows.append([part, ", ".join(f"{text[h.start : h.end]} {h.weight:.0%}" for h in top)])
    shown.stylize("bold underline", *(explanation.context.span or (0, 0)))
    out.print(shown, "", sep="\n")
    print_table(f"The network says {explanation.network_says}", ["part", "most attention"], rows)
    verdict = f"says {explanation.ontology_says}" if explanation.ontology_says else "abstains"
    words = [[text[h.start : h.end], h.note] for h in explanation.ontology]
    print_table(f"The ontology {verdict}", ["word", "class"] if words else [], words)


@f.reads_files
def suggest(
    options: InputOptions,
    run: f.RunFolder,
    file: f.File,
    n: Annotated[int, Option("-n", min=1, help="How many texts, or given aspects.")] = 20,
    by: Annotated[
        Literal["entropy", "margin"], Option(help="The measure of uncertainty.")
    ] = "entropy",
    difficulty: Annotated[
        float, Option(min=-1, max=1, help="The weight of length. Below 0 prefers short rows.")
    ] = 0.2,
    output: f.Output = None,
) -> None:
    """Pick what is most worth labelling next, as a table to correct and train on."""
    from absakit.data import check_output, write

    check_output(output, file)
    model = absakit.load(run)
    rows = absakit.suggest(model, file, n, by=by, difficulty=difficulty, options=options)
    write(rows, output)
