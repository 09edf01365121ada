"""Times one feature through the Python API, once what it needs is loaded, and prints JSON.

features.py FEATURE [FILE [MODEL]]
"""

import json
import sys
from pathlib import Path
from time import perf_counter

import absakit
from absakit.data import focus
from absakit.training import resolve

WARM = absakit.Opinion("Warm up.", 0, 4, None, "neutral")
JOINT_UPDATES = (80, 30)
"""For the small encoder, and for the large."""


def timed(work):
    start = perf_counter()
    work()
    return {"seconds": perf_counter() - start}


def reading(path):
    from absakit import registry

    for reader in registry.of_kind("reader"):
        reader.load()
    return timed(lambda: absakit.read(path))


def ontology(path):
    opinions, reasoner = absakit.read(path).opinions, resolve().ontology.build()
    reasoner.predict([WARM])
    return timed(lambda: reasoner.predict([focus(opinion) for opinion in opinions]))


def prediction(path, run):
    model, opinions = absakit.load(run), absakit.read(path).opinions
    model.judge([WARM])
    return timed(lambda: model.judge(opinions))


def extraction(path, run):
    model, texts = absakit.load(run), Path(path).read_text("utf-8").splitlines()
    model.predict(["The soup was warm."])
    return timed(lambda: model.predict(texts))


def suggesting(path, run):
    model = absakit.load(run)
    model.predict(["The soup was warm."])
    return timed(lambda: absakit.suggest(model, path, 50))


def analysis(path, run):
    analyse = absakit.analyse
    return timed(lambda: analyse(path, run, out=f"api-{path}"))


def further(path, run):
    return timed(lambda: absakit.run(start_from=run, train=path, out=f"api-{path}"))


def joint(path, encoder, rank):
    """The second epoch of every layer, with each batch's texts written down for the peer."""
    settings = {"classifier.layers": 12, "classifier.rank": int(rank), "classifier.batch_size": 12}
    config = resolve({"classifier": "joint", "extract": True, "encoder": encoder}, settings)
    data, network, epochs = absakit.read(path), config.classifier.build(), [[], []]
    network.study(data.passages)
    network.prepare(data.opinions, 0)
    inputs = network._head.inputs
    for seed, batches in enumerate(epochs):

        def noted(sheets, encoded, batches=batches):
            batches.append([sheet.text for sheet in sheets])
            return inputs(sheets, encoded)

        network._head.inputs = noted
        epoch = absakit.Epoch(seed, config.classifier.options, JOINT_UPDATES[int(rank) > 0])
        result = timed(lambda epoch=epoch: network.train(data.opinions, epoch))
    Path("batches.json").write_text(json.dumps(epochs))
    return result | {"texts": sum(map(len, epochs[1]))}


def training(path):
    """The better of two epochs, on cached vectors, after the step has been traced."""
    config = resolve()
    opinions, classifier = absakit.read(path).opinions, config.classifier.build()
    classifier.prepare(opinions, 0)
    classifier.train(opinions, absakit.Epoch(0, config.classifier.options, 1))
    epochs = [absakit.Epoch(seed, config.classifier.options) for seed in (1, 2)]
    seconds = min(timed(lambda e=e: classifier.train(opinions, e))["seconds"] for e in epochs)
    lengths = [classifier.inputs([o], classifier.encoder.encode([o.text]))[1::2] for o in opinions]
    lengths = [[int(part[0]) for part in parts] for parts in lengths]
    Path(path).with_suffix(".lengths").write_text(json.dumps(lengths))
    # The inputs need no gradient, so their product is done twice and the others three times.
    per_token, per_opinion = 2 * 2400 * (2 * 768 + 3 * 300), 2 * 3 * 12 * 600**2
    return {
        "seconds": seconds,
        "flops": per_token * sum(map(sum, lengths)) + per_opinion * len(lengths),
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
