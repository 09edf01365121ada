"""The saved model: the folder `model` inside a run. It holds data only, never code."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from absakit import registry, storage
from absakit.config import Choice, Config
from absakit.errors import InputError
from absakit.files import StrPath
from absakit.model import Model, Tuning

FORMAT = 1


def save(model: Model, config: Config, run: Path) -> None:
    choices = {
        "network": config.classifier,
        "ontology": config.ontology,
        "router": config.router,
        "extractor": config.extractor,
    }
    with storage.atomic(run / "model") as draft:
        draft.mkdir()
        parts = {name: _describe(choice) for name, choice in choices.items() if choice}
        for name in parts.keys() - {"router"}:
            (draft / name).mkdir()
            getattr(model, name).save(draft / name)
        manifest = {"format": FORMAT, "parts": parts, "implicit": model.implicit}
        storage.write_json(draft / "model.json", manifest | {"tuning": asdict(model.tuning)})
        storage.seal(draft)


def _describe(choice: Choice) -> dict[str, Any]:
    described = {key: getattr(choice.entry, key) for key in ("kind", "name", "distribution")}
    return described | {"options": choice.options.table()}


def load(run: StrPath) -> Model:
    """Opens the model in a run's folder."""
    folder = Path(run) / "model"
    if not folder.is_dir():
        if (Path(run) / "config.toml").is_file():
            raise InputError(f"{run} is unfinished. Go on with `absa run --resume --out {run}`.")
        raise InputError(f"{run} is not a run. Give a folder that `absa run` wrote.")
    try:
        manifest = storage.read_json(folder / "model.json")
        newer = manifest["format"] > FORMAT
    except (OSError, ValueError, LookupError, TypeError):
        manifest, newer = None, False
    if newer:
        raise InputError(f"{run} has format {manifest['format']}, from a newer absakit. Upgrade.")
    if manifest is None or not storage.intact(folder):
        raise InputError(f"{run} is damaged: its files don't match their checksums. Copy it again.")

    def part(name: str) -> Any:
        if not (described := manifest["parts"].get(name)):
            return None
        entry = registry.find(described["kind"], described["name"], described["distribution"])
        built = entry.load()(entry.options.parse(described["options"], name))
        if name != "router":
            built.load(folder / name)
        return built

    return Model(
        network=part("network"),
        ontology=part("ontology"),
        router=part("router"),
        tuning=Tuning(**manifest["tuning"]),
        implicit=manifest["implicit"],
        extractor=part("extractor"),
    )
