"""Finds a pretrained checkpoint, in a folder or on the Hugging Face hub, and names it exactly."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from absakit import storage
from absakit.errors import InputError

FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta")
_FILES = ["config.json", "model.safetensors", "tokenizer*", "special_tokens_map.json"]
_FILES += ["added_tokens.json", "vocab.*", "merges.txt", "sentencepiece.bpe.model"]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str | None
    sha256: str
    """Of the weights, the configuration and the tokenizer's files."""
    depth: int

    def folder(self) -> Path:
        """Its files, fetched if need be, and checked to be the very same."""
        folder = _fetch(self.name, self.revision)
        if _digest(folder) != self.sha256:
            raise InputError(
                f"The encoder {self.name} is not the one that this run was trained with. "
                "Restore it, or train again."
            )
        return folder


def identify(name: str) -> Checkpoint:
    folder = _fetch(name, None)
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") not in FAMILIES:
        raise InputError(
            f"The encoder {name} is of type {config.get('model_type')}. "
            f"Choose one of type {', '.join(FAMILIES)}."
        )
    depth = config.get("num_hidden_layers") or config["n_layers"]
    if Path(name).is_dir():
        return Checkpoint(str(folder), None, _digest(folder), depth)
    return Checkpoint(name, folder.name, _digest(folder), depth)


def _fetch(name: str, revision: str | None) -> Path:
    local = revision is None and Path(name).is_dir()
    folder = Path(name).resolve() if local else _download(name, revision)
    if not _usable(folder):
        raise InputError(
            f"The encoder {name} lacks config.json or model.safetensors. Choose one that has both."
        )
    return folder


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_DISABLE_TELEMETRY = True

    def snapshot(offline: bool) -> Path:
        found = snapshot_download(
            name, revision=revision, allow_patterns=_FILES, local_files_only=offline
        )
        return Path(found)

    with suppress(OSError, ValueError):
        folder = snapshot(offline=True)
        if _usable(folder) and any((folder / f).exists() for f in ("tokenizer.json", "vocab.txt")):
            return folder
    try:
        return snapshot(offline=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The encoder {name} is no folder here, and the hub did not give it "
            f"({type(error).__name__}). Check the name and the network. A run trained with "
            "--with-encoder needs neither."
        ) from error


def _usable(folder: Path) -> bool:
    return (folder / "config.json").is_file() and (folder / "model.safetensors").is_file()


def _digest(folder: Path) -> str:
    paths = sorted({path for pattern in _FILES for path in folder.glob(pattern)})
    return storage.digest([(p.name, _file_digest(p, p.stat().st_mtime_ns)) for p in paths])


@cache
def _file_digest(path: Path, modified: int) -> str:
    return storage.file_digest(path)
