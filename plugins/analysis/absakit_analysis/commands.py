"""`absa analyse`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import absakit
from absakit.options import InputOptions
from absakit_cli import flags as f
from absakit_cli.terminal import err, out, percent, print_json, print_table


@f.reads_files
def analyse(
    reading: InputOptions,
    file: f.File,
    model: Annotated[
        str | None, Option(help="A ready model or a run. Default: general, or multilingual.")
    ] = None,
    by: f.By = None,
    date: f.Date = None,
    date_order: f.DateOrder = None,
    rating: f.Rating = None,
    topics: f.Topics = None,
    out_: Annotated[
        Path | None, Option("--out", help="The folder to write. Default: NAME-report, here.")
    ] = None,
    resume: f.Resume = False,
    scheduler: f.Scheduler = None,
    json: f.Json = False,
) -> None:
    """Turn an export of reviews into a report: what people praise and complain about."""
    columns = {"by": by, "date": date, "date_order": date_order, "rating": rating}
    done = absakit.analyse(
        file,
        model,
        topics=topics,
        out=out_,
        options=reading,
        resume=resume,
        scheduler=scheduler,
        **columns,
    )
    summary = done.summary
    if json:
        print_json(summary)
    else:
        rows = [
            [
                topic["name"],
                topic["reviews"],
                *(f"{topic[x]:,} ({percent(topic[x] / summary['reviews'])})" for x in SHOWN),
            ]
            for topic in summary["topics"]
        ]
        print_table(f"{summary['reviews']:,} reviews", ["topic", "reviews", *SHOWN.values()], rows)
        out.print(*summary["findings"], sep="\n")
    err.print(f"Open {done.folder / 'report.html'}")


SHOWN = {"negative": "complain", "positive": "praise"}
