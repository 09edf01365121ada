"""Active selection: which unlabelled rows are most worth labelling next."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import log
from statistics import fmean
from typing import Any, Literal

from pydantic import Field

from absakit.data import Account, StrPath, fields, focus
from absakit.data.records import NO_ASPECT, Row
from absakit.data.sources import opened, refuse_ignored
from absakit.data.writing import Choosable, beside
from absakit.errors import InputError
from absakit.inference import arguments
from absakit.inference.answering import chunks
from absakit.inference.model import NEEDS_ASPECTS, NONE_FOUND, Model, Prediction, advice
from absakit.opinions import LABELS, Opinion
from absakit.options import InputOptions, Options
from absakit.progress import notice, task

HALF_DIFFICULTY = 20
"""The sentence length, in words, that counts as a difficulty of one half."""
SILENT = 0.2
"""The uncertainty of a text in which nothing was found."""
SHORTLIST = 10
"""How many times as many picks as were asked for are kept, to choose varied ones from."""


class Ranking(Options):
    n: int = Field(ge=1)
    by: Literal["entropy", "margin"]
    difficulty: float = Field(ge=-1, le=1)


@dataclass(frozen=True)
class Pick:
    worth: float
    row: Row
    said: Sequence[Prediction]
    whole: bool = False
    """Whether it is a text, and not one given aspect."""

    @property
    def key(self) -> int:
        places = () if self.whole else (self.said[0].start, self.said[0].category)
        return hash((self.row.record.text, *places))


def suggest(
    model: Model,
    path: StrPath,
    n: int,
    *,
    by: Literal["entropy", "margin"] = "entropy",
    difficulty: float = 0.2,
    options: InputOptions | None = None,
) -> list[dict[str, Any]]:
    """The rows of the `n` picks that are most worth labelling, best first.

    A pick is an aspect that the file gives, with an empty `polarity` to fill. Where it gives none,
    a pick is a text with each opinion that the model finds, to correct and to mark as `checked`.

    A pick's worth is `(1 - |w|) * uncertainty + w * length`, where `w` is `difficulty` and both
    terms lie in [0, 1]. A negative weight prefers easy ones.
    """
    options = arguments.one(model, Model, "The model").reading(options)
    ranking = Ranking.parse({"n": n, "by": by, "difficulty": difficulty}, "")
    account, seen = Account(), set[int]()

    def picks(rows: Iterable[Row]) -> Iterator[Pick]:
        with task("Ranking") as advance:
            for chunk in chunks(map(_unless_labelled, rows)):
                for given, (row, said) in zip(chunk, model.answer(chunk), strict=True):
                    if given.left_out == NO_ASPECT and row.left_out in (None, NONE_FOUND):
                        row, text = replace(row, left_out=None), row.record.text
                        own = [Pick(_worth(text, said, ranking), row, said, whole=True)]
                    else:
                        own = [Pick(_worth(_sentence(p), [p], ranking), row, [p]) for p in said]
                    new = [pick for pick in own if pick.key not in seen]
                    seen.update(pick.key for pick in new)
                    account.add(replace(row, left_out="repeated") if own and not new else row)
                    yield from new
                advance(len(chunk))

    with opened(path, options) as source:
        refuse_ignored(options, source.ignores | {"labels"}, f"picking from {source.format} files")
        best = heapq.nlargest(SHORTLIST * n, picks(source.rows()), key=lambda pick: pick.worth)
    left_out = f"Left out: {account.reasons()}. {advice(account.left_out)}".strip()
    if not seen:
        hint = "" if model.extractor else f" {NEEDS_ASPECTS}"
        raise InputError(f"{path} has no unlabelled row with an aspect. {left_out}{hint}")
    notice(f"Ranked {account.used:,} of {account.rows:,} rows. {left_out}")
    categories = sorted({p.category for pick in best for p in pick.said if p.category})
    return [row for pick in islice(_varied(best), n) for row in _rows(pick, categories)]


def _varied(picks: Sequence[Pick]) -> Iterator[Pick]:
    """A text loses up to half its worth, by the share of its words that earlier ones had."""
    heap, met = [(-pick.worth, place) for place, pick in enumerate(picks)], set[str]()
    while heap:
        pick = picks[place := heapq.heappop(heap)[1]]
        words = set(re.findall(r"\w+", pick.row.record.text.casefold()) if pick.whole else ())
        now = abs(pick.worth) * len(words & met) / max(1, len(words)) / 2 - pick.worth
        if heap and (now, place) > heap[0]:
            heapq.heappush(heap, (now, place))
        else:
            met |= words
            yield pick


def _unless_labelled(row: Row) -> Row:
    return replace(row, left_out="labelled") if (row.record.polarity or "").strip() else row


def _sentence(said: Prediction) -> str:
    return focus(Opinion(said.text, said.start, said.end)).text


def _worth(text: str, said: Sequence[Prediction], ranking: Ranking) -> float:
    doubt, words = fmean([_uncertainty(p, ranking.by) for p in said] or [SILENT]), len(text.split())
    length = words / (words + HALF_DIFFICULTY)
    return (1 - abs(ranking.difficulty)) * doubt + ranking.difficulty * length


def _rows(pick: Pick, categories: Sequence[str]) -> Iterator[dict[str, Any]]:
    """They have one label column, and nothing that would pass for a finished prediction."""
    record, polarity = pick.row.record, Choosable("polarity", LABELS)
    theirs = {name: cell for name, cell in record.kept().items() if name not in record.understood}
    after = {"worth": round(pick.worth, 6)} | (
        {"review_id": record.review} if record.review else {}
    )
    if not pick.whole:
        (p,) = pick.said
        ours = fields(Opinion(p.text, p.start, p.end, p.category))
        ours = {polarity if name == polarity else name: cell for name, cell in ours.items()}
        ours |= {"probabilities": p.probabilities, "predicted": p.polarity, "partial": True}
        yield beside(theirs, ours | after)
        return
    # With no ends, a corrected aspect or phrase is simply looked for near the old one.
    names = ["aspect", "phrase", polarity, Choosable("category", categories)]
    names += [Choosable("checked", ("yes", "no")), "start", "phrase_start"]
    for said in (*pick.said,) or (None,):
        ours = {"text": record.text} | {name: getattr(said, name, None) for name in names}
        ours |= {"aspect": "NULL"} if said and not (said.aspect or said.phrase) else {}
        yield ours | beside(theirs, ours | after)


def _uncertainty(prediction: Prediction, by: str) -> float:
    ranked = sorted(prediction.probabilities.values(), reverse=True)
    if by == "margin":
        return 1 - (ranked[0] - ranked[1])
    return -sum(p * log(p) for p in ranked if p > 0) / log(len(ranked))
