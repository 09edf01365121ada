"""Reads and writes OWL files, with owlready2."""

import io
import types
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import reduce
from graphlib import TopologicalSorter
from operator import and_
from pathlib import Path
from typing import Any

import owlready2

from absakit import InputError, storage
from absakit.data import existing
from absakit.progress import notice
from absakit_ontology.schema import Axiom, Class, Schema

IRI = "urn:absakit:ontology#"


def read(path: Path, report: Callable[[str], None] = notice) -> Schema:
    """`report` hears of what the file holds that can't be used as it was meant."""
    world = owlready2.World()
    ontology = world.get_ontology(IRI)
    try:
        # Ontology.load would fetch owl:imports, and import any Python module that the file names.
        with existing(path).open("rb") as file, redirect_stderr(io.StringIO()):
            ontology.graph.parse(file, default_base=IRI)
        schema = _schema(world, ontology)
        for (iri,) in world.sparql("SELECT (STR(?b) AS ?iri) { ?a owl:imports ?b }"):
            report(
                f"{path.name} has owl:imports {iri}, which is not read. Merge it into this file."
            )
        for name, count in Counter(owl_class.name for owl_class in world.classes()).items():
            if count > 1:
                report(
                    f"{name} is a class in {count} namespaces, which are read as one. Rename one."
                )
    except (owlready2.OwlReadyError, ValueError, TypeError, LookupError) as error:
        raise InputError(
            f"{path} is no readable ontology ({_innermost(error.args)}). Save it as RDF/XML."
        ) from None
    finally:
        world.close()
    if not {"Positive", "Negative"} <= schema.classes.keys():
        raise InputError(f"{path} needs the classes Positive and Negative. See docs/ontology.md.")
    return schema


def _innermost(value: Any) -> Any:
    """owlready2 prints a traceback, then wraps the parser's message in tuples."""
    return _innermost(value[-1]) if value and isinstance(value, tuple) else value


def _schema(world: Any, ontology: Any) -> Schema:
    annotations = list(world.annotation_properties())

    def annotated(owl_class: Any, name: str) -> list[str]:
        return sorted({str(v) for p in annotations if p.name == name for v in p[owl_class]})

    classes: dict[str, Class] = {}
    axioms = [
        Axiom(both, result)
        for general in ontology.general_class_axioms()
        if (both := _conjuncts(general.left_side, whole=True))
        for right in general.is_a
        for result in _conjuncts(right)
    ]
    for owl_class in world.classes():
        if not isinstance(owl_class, owlready2.ThingClass):
            continue
        name, same = owl_class.name, list(owl_class.equivalent_to)
        parents = {parent for above in [*owl_class.is_a, *same] for parent in _conjuncts(above)}
        axioms += [Axiom(both, name) for other in same if (both := _conjuncts(other, whole=True))]
        words, categories = annotated(owl_class, "lex"), annotated(owl_class, "aspect")
        twin = classes.get(name, Class())
        parents = {*parents, *twin.parents} - {"Thing"}
        classes[name] = Class(
            sorted(parents), sorted({*words, *twin.lex}), sorted({*categories, *twin.aspect})
        )
    return Schema(dict(sorted(classes.items())), sorted(axioms, key=lambda a: (a.both, a.result)))


def _conjuncts(expression: Any, *, whole: bool = False) -> list[str]:
    """The named classes of `A and B and …`. If `whole`, none unless that is all there is."""
    parts = expression.Classes if isinstance(expression, owlready2.And) else [expression]
    names = sorted(part.name for part in parts if isinstance(part, owlready2.ThingClass))
    return [] if whole and len(names) < len(parts) else names


def write(schema: Schema, path: Path, comment: str) -> None:
    """Writes RDF/XML, which Protégé opens."""
    world = owlready2.World()
    ontology = world.get_ontology(IRI)
    with ontology:
        ontology.metadata.comment.append(comment)
        for annotation in ("lex", "aspect"):
            types.new_class(annotation, (owlready2.AnnotationProperty,))
        made: dict[str, Any] = {}
        parents = {name: own.parents for name, own in schema.classes.items()}
        for name in TopologicalSorter(parents).static_order():
            own = schema.classes[name]
            made[name] = types.new_class(name, (owlready2.Thing,))
            if own.parents:
                made[name].is_a = [made[parent] for parent in own.parents]
            made[name].lex, made[name].aspect = own.lex, own.aspect
        for axiom in schema.axioms:
            both = reduce(and_, (made[name] for name in axiom.both))
            owlready2.GeneralClassAxiom(both).is_a.append(made[axiom.result])
    with storage.atomic(path) as draft, draft.open("wb") as file:
        ontology.save(file, format="rdfxml")
    world.close()
