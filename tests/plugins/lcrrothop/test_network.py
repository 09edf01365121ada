import numpy as np
import pytest
from support import TOY

from absakit import Opinion
from absakit.training import resolve
from absakit_encoders.backend import tf
from absakit_lcrrothop.classifier import pack
from absakit_lcrrothop.network import LcrRotHopNetwork

pytestmark = pytest.mark.slow

WIDTH, UNITS, HOPS = 6, 4, 3

LENGTHS = [(3, 1, 5), (0, 2, 4), (6, 3, 0), (0, 1, 0), (1, 1, 1)]


@pytest.fixture(scope="module")
def network():
    built, rng = LcrRotHopNetwork(WIDTH, UNITS, HOPS, 0, "float32"), np.random.default_rng(0)
    for weight in built.trainable_variables:
        weight.assign(rng.normal(0, 0.6, weight.shape))
    return built


@pytest.fixture(scope="module")
def examples():
    rng = np.random.default_rng(1)
    return [[rng.normal(size=(n, WIDTH)).astype(np.float16) for n in parts] for parts in LENGTHS]


def packed(examples):
    return [tf.constant(array) for part in zip(*examples, strict=True) for array in pack(part)]


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def the_equations(network, left, target, right):
    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    def lstm(layer, way, tokens):
        w, u, b = (v.numpy()[way] for v in (layer.kernel, layer.recurrent, layer.bias))
        h, c, states = np.zeros(UNITS), np.zeros(UNITS), []
        for x in tokens:
            i, f, g, o = np.split(x @ w + h @ u + b[0], 4)
            c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
            states.append(h := sigmoid(o) * np.tanh(c))
        return np.reshape(states, (-1, UNITS))

    def attend(layer, h, r):
        return softmax(np.tanh(h @ layer.kernel.numpy().T @ r + layer.bias.numpy())) @ h

    def weigh(layer, pair):
        alpha = softmax(np.tanh(np.array(pair) @ layer.kernel.numpy() + layer.bias.numpy()))
        return alpha * pair

    h_l, h_t, h_r = (
        np.hstack([lstm(layer, 0, x), lstm(layer, 1, x[::-1])[::-1]])
        for layer, x in zip(network.lstms, (left, target, right), strict=True)
    )
    r_tl = r_tr = h_t.mean(0)
    for _ in range(HOPS):
        r_l, r_r = attend(network.attend[0], h_l, r_tl), attend(network.attend[1], h_r, r_tr)
        r_tl, r_tr = attend(network.attend[2], h_t, r_l), attend(network.attend[3], h_t, r_r)
        r_l, r_r = weigh(network.weigh[0], [r_l, r_r])
        r_tl, r_tr = weigh(network.weigh[1], [r_tl, r_tr])
    v = np.concatenate([r_l, r_tl, r_tr, r_r])
    return v @ network.classify.kernel.numpy() + network.classify.bias.numpy()


@pytest.mark.parametrize("rate", [None, tf.constant(0.0)], ids=["predicting", "training"])
@pytest.mark.parametrize("batch", [[0, 1, 2, 3, 4], [4, 2, 0], [3], [1]])
def test_any_batch_matches_the_equations(network, examples, batch, rate):
    chosen = [examples[n] for n in batch]
    expected = [the_equations(network, *example) for example in chosen]
    np.testing.assert_allclose(network(packed(chosen), rate=rate)[0], expected, atol=1e-4)


@pytest.mark.parametrize("batch", [[0, 1, 2, 3, 4], [3]])
def test_the_written_out_gradient_is_tensorflows_own(network, examples, batch):
    weights = [variable.value for variable in network.trainable_variables]

    def gradients(rate):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(
                tf.sin(network(packed([examples[n] for n in batch]), rate=rate)[0])
            )
        return [tf.convert_to_tensor(gradient) for gradient in tape.gradient(loss, weights)]

    for ours, automatic in zip(gradients(tf.constant(0.0)), gradients(None), strict=True):
        np.testing.assert_allclose(ours, automatic, atol=1e-4)


def test_a_stages_settings_apply_without_a_new_trace():
    from absakit import Epoch

    stages = [{}, {"learning_rate": 1e-12, "dropout": 0.1}]
    config = resolve({"encoder": TOY, "classifier": {"units": 4, "average": 0}, "stages": stages})
    opinions = [
        Opinion("Good soup", 5, 9, None, "positive"),
        Opinion("Tea: bad", 0, 3, None, "negative"),
    ]
    classifier, answers = config.classifier.build(), []
    classifier.prepare(opinions, 0)
    for stage in (0, 0, 1):
        classifier.train(opinions, Epoch(stage, config.stage_options(stage)))
        answers.append(classifier.predict(opinions))
    assert np.abs(answers[1] - answers[0]).max() > 1e-4 > np.abs(answers[2] - answers[1]).max()
    assert classifier._trainer._steps[False].experimental_get_tracing_count() == 1
