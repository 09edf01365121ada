import hashlib
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from support import QUICK, SAMPLE, command, write

import absakit
from absakit import AbsaError
from absakit.downloads import Download


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("ABSA_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ABSA_DATA", raising=False)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as s:
        threading.Thread(target=s.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{s.server_port}"
        s.shutdown()


def test_a_file_is_downloaded_once_and_checksummed(server, caplog, monkeypatch):
    served = write("set.xml", "data")
    download = Download(f"{server}/set.xml", hashlib.sha256(b"data").hexdigest(), "Terms apply.")
    cached = download.fetch()
    assert "Terms apply." in caplog.text
    served.write_text("tampered")
    assert download.fetch().read_text() == "data"
    cached.write_text("damaged")
    with pytest.raises(AbsaError, match=r"checksum is wrong.*ABSA_DATA"):
        download.fetch()
    Path("mine").mkdir()
    write("mine/set.xml", "data")
    monkeypatch.setenv("ABSA_DATA", "mine")
    assert download.fetch() == Path("mine/set.xml")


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
