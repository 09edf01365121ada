import subprocess
from pathlib import Path

import psutil
import pytest
from support import QUICK_FLAGS, command, template, wait_for

HANG = "    import os, time; open(f'worker-{os.getpid()}', 'w').close(); time.sleep(60)\n"


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_workers_end_with_their_parent(plugin, stop):
    plugin("mine", template("curriculum").replace("    buckets =", f"{HANG}    buckets ="))
    parent = subprocess.Popen(command("compare --curriculum mine --jobs 2", QUICK_FLAGS))
    wait_for(lambda: len(list(Path().glob("worker-*"))) == 2, parent)
    workers = [psutil.Process(int(path.name[7:])) for path in Path().glob("worker-*")]
    getattr(parent, stop)(), parent.wait()
    alive = [w for w in psutil.wait_procs(workers, timeout=5)[1] if w.status() != "zombie"]
    for worker in alive:
        worker.kill()
    assert not alive
