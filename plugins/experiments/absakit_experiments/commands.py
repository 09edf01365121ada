"""The commands for experiments and their write-ups: compare, tune, audit and report."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from absakit.metrics import interval
from absakit.options import InputOptions
from absakit.training import layers
from absakit_cli import flags as f
from absakit_cli.terminal import err, out, percent, print_json, print_table

Folder = Annotated[Path | None, Option("--out", help="The folder to write, or go on in.")]
Metric = Annotated[
    str | None,
    Option(help="accuracy (the default), macro-f1, or an extraction score such as triplet_f1."),
]


def _axis(help: str) -> Any:
    return Option(help=help, metavar="A,B,…", rich_help_panel="The grid")


def _values(text: str) -> list[Any]:
    """`a,b` lists values, and `2..10` is a range with both its ends."""
    values: list[Any] = []
    for item in map(str.strip, text.split(",")):
        low, dots, high = item.partition("..")
        ranged = dots and low.isdigit() and high.isdigit()
        values += range(int(low), int(high) + 1) if ranged else [f.value_of(item)]
    return values


@f.reads_files
def compare(
    reading: InputOptions,
    file: Annotated[Path | None, Argument(help="An experiment file, in TOML.")] = None,
    data: Annotated[str | None, _axis("Named data sets. Each gets a baseline of its own.")] = None,
    curriculum: Annotated[str | None, _axis("none, or else the first, is the baseline.")] = None,
    k: Annotated[str | None, _axis("Numbers of buckets, as in 2..10.")] = None,
    scorer: Annotated[str | None, _axis("Scorers.")] = None,
    classifier: Annotated[str | None, _axis("Classifiers.")] = None,
    updates: Annotated[str | None, _axis("Fixed budgets of updates.")] = None,
    fraction: Annotated[str | None, _axis("Shares of the training data.")] = None,
    label_noise: Annotated[str | None, _axis("Shares of training labels made wrong.")] = None,
    vary: Annotated[
        list[str] | None, Option(metavar="KIND.KEY=A,B,…", help="Any other option to vary.")
    ] = None,
    controls: Annotated[
        bool, Option("--controls", help="Add the random and the reversed order.")
    ] = False,
    seeds: Annotated[int | None, Option(min=1, help="How many. Default: 5.")] = None,
    metric: Metric = None,
    train: f.Train = None,
    validation: f.Validation = None,
    test: f.Test = None,
    encoder: f.Encoder = None,
    protocol: f.Protocol = None,
    preset: f.Preset = None,
    config: f.Config = None,
    set_: f.Set = None,
    out_: Folder = None,
    jobs: Annotated[int, Option(min=1, help="Runs at a time, on this machine.")] = 1,
    scheduler: f.Scheduler = None,
    json: f.Json = False,
) -> None:
    """Find out whether a curriculum really helps: paired seeds, intervals and a verdict."""
    from absakit_experiments import comparing, grids, tables

    axes = {"data": data, "curriculum": curriculum, "k": k, "scorer": scorer}
    axes |= {"classifier": classifier, "training.updates": updates}
    axes |= {"training.fraction": fraction, "training.label_noise": label_noise}
    axes |= f.pairs(vary, "--vary")
    given: dict[str, Any] = {"train": train, "validation": validation, "test": test}
    given |= {"encoder": encoder, "protocol": protocol}
    grid = grids.plan(
        file,
        {key: _values(text) for key, text in axes.items() if text},
        layers(preset, config),
        given | f.section(reading) | f.settings(set_),
        seeds=seeds,
        controls=controls,
        metric=metric,
    )
    result = comparing.compare(grid, out_, jobs=jobs, scheduler=scheduler)
    if json:
        print_json(result.rows)
    for setting, rows in () if json else tables.by_setting(result.rows).items():
        # Two tables, because one is too wide for most terminals.
        (header, cells), cut = tables.brief(rows), -len(tables.DIFFERENCE)
        print_table(setting, header[:cut], [row[:cut] for row in cells])
        others = [[row[0], *row[cut:]] for row in cells[1:]]
        print_table(f"Against {rows[0]['arm']}", [header[0], *header[cut:]], others)
        out.print(tables.conclusion(rows), "", sep="\n")
    err.print(f"Saved in {result.folder}")
    result.raise_failures()


@f.reads_files
def tune(
    reading: InputOptions,
    param: Annotated[
        list[str] | None,
        Option(metavar="KIND[.KEY[=LOW..HIGH]]", help="What to tune. Default: classifier."),
    ] = None,
    per_stage: Annotated[
        bool, Option("--per-stage", help="Tune the classifier for each stage in turn.")
    ] = False,
    trials: Annotated[int, Option(min=1, help="Runs to try, for each stage if --per-stage.")] = 20,
    metric: Metric = None,
    data: f.Data = None,
    train: f.Train = None,
    validation: f.Validation = None,
    scorer: f.Scorer = None,
    curriculum: f.Curriculum = None,
    k: f.K = None,
    classifier: f.Classifier = None,
    encoder: f.Encoder = None,
    protocol: f.Protocol = None,
    preset: f.Preset = None,
    seed: f.Seed = None,
    config: f.Config = None,
    set_: f.Set = None,
    out_: Folder = None,
    jobs: Annotated[int, Option(min=1, help="Trials at a time, here or on --scheduler.")] = 1,
    scheduler: f.Scheduler = None,
) -> None:
    """Search for better options on validation data, and write them as a config file."""
    from absakit_experiments import tuning

    given: dict[str, Any] = {"data": data, "train": train, "validation": validation}
    given |= {"scorer": scorer, "curriculum": curriculum, "k": k}
    given |= {"classifier": classifier, "encoder": encoder, "protocol": protocol, "seed": seed}
    result = tuning.tune(
        [*layers(preset, config), given, f.section(reading), f.settings(set_)],
        param or ["classifier"],
        out_,
        trials=trials,
        per_stage=per_stage,
        metric=metric or "accuracy",
        jobs=jobs,
        scheduler=scheduler,
    )
    shares = metric in (None, "accuracy")
    rows = [
        [
            search.name,
            *(percent(x, interval(x, search.n * shares)) for x in (search.before, search.after)),
            search.chosen or "no change",
        ]
        for search in result.searches
    ]
    title = "Validation accuracy [95%]" if shares else f"Validation {metric}"
    print_table(title, ["", "before", "after", "settings"], rows)
    err.print(f"Use them with: absa run --config {result.config}")


@f.reads_files
def audit(
    reading: InputOptions,
    file: Annotated[Path, Argument(help="A labelled file.")],
    n: Annotated[int, Option("-n", min=1, help="How many opinions to list.")] = 50,
    output: f.Output = None,
    folds: Annotated[int, Option(min=2, help="Models to train; each judges one share.")] = 4,
    start_from: f.From = None,
    classifier: f.Classifier = None,
    encoder: f.Encoder = None,
    preset: f.Preset = None,
    seed: f.Seed = None,
    set_: f.Set = None,
) -> None:
    """List the labels that are most likely wrong, as a table to correct."""
    from absakit.data import check_output, write
    from absakit_experiments import auditing

    check_output(output, file)
    given: dict[str, Any] = {"start_from": start_from, "classifier": classifier}
    given |= {"encoder": encoder, "seed": seed} | f.settings(set_)
    write(auditing.audit(file, n, given, preset=preset, folds=folds, options=reading), output)


def report(
    source: Annotated[Path, Argument(help="A run's folder, or a file from `absa predict`.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Default: report.html in the run, or by the file."),
    ] = None,
    by: f.By = None,
    date: f.Date = None,
    date_order: f.DateOrder = None,
    rating: f.Rating = None,
    topics: f.Topics = None,
) -> None:
    """Write one self-contained HTML page about a run, or about predictions."""
    from absakit_experiments import reports

    given = {"by": by, "date": date, "date_order": date_order, "rating": rating, "topics": topics}
    print(reports.report(source, output, **{k: v for k, v in given.items() if v is not None}))
