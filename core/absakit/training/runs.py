"""One whole run, from settings to a folder that holds the model and its results."""

import json
import platform
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.metadata import distributions
from pathlib import Path
from time import perf_counter
from typing import Any
from uuid import uuid4

import tomli_w

from absakit import metrics, registry, storage
from absakit.arrays import labels_of
from absakit.data import StrPath, output_folder
from absakit.data.destinations import RUN_FILES
from absakit.data.sources import as_path
from absakit.errors import InputError
from absakit.inference import Model, saving
from absakit.inference.evaluation import evaluate
from absakit.inference.model import predictions
from absakit.progress import notice, task, timed
from absakit.training.config import Config, resolve
from absakit.training.corpus import Corpus, load_corpus
from absakit.training.fitting import fit
from absakit.training.settings import Filled, flattened, layers, merge, read_toml

RUNS = Path("runs")
_RELEASED_CHECKPOINT = f"checkpoint/{'[0-9a-f]' * 16}/*/history.json"


@dataclass(frozen=True)
class Run:
    folder: Path
    metrics: dict[str, Any]

    def load(self) -> Model:
        return saving.load(self.folder)


def run(
    settings: Mapping[str, Any] | None = None,
    /,
    *,
    preset: str | None = None,
    config: StrPath | None = None,
    out: StrPath | None = None,
    resume: bool = False,
    **flags: Any,
) -> Run:
    """Trains, evaluates and saves. `flags` are the command's; `settings` are its `--set`."""
    start, seconds = perf_counter(), dict[str, float]()
    given = [flags, settings or {}]
    tables = [*layers(preset, config, merge(*given).get("start_from")), *given]
    folder = as_path(out) if out else _latest_unfinished() if resume else _new_folder()
    finished = (folder / "model/model.json").is_file() and (folder / "metrics.json").is_file()
    begun = (finished or _unfinished(folder)) and (folder / "config.toml").is_file()
    if begun and not resume:
        remedy = "" if finished else ", or pass --resume"
        raise InputError(f"{folder} is not empty: it holds a run. Choose another --out{remedy}.")
    if begun:
        stored = Filled(read_toml(folder / "config.toml"))
        if (resolved := resolve(stored, *tables)) != resolve(stored):
            raise InputError(f"{folder} began with other settings. Resume with only --out.")
    elif resume and not any(map(flattened, tables)):
        raise InputError(f"There is no run to resume in {folder}. Check --out.")
    else:
        resolved = resolve(*tables)
    with timed(seconds, "reading"):
        corpus = load_corpus(resolved)
    if begun and finished:
        return Run(folder, _results_if_current(folder, corpus))
    with _claimed(folder, storage.digest(corpus.digest(), resolved.sources())):
        storage.write_text(folder / "config.toml", tomli_w.dumps(resolved.table()))
        results = _train_and_test(resolved, corpus, folder, seconds)
        for entry in registry.of_kind("artifact"):
            with entry.isolated():
                entry.load()(folder, results)
        results["seconds"] = seconds | {"total": perf_counter() - start}
        storage.write_json(folder / "versions.json", _versions())
        storage.write_json(folder / "metrics.json", results)  # last: it marks a finished run
    return Run(folder, results)


def _train_and_test(
    config: Config, corpus: Corpus, folder: Path, seconds: dict[str, float]
) -> dict[str, Any]:
    train, test = corpus.examples, corpus.test.examples
    fitted = fit(config, train, test.opinions, seconds, checkpoint=folder / "checkpoint")
    with timed(seconds, "saving"), task("Saving"):
        storage.remove(folder / "model")
        parts = {name: getattr(config, name) for name in ("ontology", "router", "extractor")}
        saving.save(fitted.model, {"network": config.classifier} | parts, folder)
    report = fitted.report
    del fitted
    with timed(seconds, "evaluation"), task("Testing"):
        model = saving.load(folder)  # so the figures are those of the model that users get
        answers = model.hybrid.answer(test.opinions)
        results = evaluate(model, test, answers)
        network = results["network"]
        last = {f"last_{key}": network[key] for key in ("accuracy", "accuracy_interval")}
        results |= report | {
            "network": last | network | report["network"],
            "data": corpus.summary(),
        }
        explicit = labels_of([opinion for opinion in test.opinions if opinion.span])
        commonest = max(set(labels := labels_of(train.opinions).tolist()), key=labels.count)
        results["majority"] = metrics.scores(explicit * 0 + commonest, explicit)
        rows = zip(predictions(test.opinions, answers), test.opinions, strict=True)
        lines = [json.dumps(asdict(p) | {"gold": o.polarity}) + "\n" for p, o in rows]
        storage.write_text(folder / "predictions.jsonl", "".join(lines))
    return results


def _results_if_current(folder: Path, corpus: Corpus) -> dict[str, Any]:
    results: dict[str, Any] = storage.read_json(folder / "metrics.json", "data", "test")
    then, now = results["data"], corpus.summary()

    def labels(data: dict[str, Any]) -> Counter[str]:  # all that format 1 recorded
        return Counter(data["train"]["labels"]) + Counter(data["test"]["labels"])

    if then.get("digest", now["digest"]) != now["digest"] or labels(then) != labels(now):
        raise InputError(f"The data has changed since {folder} was trained. Start a new run.")
    return results


def _new_folder() -> Path:
    return RUNS / f"{datetime.now():%Y%m%d-%H%M%S}-{uuid4().hex[:4]}"


def _unfinished(folder: Path) -> bool:
    return (folder / ".absakit-run").is_file() or any(folder.glob(_RELEASED_CHECKPOINT))


def _latest_unfinished() -> Path:
    for folder in filter(_unfinished, sorted(RUNS.glob("*"), reverse=True)):
        return folder
    raise InputError(f"There is no unfinished run in {RUNS}/. Name its folder with --out.")


@contextmanager
def _claimed(folder: Path, key: str) -> Iterator[None]:
    """Holds the folder for a run on these inputs. A failure with nothing to resume frees it."""
    with output_folder(folder, "run", unmarked=_RELEASED_CHECKPOINT) as mark:
        if (began_with := mark.read_text()) not in ("", key):
            raise InputError(
                f"The data has changed since {folder} began, or the encoder, the ontology or "
                "ABSA_PRECISION has. Start a new run."
            )
        if any(folder.glob(_RELEASED_CHECKPOINT)):
            notice("An earlier absakit began this run, so its training starts again.")
        fresh = not began_with and not (folder / "config.toml").exists()
        mark.write_text(key)
        try:
            yield
        except Exception:
            if fresh and not any(folder.glob("checkpoint/*/*")):
                for name in (*RUN_FILES, "checkpoint"):
                    storage.remove(folder / name)
            raise
        storage.remove(folder / "checkpoint")
        mark.unlink()


def _versions() -> dict[str, Any]:
    packages = dict(sorted((dist.name, dist.version) for dist in distributions()))
    return {"python": sys.version, "platform": platform.platform(), "packages": packages}
