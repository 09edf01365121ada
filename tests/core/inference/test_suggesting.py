import json

import pytest
from support import QUICK, SAMPLE, absa, json_lines, write

import absakit


def test_suggest_picks_the_least_certain_unlabelled_rows():
    folder = absakit.run(QUICK, ontology="none").folder
    opinions = absakit.read(SAMPLE / "test.csv").opinions
    rows = [{"text": o.text, "start": o.start, "end": o.end} for o in opinions]
    pool = write("pool.jsonl", "\n".join(map(json.dumps, [*rows, *rows])))
    picked = json_lines(absa("suggest", folder, pool, "-n 5 --by margin --difficulty 0").stdout)

    def margin(probabilities):
        return -sum(
            sign * p for sign, p in zip((0, 1, -1), sorted(probabilities.values()), strict=True)
        )

    every = sorted(margin(p.probabilities) for p in absakit.load(folder).judge(opinions))
    assert [margin(row["probabilities"]) for row in picked] == pytest.approx(every[:5])
    assert "no unlabelled row" in absa("suggest", folder, SAMPLE / "test.csv", status=2).stderr
