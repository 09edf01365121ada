import re

import numpy as np
import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer
from support import ROOT, absa, absa_json, json_lines

from absakit import InputError
from absakit_estimators.logistic import Logistic

OFFER = """
from absakit import Component, Options, hookimpl

@hookimpl
def absa_classifiers():
    return [Component("bayes", "Naive Bayes", Options, "plugin_naive:Bayes")]
"""


@pytest.mark.slow
def test_the_manuals_estimator_keeps_the_contract_and_fits_once(plugin):
    (source,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.S)
    plugin("naive", source)
    plugin("bayes", OFFER)
    absa("check bayes")
    metrics = absa_json("run --classifier bayes --out run")
    assert [stage["epochs"] for stage in metrics["stages"]] == [1]
    (row,) = json_lines(absa("predict run --text 'Delicious pizza' --aspect pizza").stdout)
    assert row["polarity"] == "positive"


def test_a_saved_estimator_that_names_a_function_is_not_opened():
    crafted = np.frombuffer(skops.io.dumps(FunctionTransformer(print)), np.uint8)
    with pytest.raises(InputError, match=r"builtins\.print"):
        Logistic(None).set_state({"estimator": crafted})
