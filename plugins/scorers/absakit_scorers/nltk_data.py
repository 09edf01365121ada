"""Gets NLTK's data: from its own path, its downloader or, where that is blocked, conda-forge."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nltk
from filelock import FileLock

from absakit import AbsaError, storage
from absakit.progress import notice

TAGGER = "averaged_perceptron_tagger"
RESOURCES = ("corpora/wordnet", "corpora/sentiwordnet", f"taggers/{TAGGER}_eng")
DOWNLOAD_SECONDS = 180
PROXY_CONSENT = "NLTK_ALLOW_PROXIED_URLOPEN"


def find(resource: str) -> Any:
    """A resource, unpacked or zipped, or None."""
    for path in (f"{resource}/", f"{resource}.zip/{resource.split('/')[1]}/"):
        with suppress(LookupError):
            return nltk.data.find(path)
    return None


def ensure() -> None:
    folder = storage.cache_folder("nltk_data")
    nltk.data.path.append(str(folder))
    if all(map(find, RESOURCES)):
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if all(map(find, RESOURCES)):
            return
        storage.remove(folder)
        with storage.atomic(folder) as draft:
            if (cause := _from_nltk(draft)) and not _from_conda_forge(draft):
                raise AbsaError(
                    f"The swn-aux scorer needs NLTK's data, and {cause}. Or on a "
                    "connected machine run `python -m nltk.downloader -d DIR "
                    f"{' '.join(_names())}`, copy DIR here and set NLTK_DATA=DIR. Or put "
                    "micromamba or conda on PATH, or pass --scorer length."
                )
            for path in [draft, *draft.rglob("*")]:  # NLTK refuses data that others can write to
                path.chmod(0o755 if path.is_dir() else 0o644)


def _names() -> list[str]:
    return [resource.split("/")[1] for resource in RESOURCES]


def _from_nltk(folder: Path) -> str | None:
    """Why it failed, if it did. It runs apart, since a firewall can make it wait for ever."""
    notice("Downloading NLTK's data, once.")
    script = "import nltk, sys\n"
    script += "nltk.download(sys.argv[2:], sys.argv[1], quiet=True, raise_on_error=True)"
    cause = _failure([sys.executable, "-P", "-c", script, str(folder), *_names()], DOWNLOAD_SECONDS)
    if cause and PROXY_CONSENT in cause:
        return (
            f"NLTK downloads through no proxy unless you trust it. If you do, set {PROXY_CONSENT}=1"
        )
    return cause and f"its download failed ({cause[-200:]}). Try again"


def _from_conda_forge(folder: Path) -> bool:
    client = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if client is None:
        return False
    notice("NLTK's downloader is blocked. Taking its data from conda-forge (500 MB), once.")
    storage.remove(folder)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        prefix = Path(scratch) / "env"
        command = [client, "create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix)]
        command += ["--override-channels", "--channel", "conda-forge", "nltk_data"]
        # The package unpacks to 3.6 GB, so it is kept out of the client's own cache.
        if _failure(command, None, CONDA_PKGS_DIRS=str(Path(scratch) / "packages")):
            return False
        data = next(prefix.glob("**/nltk_data/corpora")).parent
        for resource in RESOURCES[:2]:
            shutil.copytree(data / resource, folder / resource)
        _convert_tagger(data / "taggers" / TAGGER / f"{TAGGER}.pickle", folder / RESOURCES[2])
    return True


def _failure(command: list[str], seconds: int | None, **variables: str) -> str | None:
    """The last line of its errors, or None if it succeeds."""
    with suppress(subprocess.TimeoutExpired):
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=seconds,
            env=os.environ | variables,
            umask=0o022,  # NLTK won't download into a folder that others can write to
        )
        return (
            (done.stderr.strip().rpartition("\n")[2] or "no reason given")
            if done.returncode
            else None
        )
    return "no answer"


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name != "set":
            raise pickle.UnpicklingError(f"The tagger's file asks for {module}.{name}.")
        return set


def _convert_tagger(old: Path, folder: Path) -> None:
    """conda-forge has the tagger as a pickle. NLTK now reads three JSON files."""
    with old.open("rb") as file:
        weights, tagdict, classes = _DataOnly(file).load()
    folder.mkdir(parents=True)
    for part, value in [("weights", weights), ("tagdict", tagdict), ("classes", sorted(classes))]:
        (folder / f"{TAGGER}_eng.{part}.json").write_text(json.dumps(value))
