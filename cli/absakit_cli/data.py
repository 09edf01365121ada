"""`absa data`."""

import absakit
from absakit_cli import flags as f
from absakit_cli.results import print_data
from absakit_cli.terminal import err, print_json, print_table

SHOWN = 5


def data(
    file: f.File,
    output: f.Output = None,
    json: f.Json = False,
    column: f.Columns = None,
    labels: f.Labels = None,
    sheet: f.Sheet = None,
    encoding: f.Encoding = None,
    implicit: f.Implicit = False,
    keep_going: f.KeepGoing = False,
) -> None:
    """Show what a file is understood to hold, and convert it with -o."""
    from absakit.files import spare

    spare(file, output)
    read = absakit.read(
        file, f.input_options(column, labels, sheet, encoding, implicit, keep_going)
    )
    if output:
        read.write(output)
        err.print(f"Wrote {output}")
    if json:
        print_json(read.summary())
        return
    print_data(f"{len(read.passages):,} texts, read as {read.format}", {"": read.summary()})
    first = [
        [o.text[:200], *(cell or "" for cell in (o.aspect, o.category, o.polarity))]
        for o in read.opinions[:SHOWN]
    ] or [[passage.text[:200], "", "", ""] for passage in read.passages[:SHOWN]]
    print_table("The first rows", ["text", "aspect", "category", "polarity"], first)
