import re
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
from support import QUICK, QUICK_FLAGS, ROOT, absa, absa_json, template, write

import absakit
from absakit.authoring.scaffold import KINDS
from absakit.testing import check


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"reader", "command"}))
def test_every_template_passes_and_runs(plugin, kind):
    plugin("mine", template(kind))
    check("mine")
    assert absakit.run(QUICK | {kind: "mine"}).metrics["test"]["accuracy"] > 0.5


def test_a_new_reader_and_a_new_command_work_together(plugin):
    plugin("piped", template("reader", "piped"))
    plugin("commonest", template("command", "commonest"))
    check("piped"), check("commonest")
    write("in.txt", "#piped\nCold soup | soup | negative\nFine soup | soup | positive\n")
    assert re.search(r"soup +2", absa("commonest in.txt").stdout)


@pytest.mark.slow
def test_a_new_curriculum_installs_with_pip_and_uninstalls():
    venv.create("env")  # it sees this environment's packages, and takes the plugin for itself
    folder = Path(sysconfig.get_path("purelib", "venv", {"base": "env", "platbase": "env"}))
    (folder / "outer.pth").write_text(
        f"import site; [*map(site.addsitedir, {site.getsitepackages()})]"
    )
    python = Path(sysconfig.get_path("scripts", "venv", {"base": "env"})).absolute() / "python"

    def names():
        return [component["name"] for component in absa_json("list curriculum", python=python)]

    absa("new curriculum my-idea")
    subprocess.check_call(
        [
            python,
            "-m",
            "pip",
            "install",
            "--no-index",
            "--no-deps",
            "--no-build-isolation",
            "./my-idea",
        ]
    )
    assert "my-idea" in names()
    assert "FAILED" not in absa("check my-idea", python=python).stdout
    subprocess.check_call([python, "-m", "pytest", "-q", "my-idea"])
    flags = "run --curriculum my-idea --k 3 --set curriculum.window=1"
    stages = absa_json(flags, QUICK_FLAGS, python=python)["stages"]
    assert [stage["size"] for stage in stages] == [140, 140, 420]
    subprocess.check_call([python, "-m", "pip", "uninstall", "--yes", "my-idea"])
    assert "my-idea" not in names()


def test_the_tutorials_curriculum(plugin):
    (source,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    assert source == (ROOT / "examples/rehearsal/absa_rehearsal.py").read_text()
    assert len(source.splitlines()) <= 25
    plugin("rehearsal", source)
    absa("check rehearsal")
    assert "share=0.3" in absa("list").stdout
    stages = absa_json("run --curriculum rehearsal --k 3 --set curriculum.share=0.5", QUICK_FLAGS)
    assert [stage["size"] for stage in stages["stages"]] == [140, 210, 280]
