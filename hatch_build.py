"""Merges the members' metadata into the bundle's, so that each fact is written once."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Bundle(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root)
        files = [root / "core/pyproject.toml", root / "cli/pyproject.toml"]
        files += sorted(root.glob("plugins/*/pyproject.toml"))
        members = [tomllib.loads(file.read_text("utf-8"))["project"] for file in files]
        extras = dict(self.config["extras"])
        needs: set[str] = set()
        for member in members:
            needs.update(member["dependencies"])
            for extra, wanted in member.get("optional-dependencies", {}).items():
                extras[extra] = [*extras.get(extra, []), *_foreign(wanted)]
        metadata["version"] = members[0]["version"] + "+bundle"
        metadata["dependencies"] = _foreign(sorted(needs))
        metadata["optional-dependencies"] = {name: x for name, x in extras.items() if x}
        metadata["scripts"] = {k: v for m in members for k, v in m.get("scripts", {}).items()}
        plugins = [member.get("entry-points", {}).get("absa", {}) for member in members]
        metadata["entry-points"] = {"absa": {k: v for p in plugins for k, v in p.items()}}


def _foreign(requirements: list[str]) -> list[str]:
    """The members are inside the bundle, so it must not ask an index for them."""
    return [r for r in requirements if not r.startswith("absakit")]
