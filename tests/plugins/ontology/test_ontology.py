import json
import shutil
from pathlib import Path

import numpy as np
import owlready2
import pytest
from support import QUICK, SAMPLE, absa, absa_json, json_lines, write

import absakit
from absakit import Opinion
from absakit_ontology import RESTAURANT, OntologyOptions, owl
from absakit_ontology.learning import learn
from absakit_ontology.reasoner import Reasoner
from absakit_ontology.schema import Class, Schema


@pytest.fixture(scope="module")
def schema():
    return owl.read(RESTAURANT)


def says(reasoner, marked, category=None):
    start, end = marked.index("["), marked.index("]") - 1
    text = marked.replace("[", "").replace("]", "")
    return reasoner.read(Opinion(text, start, end, category)).polarity


@pytest.mark.parametrize(
    ("text", "polarity"),
    [
        ("The [thing] was awful", "negative"),
        ("Delicious [pizzas]", "positive"),
        ("A delicious [waiter]", None),
        ("Cold [beer]", "positive"),
        ("Cold [pizza]", "negative"),
        ("The [thin crust pizza] was cold", "negative"),
        ("The [food] wasn’t very good", "negative"),
        ("Another good [meal]", "positive"),
        ("The [soup] is to die for", "positive"),
        ("You can't go wrong with the [soup]", "positive"),
        ("Great [food] but rude staff", "positive"),
        ("Great food but rude [staff]", "negative"),
        ("The [soup] was great and the service was awful", "positive"),
        ("The [soup] was tasty but overpriced", None),
        ("The [soup] was okay", None),
        ("I expected a great [soup]", None),
    ],
)
def test_reading(schema, text, polarity):
    assert says(Reasoner(schema), text) == polarity


def test_the_category_tells_the_targets_class_except_in_the_authors_reading(schema):
    clause, whole = Reasoner(schema), Reasoner(schema, whole_sentence=True)
    assert says(clause, "Delicious [zorb]", "FOOD#QUALITY") == "positive"
    assert says(whole, "Delicious [zorb]", "FOOD#QUALITY") is None
    assert says(whole, "Great [food] but awful staff") is None


@pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java")
@pytest.mark.slow
def test_the_closure_agrees_with_hermit(schema):
    world = owlready2.World()
    with RESTAURANT.open("rb") as file:
        ontology = world.get_ontology(owl.IRI).load(fileobj=file)
    words = ["Cold", "Warm", "Small", "Long", "Cheap"]
    pairs = [(word, target) for word in words for target in sorted(schema.entities)]
    with ontology:
        made = [type(f"{a}_{b}", (ontology[a], ontology[b]), {}) for a, b in pairs]
        owlready2.sync_reasoner_hermit(world, debug=0)
    for pair, both in zip(pairs, made, strict=True):
        inferred = {ancestor.name for ancestor in both.ancestors()}
        assert inferred & {"Positive", "Negative"} == schema.closure(pair) & {
            "Positive",
            "Negative",
        }


def test_check_finds_slips_and_the_reasoner_mends_a_misplaced_class(schema):
    assert "No slips" in absa("ontology check").stdout
    slip = {
        "ServicePositiveAction": Class(["Negative"]),
        "Hug": Class(["ServicePositiveAction"], ["hug"]),
    }
    slip |= {"Both": Class(["Positive", "Negative"]), "Ironic": Class(["Negative"], ["great"])}
    owl.write(Schema(schema.classes | slip, []), Path("a.owl"), "")
    found = absa("ontology check a.owl", status=1).stdout
    assert all(word in found for word in ("ServicePositiveAction", "Both is both", "'great'"))
    assert says(Reasoner(owl.read(Path("a.owl"))), "They hug [you]") == "positive"


def test_an_ontology_file_runs_no_code_and_fetches_nothing(schema):
    extra = '<python_module xmlns="http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#">'
    extra += 'no_such_module</python_module><owl:imports rdf:resource="file:///absent.owl"/>'
    path = write(
        "a.owl", RESTAURANT.read_text().replace("</owl:Ontology>", extra + "</owl:Ontology>")
    )
    assert "no_such_module" in path.read_text()
    assert owl.read(path) == schema
    assert "no readable ontology" in absa("ontology check", write("b.owl", "<a"), status=2).stderr


def test_learning_finds_all_three_types_of_word():
    facts = [
        ("snig", "FOOD", "positive"),
        ("snig", "DRINKS", "positive"),
        ("great", "FOOD", "negative"),
    ]
    facts += [("frob", "FOOD", "negative"), ("frob", "DRINKS", "positive")]
    names = {"FOOD": "soup", "DRINKS": "beer"}
    opinions = [
        Opinion(f"{names[kind]} {word} {n}", 0, 4, f"{kind}#X", label)
        for word, kind, label in facts
        for n in range(12)
    ]
    reasoner = Reasoner(learn(opinions, OntologyOptions()))
    assert [reasoner.read(o).polarity for o in opinions] == [o.polarity for o in opinions]


@pytest.mark.slow
def test_a_learned_file_opens_and_is_sound():
    absa("ontology learn -o mine.owl --train", SAMPLE / "train.csv")
    absa("ontology check mine.owl")
    figures = absa_json("ontology evaluate --ontology mine.owl", SAMPLE / "train.csv")
    assert figures["coverage"] > 0.2
    assert figures["accuracy"] > 0.85


@pytest.mark.parametrize(
    "template", ["The {} is {} on this laptop, number {}", "Le {} est {} ici, numéro {}"]
)
def test_the_restaurant_ontology_stays_out_of_other_data(template):
    things = ["screen", "keyboard"] if "laptop" in template else ["service", "menu"]
    words = (
        [("great", "positive"), ("bad", "negative")]
        if "laptop" in template
        else [("bon", "pos"), ("nul", "neg")]
    )
    rows = [
        json.dumps({"text": template.format(thing, word, n), "aspect": thing, "label": label})
        for thing in things
        for word, label in words
        for n in range(10)
    ]
    run = absakit.run(QUICK, train=write("a.jsonl", "\n".join(rows)), router="ontology-first")
    assert run.metrics["ontology"]["coverage"] == 0
    assert run.load().predict(["Great food"], ["food"])[0].decided_by == "network"


def test_the_authors_reading_agrees_with_their_reasoner(semeval):
    test = semeval / "EN_REST_SB1_TEST.xml.gold"
    absa("ontology evaluate --ontology heracles --reading sentence -o said.jsonl", test)
    ours = [row["decision"] for row in json_lines(Path("said.jsonl").read_text())]
    theirs = (semeval / "ontology-decisions-2016.txt").read_text().split()
    assert np.mean([a == b for a, b in zip(ours, theirs, strict=True)]) >= 0.9
