"""One whole run, from settings to a folder that holds the model and its results."""

import json
import platform
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from importlib.metadata import distributions
from pathlib import Path
from time import perf_counter
from typing import Any
from uuid import uuid4

import tomli_w
from filelock import FileLock, Timeout

from absakit import extraction, metrics, registry, saving, storage
from absakit.arrays import labels_of
from absakit.config import Config, flattened, layers, read_toml, resolve
from absakit.corpus import Corpus, load_corpus
from absakit.errors import InputError
from absakit.files import StrPath
from absakit.fitting import fit
from absakit.model import Model, evaluation, predictions
from absakit.progress import task, timed

RUNS = Path("runs")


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
    start = perf_counter()
    tables = [*layers(preset, Path(config) if config else None), flags, settings or {}]
    folder = Path(out) if out else _latest_unfinished() if resume else _new_folder()
    if resume and (folder / "config.toml").is_file():
        stored = read_toml(folder / "config.toml")
        resolved = resolve(stored, *tables)
        if resolved != resolve(stored):
            raise InputError(f"{folder} began with other settings. Resume with only --out.")
        if (folder / "metrics.json").is_file():
            return Run(folder, storage.read_json(folder / "metrics.json"))
    elif resume and not any(flattened(table) for table in tables):
        raise InputError(f"There is no run to resume in {folder}. Check --out.")
    else:
        resolved, resume = resolve(*tables), False
    seconds: dict[str, float] = {}
    with timed(seconds, "reading"):
        corpus = load_corpus(resolved)
    with _claimed(folder, resume):
        storage.write_text(folder / "config.toml", tomli_w.dumps(resolved.table()))
        results = _train_and_test(resolved, corpus, folder, seconds)
        for entry in registry.of_kind("artifact"):
            entry.load()(folder, results)
        results["seconds"] = seconds | {"total": perf_counter() - start}
        storage.write_json(folder / "versions.json", _versions())
        storage.write_json(folder / "metrics.json", results)  # last: it marks a finished run
        storage.remove(folder / "checkpoint")
    return Run(folder, results)


def _train_and_test(
    config: Config, corpus: Corpus, folder: Path, seconds: dict[str, float]
) -> dict[str, Any]:
    train, test = corpus.train.opinions, corpus.test.opinions
    checkpoint = folder / "checkpoint" / storage.digest(train, test)[:16]
    if any(path != checkpoint for path in checkpoint.parent.glob("*")):
        raise InputError(f"The data has changed since {folder} began. Start a new run.")
    extractor = config.extractor.build() if config.extractor else None
    fitted = fit(config, train, test, seconds, checkpoint=checkpoint)
    if extractor:
        with timed(seconds, "extraction"):
            extraction.fit(extractor, config, corpus.train.passages)
    with timed(seconds, "saving"), task("Saving"):
        storage.remove(folder / "model")
        saving.save(replace(fitted.model, extractor=extractor), config, folder)
    report = fitted.report
    del fitted, extractor
    with timed(seconds, "evaluation"), task("Testing"):
        model = saving.load(folder)  # so the figures are those of the model that users get
        answers = model.answer(test)
        results = evaluation(test, answers)
        network = {"last_accuracy": results["network"]["accuracy"]} | results["network"]
        results |= report | {"network": network | report["network"], "data": corpus.summary()}
        explicit = labels_of([opinion for opinion in test if opinion.span])
        commonest = max(set(labels := labels_of(train).tolist()), key=labels.count)
        results["majority"] = metrics.scores(explicit * 0 + commonest, explicit)
        if model.extractor:
            results["extraction"] = extraction.evaluate(model, corpus.test.passages, test)
        rows = zip(predictions(test, answers), test, strict=True)
        lines = [json.dumps(asdict(p) | {"gold": o.polarity}) + "\n" for p, o in rows]
        storage.write_text(folder / "predictions.jsonl", "".join(lines))
    return results


def _new_folder() -> Path:
    return RUNS / f"{datetime.now():%Y%m%d-%H%M%S}-{uuid4().hex[:4]}"


def _latest_unfinished() -> Path:
    for config in sorted(RUNS.glob("*/config.toml"), reverse=True):
        if not (config.parent / "metrics.json").exists():
            return config.parent
    raise InputError(f"There is no unfinished run in {RUNS}/. Name its folder with --out.")


@contextmanager
def _claimed(folder: Path, resume: bool) -> Iterator[None]:
    """Holds the folder for this run alone. A failure that leaves nothing to resume frees it."""
    taken = InputError(f"{folder} is not empty. Choose another --out, or pass --resume.")
    if folder.is_file():
        raise taken
    made, lock = not folder.exists(), folder / ".lock"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {folder}. Choose another --out.") from None
    try:
        with held:
            if not resume and set(folder.iterdir()) - {lock}:
                raise taken
            for draft in list(folder.rglob(".*.draft")):  # left by a kill
                storage.remove(draft)
            try:
                yield
            except Exception:
                if not resume and not any(folder.glob("checkpoint/*/*")):
                    for path in set(folder.iterdir()) - {lock}:
                        storage.remove(path)
                raise
    finally:
        lock.unlink(missing_ok=True)
        if made and not any(folder.iterdir()):
            folder.rmdir()


def _versions() -> dict[str, Any]:
    packages = dict(sorted((dist.name, dist.version) for dist in distributions()))
    return {"python": sys.version, "platform": platform.platform(), "packages": packages}
