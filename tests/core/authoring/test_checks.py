import pytest
from support import TINY, template

from absakit import registry
from absakit.authoring.checks import run_checks
from absakit.authoring.scaffold import KINDS
from absakit.testing import check

SMALL = {
    "lcr-rot-hop++": {"encoder": TINY, "units": 8, "learning_rate": 0.01},
    "finetune": {"encoder": TINY, "learning_rate": 1e-3},
    "joint": {"encoder": TINY, "learning_rate": 1e-3},
    "swn-aux": {"epochs": 5},
    "cross-review": {"shards": 2},
    "transfer": {"model": "general-fast"},
}


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        pytest.param(kind, entry.name, marks=[pytest.mark.slow] * (entry.name in SMALL))
        for kind in KINDS
        for entry in registry.of_kind(kind)
    ],
)
def test_every_built_in_passes_its_checks(request, kind, name):
    if name == "swn-aux":
        request.getfixturevalue("nltk")
    results = run_checks(name, SMALL.get(name), kind)
    assert len(results) >= (3 if kind in ("reader", "command") else 5)
    assert results == dict.fromkeys(results)


BUCKETS = "    buckets = course.buckets()"

SCORES = "    sentences = ["

ROUTE = "        return [\n"

PREDICT = "        return odds / odds.sum(1, keepdims=True)"

LOAD = 'self.weights = np.load(folder / "weights.npy", allow_pickle=False)'

FAULTS = [
    ("scorer", "light import", "import absakit", "import absakit, scipy"),
    (
        "scorer",
        "options round-trip",
        "contrast: float = 10.0",
        "contrast: float = 10.0\n    pair: object = (1, 2)",
    ),
    ("scorer", "one finite value each", "len(words) +", "float('nan') +"),
    ("scorer", "same seed, same output", "len(words) +", "__import__('random').random() +"),
    ("scorer", "inputs unchanged", SCORES, f"    getattr(opinions, 'reverse', list)()\n{SCORES}"),
    ("curriculum", "valid indices", BUCKETS, f"    yield [-1]\n{BUCKETS}"),
    ("curriculum", "no empty stage", BUCKETS, f"    yield []\n{BUCKETS}"),
    ("curriculum", "it ends", BUCKETS, f"    while True: yield [0]\n{BUCKETS}"),
    (
        "curriculum",
        "ties",
        BUCKETS,
        f"    yield np.flatnonzero(course.difficulty < course.difficulty.max())\n{BUCKETS}",
    ),
    ("curriculum", "k = 1", BUCKETS, f"    yield course.buckets()[1]\n{BUCKETS}"),
    (
        "curriculum",
        "k > n",
        BUCKETS,
        f"    yield from np.array_split(course.order(), options.k)\n{BUCKETS}",
    ),
    (
        "curriculum",
        "same seed, same output",
        BUCKETS,
        f"    yield np.random.permutation(20)\n{BUCKETS}",
    ),
    ("curriculum", "inputs unchanged", BUCKETS, f"    course.difficulty.sort()\n{BUCKETS}"),
    ("classifier", "label order", "[opinion.label]", "[2 - opinion.label]"),
    ("classifier", "rows sum to 1", PREDICT, "        return odds"),
    (
        "classifier",
        "batching changes nothing",
        "np.exp(logits - ",
        "np.exp(logits - logits.mean(0) - ",
    ),
    ("classifier", "save and load", LOAD, "self.prepare([], 0)"),
    ("classifier", "state round-trip", 'state["weights"].copy()', 'state["weights"] * 0'),
    (
        "classifier",
        "state round-trip",
        'return {"weights"',
        'return {"mine": np.array([object()]), "weights"',
    ),
    (
        "classifier",
        "predict before train",
        "        logits = ",
        "        assert self.weights.any() or len(opinions) == 1\n        logits = ",
    ),
    ("classifier", "counts its updates", "return len(order)", "return None"),
    ("classifier", "evidence", "*match.span()", "0, 999"),
    ("classifier", "same seed, same output", "default_rng(epoch.seed)", "default_rng()"),
    (
        "classifier",
        "inputs unchanged",
        "        order = ",
        "        getattr(opinions, 'reverse', list)()\n        order = ",
    ),
    ("router", "one answer each", "strict=True)\n        ]", "strict=True)\n        ][1:]"),
    (
        "router",
        "in order",
        "strict=True)\n        ]",
        "strict=True)\n        ] if len(network) > 1 else [absakit.Decision('network', '')]",
    ),
    ("router", "all abstentions", "not math.isnan(rule[0]) and ", ""),
    (
        "router",
        "no abstentions",
        ROUTE,
        f"        max(r for r in ontology[:, 0] if math.isnan(r))\n{ROUTE}",
    ),
    ("router", "same seed, same output", "max(odds) <", "__import__('random').random() <"),
    ("router", "inputs unchanged", "        return None", "        network[:] = 1 / 3"),
]


@pytest.mark.parametrize(
    ("kind", "name", "good", "bad"), FAULTS, ids=[f"{f[0]} {f[1]}" for f in FAULTS]
)
def test_each_check_catches_a_broken_plugin(plugin, kind, name, good, bad):
    source = template(kind)
    assert good in source
    plugin("mine", source.replace(good, bad))
    with pytest.raises(AssertionError, match=f"\n{name}: "):
        check("mine")
