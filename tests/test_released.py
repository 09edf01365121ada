"""The names in the released manual keep working, and plugins import only what the manual lists."""

import re
import subprocess
import sys
import tomllib

from support import ROOT

NAMES = """load run read predict_file suggest Opinion AbsaError InputError Component Options
CurriculumOptions Stage hookimpl LABELS Highlight Decision options.searched testing.check
protocols.Scorer protocols.Curriculum protocols.Classifier protocols.Router protocols.Extractor
protocols.Reader protocols.Writer protocols.Dataset protocols.Preset protocols.Artifact
protocols.Epoch protocols.State protocols.Record protocols.Passage"""


def test_every_released_name_is_there():
    script = "import absakit;" + ";".join(f"print(absakit.{name})" for name in NAMES.split())
    shown = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert len(shown.splitlines()) == len(NAMES.split())


def test_the_manual_lists_the_modules_that_the_linter_allows():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"][
        "contracts"
    ]
    allowed = {rule.split()[-1] for own in contracts for rule in own.get("ignored_imports", [])}
    listed = re.findall(r"^\| `(absakit[\w.]+)` \|", (ROOT / "docs/plugins.md").read_text(), re.M)
    assert set(listed) - {"absakit.testing"} == allowed
