"""`absa data`."""

import absakit
from absakit.options import InputOptions
from absakit_cli import flags as f
from absakit_cli.results import print_data
from absakit_cli.terminal import err, print_json, print_table

SHOWN = 5


@f.reads_files
def data(
    reading: InputOptions,
    file: f.File,
    output: f.Output = None,
    json: f.Json = False,
) -> None:
    """Show what a file is understood to hold, and convert it with -o."""
    from absakit.data import check_output

    check_output(output, file)
    read = absakit.read(file, reading)
    summary = read.summary()
    if output:
        read.write(output)
        err.print(f"Wrote {output}")
    if json:
        print_json(summary)
        return
    texts = f"{summary['texts']:,} texts ({summary['texts_without_aspects']:,} with no aspect)"
    print_data(f"{texts}, read as {read.format}", {"": summary})
    first = [
        [o.text[:200], *(cell or "" for cell in (o.aspect, o.category, o.polarity))]
        for o in read.opinions[:SHOWN]
    ] or [[passage.text[:200], "", "", ""] for passage in read.passages[:SHOWN]]
    print_table("The first rows", ["text", "aspect", "category", "polarity"], first)
