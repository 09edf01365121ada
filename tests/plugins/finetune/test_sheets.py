"""What the joint network is taught, and how its spans are cut."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from absakit import Opinion, Passage
from absakit_finetune.joint.sheets import IMPLICIT, Question
from absakit_finetune.joint.spans import words
from absakit_finetune.joint.textbook import Textbook
from absakit_finetune.joint.windows import CORE, MARGIN, windows

TEXT = "Cold tea, hot pie"
TEA, PIE = (
    Opinion(TEXT, 5, 8, None, "negative", None, 0, 4),
    Opinion(TEXT, 14, 17, None, "positive", None, 10, 13),
)


def sheet(stage=(TEA, PIE), **known):
    textbook = Textbook([TEA, PIE], [Passage(TEXT, (TEA.span, PIE.span), **known)], 0)
    (only,) = textbook.sheets([(o, 1.0) for o in stage], np.random.default_rng(0))
    return only


def denied(own):
    return {question for question, answer in own.answers.items() if answer.holds is False}


def test_only_a_kind_that_is_labelled_in_full_is_taught_as_none():
    assert not denied(sheet())
    assert denied(sheet(implicit=True)) == {Question(IMPLICIT)}
    assert Question(TEA.span, PIE.phrase_span) in denied(sheet(phrases=True))
    partly = sheet(phrases=True, implicit=True, partial=True)
    assert not (denied(partly) or partly.all_aspects or partly.all_phrases)


def test_a_stage_teaches_only_its_own_polarities_and_denies_no_other_opinion():
    own = sheet([TEA], phrases=True)
    assert {q.aspect for q, answer in own.answers.items() if answer.polarities} == {TEA.span}
    assert own.answers[Question(PIE.span, PIE.phrase_span)].holds


@given(
    st.lists(
        st.sampled_from(["Fine tea. ", "word ", "字" * 300, " " * 50, "\n", "A" * 90]), max_size=80
    ).map("".join)
)
def test_windows_own_each_place_once_and_overlap_little(text):
    cut = windows(text)
    assert [place for window in cut for place in window.own] == list(range(len(text)))
    for left, right, own in cut:
        assert (
            max(0, own.start - MARGIN)
            <= left
            <= own.start
            <= own.stop
            <= right
            <= own.stop + MARGIN
        )
        assert len(text[own.start : own.stop].strip()) <= CORE + MARGIN


@pytest.mark.parametrize(
    ("span", "pieces"),
    [
        ("staff👍", ["staff"]),
        ("tea,coffee", ["tea", "coffee"]),
        ("rooms/lobby.", ["rooms", "lobby"]),
        ("❤️ Wi-Fi", ["Wi-Fi"]),
        ("Joe's 2.5 kg C++ book", ["Joe's 2.5 kg C++ book"]),
        ("battery (6 cell)", ["battery (6 cell)"]),
        ("!", []),
    ],
)
def test_a_span_is_words_alone(span, pieces):
    assert [f"> {span}"[a:b] for a, b in words(f"> {span}", (2, len(span) + 2))] == pieces
