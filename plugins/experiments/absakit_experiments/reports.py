"""Self-contained HTML pages. Jinja escapes every value, so users' text stays text."""

import io
from base64 import b64encode
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

import absakit
from absakit import LABELS, Highlight, InputError, Opinion, load, read, storage
from absakit.data import output_file
from absakit.options import InputOptions
from absakit_cli.terminal import percent, printable
from absakit_experiments import tables

WORST = 12
OURS = b"content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:"
"""Near the top of each page that we write."""


def report(source: Path, output: Path | None = None, **settings: Any) -> Path:
    """Writes the page for a run's folder, or with `absakit.summarise`'s `settings` for a file."""
    if source.is_dir() and settings:
        raise InputError(f"--{next(iter(settings))} has no effect on a run's report. Leave it out.")
    if not (source.is_dir() or hasattr(absakit, "summarise")):
        raise InputError("A report on predictions needs the plugin absakit-analysis. Install it.")
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page. End the name {output} in .html.")
    page = output or (source / "report.html" if source.is_dir() else source.with_suffix(".html"))
    file = output_file(page, source)
    if not output and file.exists() and OURS not in file.read_bytes()[:1000]:
        raise InputError(f"{page} exists, and is no report of ours. Name the page with -o.")
    if source.is_dir():
        _run(source, file)
    else:
        absakit.summarise(source, file, **settings)
    return page


def _run(folder: Path, output: Path) -> Path:
    from absakit_experiments import plots

    model = load(folder)
    metrics = storage.read_json(folder / "metrics.json", "data", "test", "curve")
    data = read(folder / "predictions.jsonl", InputOptions(implicit=True))
    wrong = [
        (cells["probabilities"][cells["gold"]], opinion, cells["gold"])
        for opinion, cells in zip(data.opinions, data.columns, strict=True)
        if opinion.polarity != cells["gold"]
    ]
    worst = sorted(wrong, key=lambda error: error[0])[:WORST]
    return _write(
        "run.html",
        output,
        title=f"Run {folder.resolve().name}",
        m=metrics,
        config=(folder / "config.toml").read_text("utf-8"),
        curve=_embedded(plots.curve(metrics)),
        buckets=_embedded(plots.buckets(metrics["stages"])),
        errors=[(model.explain(opinion), gold) for _, opinion, gold in worst],
    )


def comparison(rows: Sequence[tables.Row], failures: Sequence[str], output: Path) -> Path:
    from absakit_experiments import plots

    settings = []
    for name, own in tables.by_setting(rows).items():
        tested = [row for row in own if row["difference"] is not None]
        plot = _embedded(plots.differences(tested)) if tested else None
        settings.append((name, tables.conclusion(own), *tables.brief(own), plot))
    return _write(
        "comparison.html", output, title="Comparison", settings=settings, failures=failures
    )


def _embedded(figure: Any) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return "data:image/png;base64," + b64encode(picture.getvalue()).decode()


def _pieces(opinion: Opinion, evidence: Sequence[Highlight] = ()) -> list[tuple[str, float, bool]]:
    """The text in pieces, each with its weight against its part's top, and if it is the aspect."""
    left, right = opinion.span or (0, 0)
    edges = sorted(
        {0, left, right, len(opinion.text), *(x for h in evidence for x in (h.start, h.end))}
    )
    top = {h.note: h.weight or 1 for h in sorted(evidence, key=lambda h: h.weight)}
    return [
        (
            opinion.text[a:b],
            max((h.weight / top[h.note] for h in evidence if h.start <= a < h.end), default=0),
            left <= a < right,
        )
        for a, b in pairwise(edges)
    ]


def _write(template: str, output: Path, **values: Any) -> Path:
    pages = Environment(
        loader=PackageLoader("absakit_experiments"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"percent": percent, "count": "{:,}".format}
    pages.globals |= {"pieces": _pieces, "labels": LABELS}
    storage.write_text(output, printable(pages.get_template(template).render(values)))
    return output
