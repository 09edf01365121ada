import subprocess
import sys
from pathlib import Path

from support import SAMPLE, absa, absa_json, write


def test_listing_and_importing_stay_light_and_change_nothing():
    script = (
        "import os, sys, logging; before = dict(os.environ); import absakit; absakit.load;"
        "import absakit_cli.main; from absakit import registry; registry.entries();"
        "assert dict(os.environ) == before and not logging.root.handlers; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"tensorflow", "keras", "nltk", "sklearn", "openvino", "scipy"} & set(loaded)
    listed = absa_json("list")
    assert {"swn-aux", "one-pass", "lcr-rot-hop++", "validated"} <= {c["name"] for c in listed}
    assert not any(component["error"] for component in listed)


COMMAND = """
import absakit

@absakit.hookimpl
def absa_commands():
    return [absakit.Component("count", "Count the opinions.", absakit.Options, "counting:count")]
"""
COUNTING = """
import absakit
from absakit_cli import flags, terminal

open("loaded", "w").close()

@flags.reads_files
def count(reading, file: flags.File):
    terminal.out.print(len(absakit.read(file, reading).opinions))
"""


def test_a_third_partys_command_is_loaded_only_when_it_is_called(plugin):
    plugin("counter", COMMAND)
    write("site/counting.py", COUNTING)
    assert "Count the opinions." in absa("--help").stdout
    assert "count" in [component["name"] for component in absa_json("list command")]
    assert not Path("loaded").exists()
    assert absa("count --implicit", SAMPLE / "test.csv").stdout == "119\n"
    assert "Did you mean 'count'" in absa("cuont", status=2).stderr
