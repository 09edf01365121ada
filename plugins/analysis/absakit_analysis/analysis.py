"""The whole way, from a file or a table to the report."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

from absakit import InputError, storage
from absakit.data import StrPath, output_file, output_folder, write
from absakit.inference import journal_for
from absakit.options import InputOptions
from absakit.progress import notice, task, timed
from absakit_analysis import facets, folder, page, predicting, topics, workbook
from absakit_analysis.discovery import discover
from absakit_analysis.facets import Columns, Facets
from absakit_analysis.figures import Figures
from absakit_analysis.meanings import Meanings
from absakit_analysis.report import Report
from absakit_analysis.reviews import Export, read_export, read_predictions
from absakit_analysis.topics import Topics
from absakit_analysis.topics import read as read_topics

SAMPLE = Path(__file__).with_name("sample.csv")


@dataclass(frozen=True)
class Analysis:
    folder: Path
    summary: dict[str, Any]
    """What `--json` prints."""


def analyse(
    source: Any,
    model: StrPath | None = None,
    *,
    topics: StrPath | None = None,
    out: StrPath | None = None,
    options: InputOptions | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    **columns: str | None,
) -> Analysis:
    """`absa analyse`, on a path, a data frame, a list of rows or a dict of columns.

    `columns` are `by`, `date`, `date_order` and `rating`.
    """
    chosen, given = Columns.parse(columns, ""), Path(topics) if topics else None
    named, seconds = read_topics(given) if given else None, dict[str, float]()
    with timed(seconds, "reading"), _as_file(source) as path:
        export = read_export(path, InputOptions.given(options))
        export.require_reviews()
        found, english = facets.find(export, chosen), predicting.mostly_english(export.reviews)
        home = Path(out or f"{export.name.partition('.')[0].replace(' ', '-')}-report")
        for name in folder.FILES:
            output_file(home / name, path)
    with (
        output_folder(home, "analysis"),
        journal_for(home / folder.OPINIONS, resume=resume) as journal,
    ):
        own_topics = home / folder.TOPICS
        passed_back = bool(given and own_topics.exists() and given.samefile(own_topics))
        folder.refuse_edited(home, own_topics if passed_back else None)
        with timed(seconds, "prediction"):
            predict = partial(predicting.predict, export, journal=journal, scheduler=scheduler)
            model, key = _find_opinions(export, model, english, home, given, predict)
        with timed(seconds, "report"), task("Writing the report"):
            report = _report(export, str(model), named, found, english)
            write(export.output_rows(), home / folder.OPINIONS, export.header)
            folder.record(home, folder.OPINIONS, key=key, model=str(model))
            writers = {folder.PAGE: page.write, folder.WORKBOOK: workbook.write}
            for name, writer in (
                writers | ({} if passed_back else {folder.TOPICS: _topics})
            ).items():
                writer(report, home / name)
                folder.record(home, name)
    notice(report.notes[0])
    return Analysis(home, report.summary() | {"seconds": seconds})


def summarise(
    predictions: StrPath, output: StrPath, *, topics: StrPath | None = None, **columns: str | None
) -> dict[str, Any]:
    """Writes the page alone, from a file that has its opinions already."""
    chosen, named = Columns.parse(columns, ""), read_topics(Path(topics)) if topics else None
    file, export = output_file(output, predictions, topics), read_predictions(predictions)
    english = predicting.mostly_english(export.reviews)
    report = _report(export, None, named, facets.find(export, chosen), english)
    page.write(report, file)
    return report.summary()


def _find_opinions(
    export: Export,
    model: StrPath | None,
    english: bool,
    home: Path,
    given: Path | None,
    predict: Callable[[StrPath], None],
) -> tuple[StrPath, str]:
    """An earlier report on these texts lends its opinions: this one, or the topics file's."""
    for earlier in [home, *([given.parent] if given else [])]:
        name = model or (given and folder.model_of(earlier)) or _default(english)
        if folder.reusable(earlier, key := predicting.key_of(export, name)):
            notice(f"Model: {name}. Its opinions are taken from {earlier}.")
            predicting.recall(export, earlier / folder.OPINIONS)
            return name, key
    why = "" if model or english else ", since many reviews are not in English"
    model = model or _default(english)
    notice(f"Model: {model}{why}.")
    key = predicting.key_of(export, model)
    predict(model)
    return model, key


def _default(english: bool) -> str:
    return "general" if english else "multilingual"


def _report(
    export: Export, model: str | None, named: Topics | None, found: Facets, english: bool
) -> Report:
    reviews, meanings = export.reviews, Meanings(english=english)
    opinions = [opinion for review in reviews for opinion in review.opinions]
    chosen, subjects = named or discover(opinions, meanings), list(map(topics.subject, opinions))
    names = map(topics.assign(subjects, chosen, meanings).__getitem__, subjects)
    for review in reviews:
        review.topics = [next(names) for _ in review.opinions]
    return Report(export, model, chosen, Figures(reviews, list(chosen), found))


def _topics(report: Report, path: Path) -> None:
    storage.write_text(path, topics.written(report.topics))


@contextmanager
def _as_file(source: Any) -> Iterator[StrPath]:
    """A table goes through a file, so that it is read by the same rules."""
    if isinstance(source, str | PathLike):
        if sample := source == "sample" and not Path(source).exists():
            notice("Using the bundled export, which is model-written.")
        yield SAMPLE if sample else source
        return
    if isinstance(source, Mapping) or hasattr(source, "columns"):  # pandas, Polars or Arrow
        names = getattr(source, "column_names", None) or list(getattr(source, "columns", source))
        cells = [getattr(source[name], "to_pylist", source[name].__iter__)() for name in names]
        source = [dict(zip(map(str, names), row, strict=False)) for row in zip_longest(*cells)]
    if not isinstance(source, list | tuple):
        raise InputError("Give a path, a data frame, a list of rows or a dict of columns.")
    rows = [row if isinstance(row, Mapping) else {"text": row} for row in source]
    with storage.scratch() as scratch:
        write(rows, scratch / "table.jsonl")
        yield scratch / "table.jsonl"
