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
from absakit.rows import Record
from absakit_datasets import columns
from absakit_datasets.text import TextFile

MAX_DEPTH = 100
_FIELDS = {"text": "text", "aspect": "target", "start": "from", "end": "to"}
_FIELDS |= {"category": "category", "polarity": "polarity"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class SemEval(TextFile):
    def claim(self) -> int:
        looks = re.match(r"<(\?xml|!DOCTYPE|!--|(\w+:)?(Reviews|sentences)\b)", self.head, re.I)
        return 4 if looks or (self.encoding and self.named(".xml")) else 0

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
        review, reviews, sentences = None, 0, 0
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
                yield from self._sentence(element, sentences, review)
            if tag in ("sentence", "review") and path:
                path[-1].remove(element)  # so that memory stays flat
            review = None if tag == "review" else review
        if not sentences:
            raise InputError(f"{self.path.name} has no <sentence>. Give SemEval or MAMS XML.")

    def _sentence(self, sentence: Element, number: int, review: str | None) -> Iterator[Record]:
        where = f"sentence {_attributes(sentence).get('id', number)}"
        text = "".join(t for e in sentence if _name(e.tag) == "text" for t in e.itertext())
        # 2014's categories repeat its terms' opinions, so they count only as implicit aspects.
        tags = {"opinion", "aspectterm", *(["aspectcategory"] if self.options.implicit else [])}
        opinions = [_attributes(e) for e in sentence.iter() if _name(e.tag) in tags]
        if not opinions:
            yield Record(where, text, review=review)
        for given in opinions:
            given |= {"text": text, "target": given.get("target", given.get("term", "NULL"))}
            row = {key: given.get(key) for key in _FIELDS.values()}
            fields = {field: key for field, key in _FIELDS.items() if key in given}
            yield replace(
                columns.record(where, row, fields), review=review, columns={}, understood=()
            )


def _name(tag: str) -> str:
    return tag.rpartition("}")[2].casefold()


def _attributes(element: Element) -> dict[str, str]:
    return {_name(key): value for key, value in element.items()}


def write(rows: Iterable[Mapping[str, Any]], names: Sequence[str], out: IO[bytes]) -> None:
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<sentences>\n')
    by_text = groupby(rows, lambda row: (row["text"], row.get("review_id")))
    for number, ((text, review_id), group) in enumerate(by_text, 1):
        if _NOT_XML.search(text):
            raise InputError(f"Text {number} has a control character. XML can't; write .jsonl.")
        top = sentence = Element("sentence", id=str(number))
        if review_id:
            top = Element("Review", rid=str(review_id))
            SubElement(top, "sentences").append(sentence)
        SubElement(sentence, "text").text = text
        opinions = SubElement(sentence, "Opinions")
        for row in group:
            given = {
                key: row[f] for f, key in _FIELDS.items() if f != "text" and row[f] is not None
            }
            if given:
                SubElement(opinions, "Opinion", {key: str(value) for key, value in given.items()})
        indent(top)
        # A parser would turn a bare carriage return into a line feed.
        out.write(tostring(top, "unicode").replace("\r", "&#13;").encode() + b"\n")
    out.write(b"</sentences>\n")
