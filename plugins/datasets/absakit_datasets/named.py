"""The named data sets. Each gives its training files, test files and any validation files."""

import tomllib
from pathlib import Path

from absakit.progress import notice
from absakit_datasets.downloads import Download

GITHUB = "https://raw.githubusercontent.com"


def sample() -> tuple[Path, Path]:
    notice(
        "Using the bundled sample, which is model-written and model-labelled. "
        "For real data, pass --data semeval2016 or --train FILE."
    )
    folder = Path(__file__).with_name("sample")
    return folder / "train.csv", folder / "test.csv"


def public(name: str) -> tuple[list[Path], ...]:
    known = tomllib.loads(Path(__file__).with_name("named.toml").read_text("utf-8"))[name]
    return tuple(
        [
            Download(f"{GITHUB}/{known['source']}/{path}", sha256, known["terms"]).fetch()
            for path, sha256 in known[part].items()
        ]
        for part in ("train", "test", "validation")
        if part in known
    )
