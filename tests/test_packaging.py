import subprocess
import sys
import tomllib
from pathlib import Path

from support import ROOT


def test_the_bundle_holds_every_member_and_asks_for_none():
    subprocess.check_call(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()], cwd=ROOT
    )
    from zipfile import ZipFile

    with ZipFile(next(Path().glob("*.whl"))) as wheel:
        names = wheel.namelist()
        metadata = wheel.read(next(name for name in names if name.endswith("METADATA"))).decode()
    members = {path.name for path in ROOT.glob("plugins/*/absakit_*")} | {"absakit", "absakit_cli"}
    assert members <= {name.split("/")[0] for name in names}
    assert {"absakit_ontology/restaurant.owl", "absakit_datasets/sample/train.csv"} <= set(names)
    assert "Requires-Dist: absakit" not in metadata


def test_the_pythons_that_tensorflow_lacks_are_refused_and_the_readme_says_so():
    assert (
        "<3.15"
        in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    )
    assert "Intel" in (ROOT / "README.md").read_text()
