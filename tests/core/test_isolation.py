"""One plugin's failure is its own."""

import pytest
from support import SAMPLE, WORDS, template

import absakit
from absakit import AbsaError

FAULTY = """
import absakit

class Reader:
    def __init__(self, path, options): pass
    def claim(self): return 1 / 0

@absakit.hookimpl
def absa_readers():
    return [absakit.Component("faulty", "", absakit.Options, Reader)]

@absakit.hookimpl
def absa_artifacts():
    return [absakit.Component("faulty", "", absakit.Options, lambda folder, metrics: 1 / 0)]
"""


def test_a_reader_or_an_artifact_that_raises_is_reported_and_skipped(plugin, caplog):
    plugin("faulty", FAULTY)
    assert absakit.read(SAMPLE / "test.csv").opinions
    assert (absakit.run(WORDS).folder / "curve.png").is_file()
    for kind in ("reader", "artifact"):
        assert f"The {kind} 'faulty:faulty' failed" in caplog.text


def test_a_state_that_cannot_be_saved_is_named(plugin):
    plugin(
        "mine", template("classifier").replace('return {"w', 'return {"odd": np.array([{}]), "w')
    )
    with pytest.raises(AbsaError, match="'odd'"):
        absakit.run(WORDS | {"classifier": "mine"})
    with pytest.raises(AssertionError, match="'odd'"):
        absakit.testing.check("mine")
