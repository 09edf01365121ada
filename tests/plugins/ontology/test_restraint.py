"""The ontology keeps quiet where it would mislead, and says what it can't read."""

import pytest
from support import WORDS, absa, write

import absakit
from absakit_ontology import RESTAURANT


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return absakit.run(WORDS, router="ontology-first", out=tmp_path_factory.mktemp("run")).load()


def says(model, text, aspect):
    return model.explain(model.locate(text, aspect)[0]).ontology_says


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("The lamb is without a doubt excellent", "lamb"),
        ("I can't recommend the pizza enough", "pizza"),
        ("The staff couldn't be friendlier", "staff"),
    ],
)
def test_a_negation_that_stresses_praise_is_no_complaint(model, text, aspect):
    assert says(model, text, aspect) in ("positive", None)
    assert says(model, "I can't recommend the pizza", "pizza") == "negative"
    assert says(model, "The soup was not good enough", "soup") == "negative"


def test_it_speaks_only_of_aspects_that_it_knows_or_was_validated_on(model):
    assert says(model, "The soup is awful", "soup") == "negative"
    assert says(model, "The bluetooth is awful", "bluetooth") is None


@pytest.mark.parametrize(
    ("before", "added", "cause"),
    [
        ("</owl:Ontology>", '<owl:imports rdf:resource="urn:more"/>', "urn:more"),
        ("</rdf:RDF>", '<owl:Class rdf:about="urn:other#Cold"/>', "Cold is a class in 2"),
    ],
)
def test_imports_and_clashing_names_are_reported(before, added, cause):
    path = write("a.owl", RESTAURANT.read_text().replace(before, added + before))
    assert cause in absa("ontology check", path, status=1).stdout
    labelled = write("a.csv", "text,aspect,label\nCold soup,soup,neg\n")
    done = absa("ontology evaluate --ontology", path, labelled)
    assert cause in done.stderr
    assert "decides 100.0%" in done.stdout
