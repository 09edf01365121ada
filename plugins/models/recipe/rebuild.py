"""Trains a ready model from its config, and packs it. Run it again, and it goes on."""

import argparse
import json
import logging
import shutil
import tomllib
from pathlib import Path
from typing import Any

import sources
import tomli_w
from marked import Review
from sources import HERE

import absakit
from absakit import storage
from absakit.data import rng_for


def prepared(name: str, part: dict[str, Any]) -> list[Review]:
    """A public set or the written reviews, changed as the config says. README.md has the keys."""
    rng = rng_for(0, name)
    reviews = sources.public(part["set"]) if "set" in part else sources.written(part["written"])
    share, praise = part.get("share", 1), part.get("praise", 1)
    reviews = [x for x in reviews if rng.random() < share * (praise if x.all_praise else 1)]
    reviews = [sources.as_typed(x) if rng.random() < part.get("retyped", 0) else x for x in reviews]
    reviews += [sources.carelessly_typed(x, rng) for x in reviews * part.get("careless", 0)]
    return sources.labelled_by(part["teacher"], reviews) if "teacher" in part else reviews


def files(parts: dict[str, Any], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in parts.items():
        if not (path := folder / f"{name}.jsonl").exists():
            with storage.atomic(path) as draft:
                sources.write(prepared(name, part), draft)
    return [folder / f"{name}.jsonl" for name in parts]


def pack(run: Path, recipe: dict[str, Any], folder: Path) -> None:
    """Keeps the trained weights, and writes the settings that `--from` starts with."""
    storage.remove(folder / "model")
    shutil.copytree(
        run / "model",
        folder / "model",
        ignore=shutil.ignore_patterns("*.xml", "*.bin", "checksums.json"),
    )
    manifest = storage.read_json(folder / "model/model.json")
    manifest["parts"]["network"]["options"]["alone"] = recipe["packed"]["alone"]
    manifest["tuning"]["neutral_odds"] = recipe["packed"]["neutral_odds"]
    storage.write_json(folder / "model/model.json", manifest)
    storage.seal(folder / "model")
    config = tomllib.loads((run / "config.toml").read_text("utf-8"))
    kept = {key: config[key] for key in ("protocol", "extract", "ontology", "router")}
    kept |= {key: config[key] | recipe["further"][key] for key in ("classifier", "training")}
    storage.write_text(folder / "config.toml", tomli_w.dumps(kept))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=sorted(path.stem for path in HERE.glob("configs/*")))
    parser.add_argument("--out", type=Path, default=Path("runs/models"))
    arguments = parser.parse_args()
    logging.basicConfig()
    recipe = tomllib.loads((HERE / f"configs/{arguments.name}.toml").read_text("utf-8"))
    work = arguments.out / arguments.name
    train, validation = (files(recipe[part], work / part) for part in ("train", "validation"))
    data: dict[str, Any] = {"train": train, "validation": validation, "test": validation}
    run = absakit.run(recipe["run"] | data, out=work / "run", resume=True)
    if second := recipe.get("second"):
        data |= {"train": files(second["train"], work / "second"), "start_from": run.folder}
        run = absakit.run(second["run"] | data, out=work / "second-run", resume=True)
    pack(run.folder, recipe, HERE.parent / "absakit_models" / arguments.name)
    print(json.dumps({"accuracy": run.metrics["test"]["accuracy"]} | run.metrics["extraction"]))


if __name__ == "__main__":
    main()
