import pytest
from hypothesis import given
from hypothesis import strategies as st

from absakit import Opinion
from absakit.data.sentences import focus, sentences


@pytest.mark.parametrize("filler", ["We came on a Monday. " * 120, "and so on " * 200])
def test_an_aspect_far_into_a_review_keeps_its_own_context(filler):
    text = filler + "But the wine was sour."
    narrowed = focus(Opinion(text, text.index("wine"), text.index("wine") + 4))
    assert narrowed.aspect == "wine"
    assert narrowed.text.endswith("the wine was sour.")
    assert len(narrowed.text) < 130


texts = st.lists(st.text(max_size=8) | st.sampled_from([". ", "\n\n", "A b" * 99, "! "])).map(
    "".join
)


@given(texts.filter(bool), st.data())
def test_narrowing_never_changes_the_aspect(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    opinion = Opinion(text, start, data.draw(st.integers(start + 1, len(text))))
    assert focus(opinion).aspect == opinion.aspect


@given(texts)
def test_sentences_lose_only_white_space(text):
    assert "".join("".join(text[a:b] for a, b in sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "kept",
    ["The soup? Awful.", "I had the soup. It was awful.", "The soup was approx. twice as salty."],
)
def test_a_thought_that_goes_on_is_not_cut(kept):
    text = f"We came at six. {kept} The staff were kind."
    assert focus(Opinion(text, text.index("soup"), text.index("soup") + 4)).text == kept
