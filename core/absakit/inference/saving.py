"""The saved model: the folder `model` inside a run. It holds data only, never code."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file
from safetensors.numpy import save as serialised

from absakit import registry, storage
from absakit.data.sources import StrPath, as_path
from absakit.errors import InputError
from absakit.inference.experience import Experience
from absakit.inference.hybrid import Hybrid, Tuning
from absakit.inference.model import Model
from absakit.protocols import WEIGHTS

FORMAT = 2
"""Format 1 lacks the networks' weights by name, and the record of the training texts."""


def save(model: Model, choices: Mapping[str, registry.Choice | None], run: Path) -> None:
    built: dict[str, Any] = vars(model.hybrid) | {"extractor": model.extractor}
    with storage.atomic(run / "model") as draft:
        draft.mkdir()
        parts = {name: _describe(choice) for name, choice in choices.items() if choice}
        for name in parts.keys() - {"router"}:
            (draft / name).mkdir()
            built[name].save(draft / name)
        if (digests := model.experience.digests) is not None:
            (draft / "texts.safetensors").write_bytes(serialised({"digests": digests}))
        manifest = {"format": FORMAT, "parts": parts, "implicit": model.implicit}
        manifest["network_extracts"] = model.extractor is model.hybrid.network
        manifest["english_only"] = model.experience.english_only
        storage.write_json(draft / "model.json", manifest | {"tuning": asdict(model.hybrid.tuning)})
        storage.seal(draft)


def _describe(choice: registry.Choice) -> dict[str, Any]:
    described = {key: getattr(choice.entry, key) for key in ("kind", "name", "distribution")}
    return described | {"options": choice.options.table()}


def folder_of(model: StrPath) -> Path:
    """A run's folder, or else that of the ready model with this name."""
    path = as_path(model)
    ready = {name for entry in registry.of_kind("model") for name in (entry.name, entry.qualified)}
    if (path / "model/model.json").exists() or str(path) not in ready:
        return path
    return Path(registry.find("model", str(path)).load()())


def manifest_of(run: StrPath, *, training: bool = False) -> dict[str, Any]:
    """What the run's model is made of, once the files needed are known to be sound."""
    folder = folder_of(run) / "model"
    if not folder.is_dir():
        if (folder.parent / ".absakit-run").exists() or (folder.parent / "checkpoint").exists():
            raise InputError(f"{run} is unfinished. Go on with `absa run --resume --out {run}`.")
        ready = "".join(f", or {entry.name}" for entry in registry.of_kind("model"))
        raise InputError(f"{run} is not a run. Give a folder that `absa run` wrote{ready}.")
    manifest = storage.read_json(folder / "model.json")
    number = manifest.get("format") if isinstance(manifest, dict) else None
    if isinstance(number, int) and number > FORMAT:
        raise InputError(f"{run} has format {number}, from a newer absakit. Upgrade.")
    if not storage.intact(folder, unread=None if training else WEIGHTS):
        raise InputError(f"{run} is damaged: its files don't match their checksums. Copy it again.")
    if training and number == 1:
        raise InputError(
            f"{run} has format 1, which predicts but holds no weights to train further. "
            f"Train it again with `absa run --config {folder.parent / 'config.toml'}`."
        )
    return dict(manifest)


def experience_of(run: StrPath) -> Experience:
    folder = folder_of(run) / "model"
    manifest, texts = storage.read_json(folder / "model.json"), folder / "texts.safetensors"
    digests = load_file(texts)["digests"] if texts.is_file() else None
    return Experience(digests, manifest.get("english_only", False))


def digest_of(run: StrPath) -> str:
    """Empty for what is no model."""
    checksums = folder_of(run) / "model/checksums.json"
    if not checksums.is_file():
        return ""
    return storage.digest(checksums.read_text(), os.environ.get("ABSA_PRECISION") or None)


def load(run: StrPath) -> Model:
    """Opens the model in a run's folder, or a ready model by its name."""
    manifest = manifest_of(run)

    def part(name: str) -> Any:
        if not (described := manifest["parts"].get(name)):
            return None
        entry = registry.find(described["kind"], described["name"], described["distribution"])
        built = entry.load()(entry.options.parse(described["options"], name))
        if name != "router":
            built.load(folder_of(run) / "model" / name)
        return built

    hybrid = Hybrid(part("network"), part("ontology"), part("router"), Tuning(**manifest["tuning"]))
    extractor: Any = hybrid.network if manifest.get("network_extracts") else part("extractor")
    name = str(path.resolve() if folder_of(run) == (path := as_path(run)) else run)
    return Model(hybrid, extractor, manifest["implicit"], experience_of(run), name, digest_of(run))
