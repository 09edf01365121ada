"""The XML of SemEval 2014, 2015 and 2016, and of MAMS."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import IO, Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from absakit import InputError
from absakit.data import Record
from absakit_datasets import columns, flat
from absakit_datasets.text import TextFile

MAX_DEPTH = 100
_FIELDS = {"text": "text", "aspect": "target", "start": "from", "end": "to"}
_FIELDS |= {name: name for name in ("category", "polarity", "phrase", "phrase_start", "phrase_end")}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class SemEval(TextFile):
    ignores = ("columns", "sheet", "encoding")  # XML declares its own

    def claim(self) -> int:
        looks = re.match(r"<(\?xml|!DOCTYPE|!--|(\w+:)?(Reviews|sentences)\b)", self.head, re.I)
        return 4 if looks or self.named(".xml") else 0

    def records(self) -> Iterator[Record]:
        name = self.path.name
        try:
            with self.path.open("rb") as file:
                yield from self._walk(iterparse(file, ("start", "end")))
        except DefusedXmlException:
            raise InputError(
                f"{name} declares XML entities, which are refused. Remove them."
            ) from None
        except (ParseError, ValueError, LookupError) as error:
            raise InputError(f"{name} is not well-formed XML: {error}. Mend it there.") from None

    def _walk(self, events: Iterable[tuple[str, Element]]) -> Iterator[Record]:
        path: list[Element] = []
        review, reviews, sentences, texts = None, 0, 0, list[Record]()
        for event, element in events:
            tag = _name(element.tag)
            if event == "start":
                path.append(element)
                if len(path) > MAX_DEPTH:
                    raise InputError(
                        f"{self.path.name} nests past the limit of {MAX_DEPTH} levels."
                    )
                if tag == "review":
                    reviews += 1
                    review = _attributes(element).get("rid") or str(reviews)
                continue
            path.pop()
            if tag == "sentence":
                sentences += 1
                where = f"sentence {_attributes(element).get('id', sentences)}"
                text = "".join(t for e in element if _name(e.tag) == "text" for t in e.itertext())
                found = self._opinions(element, Record(where, text, review=review))
                if review:
                    texts += found  # until it is known whether the review has opinions of its own
                else:
                    yield from found
            if tag == "review":
                whole = " ".join({own.where: own.text for own in texts}.values())
                above = self._opinions(element, Record(f"review {review}", whole, review=review))
                labelled = above[0].aspect is not None
                yield from (own for own in texts if not labelled or own.aspect is not None)
                yield from above if labelled else []
                texts = []
            if tag in ("sentence", "review") and path:
                path[-1].remove(element)  # so that memory stays flat
            review = None if tag == "review" else review
        if not sentences:
            raise InputError(f"{self.path.name} has no <sentence>. Give SemEval or MAMS XML.")

    def _opinions(self, holder: Element, bare: Record) -> list[Record]:
        """Those of a sentence, or of a whole review as in 2016's subtask 2."""
        # 2014's categories repeat its terms' opinions, so they count only as implicit aspects.
        tags = {"opinion", "aspectterm", *(["aspectcategory"] if self.options.implicit else [])}
        found = []
        for opinion in (e for e in holder.iter() if _name(e.tag) in tags):
            given = _attributes(opinion)
            given |= {"text": bare.text, "target": given.get("target", given.get("term", "NULL"))}
            fields = {field: key for field, key in _FIELDS.items() if key in given}
            record = columns.record(bare.where, given, fields)
            found.append(
                replace(record, review=bare.review, columns=_cells(opinion), understood=())
            )
        return found or [replace(bare, columns=_cells(holder))]


def _name(tag: str) -> str:
    return tag.rpartition("}")[2].casefold()


def _cells(element: Element) -> dict[str, str]:
    """A table's other columns, as `write` keeps them."""
    return {e.get("name", ""): e.get("value", "") for e in element if _name(e.tag) == "cell"}


def _attributes(element: Element) -> dict[str, str]:
    return {_name(key): value for key, value in element.items()}


def write(rows: Iterable[Mapping[str, Any]], names: Sequence[str], out: IO[bytes]) -> None:
    def given(row: Mapping[str, Any]) -> dict[str, str]:
        return {
            key: str(row[f]) for f, key in _FIELDS.items() if f != "text" and row.get(f) is not None
        }

    def sentence_of(numbered: tuple[int, Mapping[str, Any]]) -> Any:
        """Opinions on one text share a sentence. A row that holds none has its own."""
        number, row = numbered
        return row["text"], row.get("review_id"), None if given(row) else number

    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<sentences>\n')
    others = [name for name in names if name not in (*_FIELDS, "review_id")]
    for number, ((text, review_id, _), group) in enumerate(
        groupby(enumerate(rows), sentence_of), 1
    ):
        top = sentence = Element("sentence", id=str(number))
        if review_id:
            top = Element("Review", rid=str(review_id))
            SubElement(top, "sentences").append(sentence)
        SubElement(sentence, "text").text = text
        opinions = SubElement(sentence, "Opinions")
        for _, row in group:
            holder = SubElement(opinions, "Opinion", given(row)) if given(row) else sentence
            for name in (name for name in others if row.get(name) is not None):
                SubElement(holder, "cell", name=name, value=str(flat.cell(row[name])))
        indent(top)
        if _NOT_XML.search(written := tostring(top, "unicode")):
            raise InputError(f"Text {number} has a control character. XML can't; write .jsonl.")
        # A parser would turn a bare carriage return into a line feed.
        out.write(written.replace("\r", "&#13;").encode() + b"\n")
    out.write(b"</sentences>\n")
