"""Times one feature through the Python API, once what it needs is loaded, and prints JSON.

features.py FEATURE [FILE [RUN | PRESET]]
"""

import json
import sys
from pathlib import Path
from time import perf_counter

import absakit
from absakit.data import focus
from absakit.training import layers, resolve, score

WARM = absakit.Opinion("Warm up.", 0, 4, None, "neutral")
BERT_FLOPS = 2 * 12 * 12 * 768**2
"""For each token: twelve layers of twelve square matrices."""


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


def scoring(path):
    opinions, config = absakit.read(path).opinions, resolve()
    score(config, [WARM])
    return timed(lambda: score(config, opinions))


def export():
    from absakit_encoders.checkpoint import identify
    from absakit_encoders.encoder import Encoder

    classifier = resolve().classifier.build()
    checkpoint = identify(classifier.options.encoder)
    checkpoint.folder()  # the download is not timed
    return timed(lambda: Encoder(checkpoint, classifier.summed(checkpoint.depth), caching=False))


def encoding(path, run):
    encoder, texts = absakit.load(run).hybrid.network.encoder, {}
    opinions = absakit.read(path).opinions
    encoder.encode([WARM.text])
    result = timed(lambda: texts.update(encoder.encode(focus(o).text for o in opinions)))
    return result | {"flops": BERT_FLOPS * sum(map(len, texts.values()))}


def prediction(path, run):
    model, opinions = absakit.load(run), absakit.read(path).opinions
    model.judge([WARM])
    return timed(lambda: model.judge(opinions))


def extraction(path, run):
    model, texts = absakit.load(run), Path(path).read_text("utf-8").splitlines()
    model.predict(["The soup was warm."])
    return timed(lambda: model.predict(texts))


def training(path, preset=None):
    """The better of two epochs, on cached vectors, after the step has been traced."""
    config = resolve(*layers(preset))
    opinions, classifier = absakit.read(path).opinions, config.classifier.build()
    classifier.prepare(opinions, 0)
    classifier.train(opinions, absakit.Epoch(0, config.classifier.options, 1))
    epochs = [absakit.Epoch(seed, config.classifier.options) for seed in (1, 2)]
    seconds = min(timed(lambda e=e: classifier.train(opinions, e))["seconds"] for e in epochs)
    if preset:
        return {"seconds": seconds}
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
