"""Writes a new plugin package from the templates beside this file."""

import re
from pathlib import Path
from string import Template

from absakit import registry, storage
from absakit.errors import InputError, unknown

KINDS = {
    **{
        kind: f"absa run --{kind} $name"
        for kind in ("curriculum", "scorer", "classifier", "router")
    },
    "reader": "absa data FILE",
    "command": "absa $name FILE",
}
"""Each with a command that tries it."""


def usage(kind: str, name: str) -> str:
    return Template(KINDS[kind]).substitute(name=name)


def scaffold(kind: str, name: str, parent: Path) -> Path:
    """Writes the folder `name`, and returns the module to edit."""
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise InputError(f"'{name}' can't name a package. Use letters, digits and hyphens.")
    if any(entry.name == name for entry in registry.of_kind(kind)):
        raise InputError(f"There is a {kind} called '{name}' already. Choose another name.")
    if (folder := parent / name).exists():
        raise InputError(f"{folder} exists already. Choose another name.")
    module = f"absa_{name.lower().replace('-', '_')}"
    files = {
        f"{module}.py": f"{kind}.py",
        f"test_{module}.py": "test.py",
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
    }
    with storage.atomic(folder) as draft:
        draft.mkdir()
        for target, source in files.items():
            text = (Path(__file__).with_name("templates") / f"{source}.in").read_text("utf-8")
            filled = Template(text).substitute(
                name=name, kind=kind, module=module, usage=usage(kind, name)
            )
            (draft / target).write_text(filled, "utf-8")
    return folder / f"{module}.py"
