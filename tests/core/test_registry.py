import pytest
from support import QUICK, absa, absa_json, template

import absakit


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("import numpy as np", "import no_such_library", "No module named 'no_such_library'"),
        ("    return [Component", "    1 / 0\n    return [Component", "ZeroDivisionError"),
        ("def absa_curricula", "def absa_curriculum", "Did you mean 'absa_curricula'"),
        ("def absa_curricula()", "def absa_curricula(k)", "PluginValidationError"),
        ("@hookimpl\n", "", "lacks @hookimpl"),
    ],
)
def test_a_broken_plugin_is_listed_and_stops_only_its_own_runs(plugin, good, bad, cause):
    plugin("faulty", template("curriculum").replace(good, bad))
    (broken,) = (component for component in absa_json("list") if component["error"])
    assert broken["distribution"] == "faulty"
    assert cause in broken["error"]
    assert cause in absa("run --curriculum mine", status=2).stderr
    assert absakit.run(QUICK).metrics["test"]["n"] == 118


def test_a_shared_name_needs_qualifying(plugin):
    plugin("rival", template("curriculum").replace('"mine"', '"one-pass"'))
    error = absa("run --curriculum one-pass", status=2).stderr
    assert "absakit:one-pass or rival:one-pass" in error
    for name, last in [("absakit:one-pass", 140), ("rival:one-pass", 420)]:
        assert absakit.run(QUICK, curriculum=name).metrics["stages"][-1]["size"] == last
