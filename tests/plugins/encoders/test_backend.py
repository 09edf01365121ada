import gc

import pytest
from support import TOY

from absakit import Epoch, Opinion
from absakit.training import resolve
from absakit_encoders.backend import tf

OPINIONS = [
    Opinion("Good soup", 5, 9, None, "positive"),
    Opinion("Tea: bad", 0, 3, None, "negative"),
]


def live_weights():
    """A weight's memory is held for as long as a traced graph has its handle."""
    gc.collect()
    graphs = (x for x in gc.get_objects() if issubclass(type(x), tf.Graph))
    return sum(len(getattr(graph, "external_captures", ())) for graph in graphs)


@pytest.mark.slow
@pytest.mark.parametrize("classifier", [{"units": 4}, {"name": "finetune", "layers": 1}])
def test_a_trained_network_is_freed_so_that_a_long_grid_fits_in_memory(classifier):
    config, before = resolve({"encoder": TOY, "classifier": classifier}), live_weights()
    network = config.classifier.build()
    network.prepare(OPINIONS, 0)
    network.train(OPINIONS, Epoch(0, config.classifier.options))
    assert live_weights() > before
    del network
    assert live_weights() <= before
