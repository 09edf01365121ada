import os
import subprocess
import sys
from pathlib import Path

import pytest

CONDA = """
import os, pickle, sys
from pathlib import Path
os.umask(0o002)  # as in conda-forge's package, the group can write
data = Path(sys.argv[sys.argv.index("--prefix") + 1], "nltk_data")
for name in ("corpora/wordnet", "corpora/sentiwordnet", "taggers/averaged_perceptron_tagger"):
    (data / name).mkdir(parents=True)
    (data / name / "README").write_text(name)
tagger = {}, {"soup": "NN"}, {"NN"}
(data / name / "averaged_perceptron_tagger.pickle").write_bytes(pickle.dumps(tagger, 2))
"""

USE = """
import nltk
from absakit_scorers import nltk_data
nltk.data.path.clear()
nltk_data.DOWNLOAD_SECONDS = {}  # 0 is as behind a firewall
nltk_data.ensure()
print(all(map(nltk_data.find, nltk_data.RESOURCES)), nltk.tag.PerceptronTagger().tag(["soup"]))
"""


pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in client is a script")


def use(folder, seconds=0):
    env = os.environ | {"PATH": str(folder), "ABSA_CACHE": str(folder / "cache")}
    return subprocess.run(
        [sys.executable, "-c", USE.format(seconds)],
        env=env,
        umask=0o002,
        capture_output=True,
        text=True,
    )


def test_a_conda_client_stands_in_for_a_blocked_downloader_once(tmp_path):
    client = Path("micromamba")
    client.write_text(f"#!{sys.executable}{CONDA}")
    client.chmod(0o755)
    assert use(tmp_path).stdout == "True [('soup', 'NN')]\n"
    client.unlink()
    assert use(tmp_path).stdout == "True [('soup', 'NN')]\n"


def test_without_either_the_error_says_what_to_do(tmp_path):
    assert "python -m nltk.downloader -d DIR wordnet" in use(tmp_path).stderr
    assert not (tmp_path / "cache/nltk_data").exists()


@pytest.mark.slow
def test_behind_a_proxy_the_error_gives_nltks_reason(tmp_path, monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")  # NLTK refuses before it connects
    for name in ("no_proxy", "NO_PROXY", "NLTK_ALLOW_PROXIED_URLOPEN"):
        monkeypatch.delenv(name, raising=False)
    assert "set NLTK_ALLOW_PROXIED_URLOPEN=1" in use(tmp_path, seconds=60).stderr
