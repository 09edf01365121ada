"""A trained pipeline, which answers questions about texts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np

from absakit.arrays import Floats, answered
from absakit.data.languages import foreign
from absakit.data.records import NO_ASPECT, Record, Row, fields, resolve
from absakit.data.sentences import focus, sentences
from absakit.data.splits import Examples
from absakit.errors import AbsaError, InputError
from absakit.inference import arguments
from absakit.inference.experience import Experience
from absakit.inference.hybrid import Answers, Hybrid, ask, chunked, shown
from absakit.opinions import LABELS, Opinion, Span
from absakit.options import InputOptions
from absakit.progress import notice
from absakit.protocols import Extractor, Finder, Highlight

NEEDS_ASPECTS = (
    "Name the aspects (an 'aspect' column, or --aspect), or train with `absa run --extract`."
)
NEEDS_EXTRACTOR = f"No aspects were given, and this run can't find them. {NEEDS_ASPECTS}"
NOT_ENGLISH = "not English"
NONE_FOUND = "no aspect found"


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str
    aspect: str | None
    start: int | None
    end: int | None
    category: str | None
    polarity: str
    probabilities: dict[str, float]
    decided_by: str
    index: int
    """The place of the input that it answers. One input can have several predictions, or none."""
    phrase: str | None = None
    phrase_start: int | None = None
    phrase_end: int | None = None


class Predictions(list[Prediction]):
    left_out: dict[int, str]
    """The place of each input that has no prediction, with the reason."""


@dataclass(frozen=True)
class Explanation:
    """Offsets in the evidence are into `context.text`, which is what the network read."""

    prediction: Prediction
    context: Opinion
    network: list[Highlight]
    ontology: list[Highlight]
    network_says: str
    ontology_says: str | None
    reason: str


@dataclass(frozen=True)
class Model:
    hybrid: Hybrid
    extractor: Extractor | Finder | None = None
    """It may be the network itself."""
    implicit: bool = False
    """Whether it was trained on implicit aspects."""
    experience: Experience = field(default_factory=Experience)
    name: str = ""
    """What `load` opens it by, from any folder."""
    digest: str = ""
    """It changes whenever the model's answers could."""

    def predict(
        self,
        texts: Iterable[str],
        aspects: Iterable[str] | None = None,
        categories: Iterable[str | None] | None = None,
    ) -> Predictions:
        """Judges `aspects[i]` in `texts[i]`, at each occurrence. With none, it extracts them."""
        texts = arguments.listed(texts, str, "texts")
        if aspects is None and categories is not None:
            raise InputError(
                "Categories go with aspects. Give an empty aspect for an implicit one."
            )
        if aspects is None and self.extractor is None:
            raise InputError(NEEDS_EXTRACTOR)
        given = [
            [""] * len(texts)
            if values is None
            else arguments.listed(values, kind, name, len(texts))
            for values, kind, name in [
                (aspects, str, "aspects"),
                (categories, object, "categories"),
            ]
        ]
        records = [
            Record(
                f"item {n}", text, aspect, category=name if name and isinstance(name, str) else None
            )
            for n, (text, aspect, name) in enumerate(zip(texts, *given, strict=True))
        ]
        options = self.reading()
        return self._gathered([resolve(record, options) for record in records])

    def judge(self, opinions: Iterable[Opinion]) -> Predictions:
        given = arguments.opinions(opinions)
        rows = [
            Row(Record("", o.text), (o,), None if o.text.strip() else "empty text") for o in given
        ]
        return self._gathered(rows)

    def extract(self, texts: Iterable[str]) -> list[list[Span]]:
        """The aspects of each text, as offsets into it."""
        found = self._find(arguments.texts(texts))
        return [sorted({o.span for o, _ in own if o.span}) for own in found]

    def _find(self, texts: Sequence[str]) -> list[list[tuple[Opinion, Floats | None]]]:
        """Each text's opinions, with the network's probabilities if it found them itself."""
        if self.extractor is None:
            raise InputError(NEEDS_EXTRACTOR)
        if isinstance(self.extractor, Finder):
            own = self.extractor is self.hybrid.network
            found = [x for part in chunked(texts) for x in self.extractor.find(part)]
            return [[(o, odds if own else None) for o, odds in each] for each in found]
        pieces = [(n, *span) for n, text in enumerate(texts) for span in sentences(text)]
        cut = [texts[n][left:right] for n, left, right in pieces]
        spans = [x for part in chunked(cut) for x in self.extractor.extract(part)]
        opinions: list[list[tuple[Opinion, Floats | None]]] = [[] for _ in texts]
        for (n, left, _), within in zip(pieces, spans, strict=True):
            opinions[n] += [(Opinion(texts[n], left + a, left + b), None) for a, b in within]
        return opinions

    def evaluate(self, opinions: Iterable[Opinion]) -> dict[str, Any]:
        from absakit.inference.evaluation import evaluate  # which stands on this module

        return evaluate(self, Examples(arguments.opinions(opinions)))

    def explain(self, opinion: Opinion) -> Explanation:
        (opinion,) = arguments.opinions([opinion])
        if self.unfamiliar(opinion.text):
            raise InputError(advice([NOT_ENGLISH]))
        blind = Opinion(opinion.text, opinion.start, opinion.end, opinion.category)
        (context,), answers = shown(self.hybrid.network, [blind]), self.hybrid.answer([blind])
        spoke, ontology, sentence = (
            answered(answers.ontology)[0],
            self.hybrid.ontology,
            focus(blind),
        )
        shift = (context.start or 0) - (sentence.start or 0)
        words = ontology.explain(sentence) if ontology else []
        return Explanation(
            prediction=predictions([opinion], answers)[0],
            context=context,
            network=self.hybrid.network.explain(context),
            ontology=[replace(h, start=h.start + shift, end=h.end + shift) for h in words],
            network_says=LABELS[answers.network[0].argmax()],
            ontology_says=LABELS[answers.ontology[0].argmax()] if spoke else None,
            reason=answers.decisions[0].reason,
        )

    def reading(self, options: InputOptions | None = None) -> InputOptions:
        """A model that was trained on implicit aspects reads them without being asked."""
        options = InputOptions.given(options)
        inherited = self.implicit and not options.implicit
        return options.model_copy(update={"implicit": "marked"}) if inherited else options

    def locate(self, text: str, aspect: str, category: str | None = None) -> list[Opinion]:
        """An opinion for each occurrence of the aspect."""
        text, aspect = arguments.listed([text, aspect], str, "text and the aspect")
        row = resolve(Record("the text", text, aspect, category=category), self.reading())
        if row.left_out:
            raise InputError(f"Can't judge the text: {row.left_out}.")
        return list(row.opinions)

    def answer(self, rows: Sequence[Row]) -> list[tuple[Row, list[Prediction]]]:
        """Each row with its predictions, or with none and a reason, for files and lists alike."""
        wanted = (None, NO_ASPECT) if self.extractor else (None,)
        texts = {row.record.text for row in rows if row.left_out in wanted}
        refused = set(filter(self.unfamiliar, texts))
        rows = [
            replace(row, left_out=NOT_ENGLISH)
            if row.left_out in wanted and row.record.text in refused
            else row
            for row in rows
        ]
        bare = [n for n, row in enumerate(rows) if row.left_out == NO_ASPECT and self.extractor]
        found = dict(
            zip(bare, self._find([rows[n].record.text for n in bare]) if bare else [], strict=True)
        )
        for n, own in found.items():
            rows[n] = Row(rows[n].record, tuple(o for o, _ in own), None if own else NONE_FOUND)
        asked = [
            found.get(n) or [(o, None) for o in row.opinions if not row.left_out]
            for n, row in enumerate(rows)
        ]
        every = [opinion for own in asked for opinion, _ in own]
        known = [odds for own in asked for _, odds in own]
        judged = iter(
            ask(
                self.hybrid.network,
                [o for o, odds in zip(every, known, strict=True) if odds is None],
            )
        )
        network = np.reshape(
            [next(judged) if odds is None else odds for odds in known], (-1, len(LABELS))
        )
        said = iter(predictions(every, self.hybrid.answer(every, network)))
        return [(row, [next(said) for _ in own]) for row, own in zip(rows, asked, strict=True)]

    def unfamiliar(self, text: str) -> bool:
        return self.experience.english_only and foreign(text)

    def _gathered(self, rows: Sequence[Row]) -> Predictions:
        answers = list(enumerate(self.answer(rows)))
        result = Predictions(replace(p, index=n) for n, (_, said) in answers for p in said)
        result.left_out = {n: row.left_out for n, (row, _) in answers if row.left_out}
        if counts := Counter(why for why in result.left_out.values() if why != NONE_FOUND):
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
            notice(f"No prediction for: {reasons}. See `.left_out`. {advice(counts)}".strip())
        return result

    def __reduce__(self) -> NoReturn:
        raise AbsaError("A model can't be pickled. Pass its folder, and call absakit.load there.")


def advice(reasons: Iterable[str]) -> str:
    """The remedy for rows that were left out, where the reason does not say it."""
    remedy = (
        "This model knows only English. For other languages, use the model `multilingual`, or "
        "train with --from multilingual."
    )
    return remedy if NOT_ENGLISH in reasons else ""


def predictions(opinions: Sequence[Opinion], answers: Answers) -> list[Prediction]:
    best, rounded = answers.final.argmax(1).tolist(), answers.final.round(6).tolist()
    return [
        Prediction(
            **fields(replace(opinion, polarity=LABELS[label])),
            probabilities=dict(zip(LABELS, row, strict=True)),
            decided_by=decision.by,
            index=index,
        )
        for index, (opinion, label, row, decision) in enumerate(
            zip(opinions, best, rounded, answers.decisions, strict=True)
        )
    ]
