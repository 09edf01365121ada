from dataclasses import asdict

import numpy as np
import pytest
from support import FIXTURES, SAMPLE, absa

import absakit
from absakit import InputError


def test_each_row_gets_the_result_that_it_would_get_alone(run):
    model = absakit.load(run)
    a, b, *others = absakit.read(SAMPLE / "train.csv").opinions[:108]
    rows = [a, b, a] + [b] * 20 + others
    together = model.judge(rows)
    assert [p.text for p in together] == [o.text for o in rows]
    assert len(together) == 129
    for opinion, said in list(zip(rows, together, strict=True))[::4]:
        assert model.judge([opinion])[0].probabilities == pytest.approx(
            said.probabilities, abs=1e-4
        )


def test_whole_reviews_are_judged_by_the_aspects_sentence(run):
    model, sentence = absakit.load(run), "The wine was sour."
    (alone,) = model.predict([sentence], ["wine"])
    (within,) = model.predict(["We loved it all so much. " * 100 + sentence], ["wine"])
    assert within.text[within.start : within.end] == "wine"
    assert within.probabilities == alone.probabilities


def test_explain(run):
    text = "--text 'Hello there. Sadly the waiter was not friendly.' --aspect waiter"
    shown = absa("explain", run, text).stdout
    assert all(word in shown for word in ("left context", "right context", "Decided by the"))
    assert "Hello" not in shown
    if run.parent.name.startswith("lcr"):
        assert "Friendly (bound to this aspect), negated by 'not': negative" in shown


def test_three_lines_of_python(lcr_run):
    model = absakit.load(lcr_run)
    said = model.predict(["Delicious soup.", "Rude staff."], ["soup", "staff"])
    assert [asdict(prediction)["polarity"] for prediction in said] == ["positive", "negative"]
    assert model.predict([], []) == []
    with pytest.raises(InputError, match="same length"):
        model.predict(["a", "b"], ["a"])


def test_predictions_say_which_text_they_answer_and_take_arrays():
    model = absakit.load(FIXTURES / "format-1-finetune")
    said = model.predict(np.array(["Tea or tea", "Pie"]), np.array(["tea", "pie"]))
    assert [prediction.index for prediction in said] == [0, 0, 1]
    with pytest.raises(InputError, match="Item 1 is nan"):
        model.predict(["Tea", np.nan], ["tea", "pie"])
    with pytest.raises(InputError, match="not in the text"):  # though it knows implicit aspects
        model.predict(["Great pizza"], ["piza"])
