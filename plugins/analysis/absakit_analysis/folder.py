"""The report's folder. Its mark records what was written, to reuse it and to spare any edits."""

import json
from pathlib import Path

from absakit import InputError, storage

MARK = ".absakit-analysis"
OPINIONS, TOPICS, PAGE, WORKBOOK = FILES = (
    "opinions.jsonl",
    "topics.toml",
    "report.html",
    "report.xlsx",
)


def _recorded(folder: Path) -> dict[str, str]:
    mark = folder / MARK
    return dict(storage.read_json(mark)) if mark.is_file() and mark.stat().st_size else {}


def reusable(folder: Path, key: str) -> bool:
    recorded, opinions = _recorded(folder), folder / OPINIONS
    fresh = recorded.get("key") == key and opinions.is_file()
    return fresh and recorded.get(OPINIONS) == storage.file_digest(opinions)


def model_of(folder: Path) -> str | None:
    return _recorded(folder).get("model")


def refuse_edited(folder: Path, kept: Path | None) -> None:
    recorded = _recorded(folder)
    for path in (folder / name for name in FILES if (folder / name).is_file()):
        if path != kept and recorded.get(path.name) != storage.file_digest(path):
            remedy = f"Pass --topics {path}" if path.name == TOPICS else "Move it"
            raise InputError(
                f"{path} has been edited, and would be replaced. {remedy}, or choose another --out."
            )


def record(folder: Path, *names: str, **facts: str) -> None:
    digests = {name: storage.file_digest(folder / name) for name in names}
    storage.write_text(folder / MARK, json.dumps(_recorded(folder) | digests | facts))
