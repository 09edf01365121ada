import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from support import QUICK, SAMPLE, command

import absakit


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_a_full_disk_leaves_nothing_half_written(output):
    import resource

    run = absakit.run(QUICK).folder
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (5000, 5000))
    for arguments in (
        ("predict", run, SAMPLE / "train.csv", "-o", output),
        ("run --classifier words --scorer length --out full",),
    ):
        done = subprocess.run(command(*arguments), preexec_fn=limit, capture_output=True, text=True)
        assert done.returncode == 1
        assert "Traceback" not in done.stderr
    assert [path.name for path in Path().iterdir()] == ["runs"]
