"""The baselines that need only absakit's own libraries. Each prints its result as JSON.

baselines.py training LENGTHS.json    stock Keras layers
baselines.py throughput               one large matrix product
"""

import json
import sys
from pathlib import Path
from time import perf_counter

import numpy as np


def training(path):
    """LCR-Rot-hop++ on Bidirectional(LSTM): float32, random batches padded to their longest."""
    import keras
    import tensorflow as tf

    class Plain(keras.Model):
        def __init__(self):
            super().__init__()
            lstm = (keras.layers.LSTM(300, return_sequences=True) for _ in range(3))
            self.lstms = [keras.layers.Bidirectional(layer) for layer in lstm]
            self.keys = [keras.layers.Dense(600, use_bias=False) for _ in range(4)]
            self.gates = [keras.layers.Dense(1, "tanh") for _ in range(2)]
            self.dropout, self.out = keras.layers.Dropout(0.5), keras.layers.Dense(3)

        def call(self, vectors, masks):
            states = [
                lstm(self.dropout(x, training=True), mask=mask)
                for lstm, x, mask in zip(self.lstms, vectors, masks, strict=True)
            ]

            def pool(part, weights):
                weights *= tf.cast(masks[part], "float32")
                weights /= tf.reduce_sum(weights, 1, keepdims=True) + 1e-6
                return tf.einsum("bt,btd->bd", weights, states[part])

            def attend(part, key):
                return pool(part, tf.exp(tf.tanh(tf.einsum("btd,bd->bt", states[part], key))))

            def weigh(gate, a, b):
                share = tf.sigmoid(gate(a) - gate(b))
                return share * a, (1 - share) * b

            tl = tr = pool(1, 1.0)
            for _ in range(3):
                left, right = attend(0, self.keys[0](tl)), attend(2, self.keys[1](tr))
                tl, tr = attend(1, self.keys[2](left)), attend(1, self.keys[3](right))
                left, right = weigh(self.gates[0], left, right)
                tl, tr = weigh(self.gates[1], tl, tr)
            return self.out(self.dropout(tf.concat([left, tl, tr, right], 1), training=True))

    rng = np.random.default_rng(0)
    lengths, batches = rng.permutation(json.loads(Path(path).read_text())), []
    for batch in lengths.reshape(-1, 32, 3):
        masks = [np.arange(max(1, part.max())) < part[:, None] for part in batch.T]
        batches.append(([rng.random((*mask.shape, 768), "float32") for mask in masks], masks))
    model, optimizer = Plain(), keras.optimizers.Adam()
    model(*batches[0])
    optimizer.build(model.trainable_variables)
    vector, mask = tf.TensorSpec((None, None, 768)), tf.TensorSpec((None, None), "bool")

    @tf.function(input_signature=[[vector] * 3, [mask] * 3])
    def step(vectors, masks):
        with tf.GradientTape() as tape:
            loss = -tf.reduce_mean(tf.nn.log_softmax(model(vectors, masks))[:, 0])
        optimizer.apply(tape.gradient(loss, model.trainable_variables))

    step(*batches[0])
    times = []
    for _ in range(2):
        start = perf_counter()
        for batch in batches:
            step(*batch)
        times.append(perf_counter() - start)
    return {"seconds": min(times)}


def throughput():
    """On every core, in the precision that prediction uses."""
    from absakit_encoders import int8, runtime

    openvino, rng, side = runtime.library(), np.random.default_rng(0), 2048
    x, weights = (rng.normal(size=(side, side)).astype(np.float32) for _ in range(2))
    given = openvino.opset13.parameter(x.shape, np.float32)
    graph = openvino.Model([openvino.opset13.matmul(given, weights, False, False)], [given])
    runtime.save(graph, path := Path("product.xml"), halved=True)
    if small := runtime.gains_by_int8():
        int8.write(runtime.Exported(path), [[x]], path := Path("small.xml"))
    network, times = runtime.Exported(path), []
    for _ in range(4):
        start = perf_counter()
        list(runtime.each(network, [[x]] * 4 * runtime.cores()))
        times.append((perf_counter() - start) / 4 / runtime.cores())
    precision = "int8" if small else runtime.precision()
    return {"seconds": min(times), "flops": 2 * side**3, "precision": precision}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
