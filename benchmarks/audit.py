"""How many of `absa audit`'s first rows are labels that were changed at random.

audit.py DATASET [SEED…]
"""

import sys
import tempfile
from pathlib import Path

import absakit
from absakit import data, registry
from absakit.data import splits

SHARE = 0.1


def precision(name, seed):
    true = absakit.read(registry.find("dataset", name).load()()[0], labelled=True).opinions
    noisy = splits.with_noise(true, SHARE, data.rng_for(seed, "audit"))
    changed = {n for n, pair in enumerate(zip(true, noisy, strict=True)) if pair[0] != pair[1]}
    with tempfile.TemporaryDirectory() as scratch:
        data.write(map(data.fields, noisy), path := Path(scratch, "noisy.jsonl"))
        rows = absakit.audit(path, len(changed), {"seed": seed})
    return f"{sum(row['row'] in changed for row in rows) / len(rows):.1%} of {len(rows)}"


if __name__ == "__main__":
    for seed in map(int, sys.argv[2:] or "0"):
        print(sys.argv[1], seed, precision(sys.argv[1], seed), flush=True)
