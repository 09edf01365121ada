import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from support import SAMPLE, write

import absakit
from absakit import AbsaError
from absakit_datasets.downloads import Download


def test_the_sample_has_600_opinions_and_a_separate_test_split():
    train, test = (absakit.read(SAMPLE / name, labelled=True) for name in ("train.csv", "test.csv"))
    assert len(train.opinions) + len(test.opinions) >= 600
    assert not {o.text for o in train.opinions} & {o.text for o in test.opinions}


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
