"""Finds a pretrained checkpoint, in a folder or on the Hugging Face hub, and names it exactly."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from absakit import AbsaError, InputError, storage
from absakit.inference import folder_of, manifest_of
from absakit.progress import task
from absakit.protocols import WEIGHTS

FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta")
RECIPE = 3
"""How vectors are computed. Raise it with any change, and keep the former way for saved runs."""
UPDATES = "updates.safetensors"
_NETWORK = ["config.json", "model.safetensors"]
_VOCABULARIES = ["tokenizer.json", "vocab.*", "sentencepiece.bpe.model"]
_FILES = [*_NETWORK, *_VOCABULARIES, "tokenizer*", "special_tokens_map.json"]
_FILES += ["added_tokens.json", "merges.txt"]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str | None
    """The commit, for one from the hub."""
    sha256: str
    depth: int
    recipe: int = 2
    """Runs of format 1 name none. Theirs leaves out RoBERTa's token-type embedding."""
    updates: Path | None = field(default=None, repr=False)
    """The weights of a model that trained it further."""
    updates_sha256: str | None = None

    def folder(self) -> Path:
        """Its files, fetched if need be, and checked to be the very same."""
        folder = _fetch(self.name, self.revision)
        # Recipe 2 took in whichever files the hub's cache held, so there the commit must do.
        if (self.recipe > 2 or not self.revision) and _digest(folder, self.revision) != self.sha256:
            raise InputError(
                f"The encoder {self.name} is not the one that this run was trained with. "
                "Restore it, or train again."
            )
        return folder


def identify(name: str) -> Checkpoint:
    """The name is a folder's, a model's, or a hub name with or without `@REVISION`."""
    if (folder_of(name) / "model/model.json").is_file():
        return _trained(name)
    local = Path(name).is_dir()
    repository, _, revision = (name, "", "") if local else name.partition("@")
    folder = _fetch(repository, revision or None)
    config = storage.read_json(folder / "config.json")
    if config.get("model_type") not in FAMILIES:
        raise InputError(
            f"The encoder {name} is of type {config.get('model_type')}. "
            f"Choose one of type {', '.join(FAMILIES)}."
        )
    if not any(path for pattern in _VOCABULARIES for path in folder.glob(pattern)):
        raise InputError(
            f"The encoder {name} has no tokenizer files. Save its tokenizer there too."
        )
    depth = config.get("num_hidden_layers") or config["n_layers"]
    commit = None if local else folder.name
    return Checkpoint(
        str(folder) if local else repository, commit, _digest(folder, commit), depth, RECIPE
    )


def _trained(model: str) -> Checkpoint:
    folder, parts = folder_of(model) / "model/network", manifest_of(model, training=True)["parts"]
    if "rank" not in parts["network"]["options"] or (folder / UPDATES).exists():
        raise InputError(f"{model} is no model that fine-tuned a public encoder. Give one that is.")
    described = storage.read_json(folder / "encoder.json")
    del described["summed"]
    weights = (folder / WEIGHTS).resolve()
    digest = _file_digest(weights, weights.stat().st_mtime_ns)
    return replace(Checkpoint(**described), updates=weights, updates_sha256=digest)


def _fetch(name: str, revision: str | None) -> Path:
    local = revision is None and Path(name).is_dir()
    folder = Path(name).resolve() if local else _download(name, revision)
    if not _has(folder, *_NETWORK):
        raise InputError(
            f"The encoder {name} lacks config.json or model.safetensors. Choose one that has both."
        )
    return folder


def _download(name: str, revision: str | None) -> Path:
    import httpx2
    import huggingface_hub as hub
    from huggingface_hub.errors import CachedRepoTreeNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    snapshot = partial(hub.snapshot_download, name, revision=revision, allow_patterns=_FILES)
    with suppress(OSError, ValueError, CachedRepoTreeNotFoundError):
        # Another program may have filled the cache in part. Only the hub's listing would tell.
        folder = Path(snapshot(local_files_only=True))
        if _has(folder, *_NETWORK, "tokenizer.json") or hub.get_cached_repo_tree(
            name, revision=revision
        ):
            return folder
    try:
        with task(f"Downloading {name}, once"), disable_progress_bars():
            return Path(snapshot())
    except (OSError, ValueError) as error:
        raise InputError(
            f"The encoder {name} is no folder here, and the hub did not give it "
            f"({type(error).__name__}). Check the name and the network. A run trained with "
            "--with-encoder needs neither."
        ) from error
    except httpx2.HTTPError as error:
        raise AbsaError(
            f"Can't download {name} ({type(error).__name__}: {error}). Check the network and the "
            "proxy in HTTPS_PROXY, or give --encoder a folder."
        ) from error


def _has(folder: Path, *names: str) -> bool:
    return all((folder / name).is_file() for name in names)


def _digest(folder: Path, commit: str | None) -> str:
    """Of the network's two files. A commit names the tokenizer, and in a folder its files do."""
    paths = sorted(
        {p for pattern in (_NETWORK if commit else _FILES) for p in folder.glob(pattern)}
    )
    return storage.digest([(p.name, _file_digest(p, p.stat().st_mtime_ns)) for p in paths])


@cache
def _file_digest(path: Path, modified: int) -> str:
    return storage.file_digest(path)
