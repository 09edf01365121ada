"""A report's content, which the page, the workbook and the JSON all show."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from absakit import LABELS
from absakit_analysis.figures import Figures
from absakit_analysis.findings import Finding, findings
from absakit_analysis.reviews import Export
from absakit_analysis.topics import Topics, subject


@dataclass
class Report:
    export: Export
    model: str | None
    """None where the opinions came in a file."""
    topics: Topics
    figures: Figures

    @cached_property
    def findings(self) -> list[Finding]:
        return findings(self.figures)

    @cached_property
    def opinions(self) -> int:
        return sum(len(review.opinions) for review in self.figures.reviews)

    @cached_property
    def commonest(self) -> dict[str, list[str]]:
        """What each topic has gathered, so that a reader can see if its name is deserved."""
        said = {topic: Counter[str]() for topic in self.figures.topics}
        for review in self.figures.reviews:
            for opinion, topic in zip(review.opinions, review.topics, strict=True):
                said[topic][subject(opinion)] += 1
        return {topic: [x for x, _ in own.most_common(6)] for topic, own in said.items()}

    @cached_property
    def notes(self) -> list[str]:
        """Where the figures come from, and what they leave out."""
        figures, left_out, facets = self.figures, self.export.left_out, self.figures.facets
        read, silent = len(figures.reviews), sum(not review.opinions for review in figures.reviews)
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in left_out.items())
        notes = [
            f"{read:,} of the {read + left_out.total():,} rows in {self.export.name} count as "
            f"reviews. Left out: {reasons or 'none'}.",
            f"The model {self.model} found the opinions." if self.model else
            "The opinions are those in the file.",
            f"There are {self.opinions:,} opinions, and {silent:,} reviews have none.",
        ]  # fmt: skip
        if copies := read - len({(x.text, repr(x.cells)) for x in figures.reviews}):
            notes[0] += (
                f" {copies:,} repeat an earlier row in every cell, and each counts. If they are "
                "copies, remove them: they make differences look surer than they are."
            )
        for kind, facet in [("date", facets.period), ("rating", facets.rating)]:
            if facet:
                missing = figures.values(facet).count(None)
                notes.append(
                    f"The {kind}s are from the column {facet.column!r}."
                    + f" Reviews with no {kind} that could be read: {missing:,}." * bool(missing)
                )
        return notes + facets.notes

    def summary(self) -> dict[str, Any]:
        figures, facets = self.figures, self.figures.facets
        return {
            "model": self.model,
            "reviews": len(figures.reviews),
            "opinions": self.opinions,
            "left_out": dict(self.export.left_out),
            "columns": {k: x and x.column for k, x in vars(facets).items() if k != "notes"},
            "findings": [f"{finding.headline} {finding.detail}" for finding in self.findings],
            "topics": [
                {"name": topic, "reviews": figures.share(topic).reviews}
                | {label: figures.share(topic, label).reviews for label in LABELS}
                for topic in figures.topics
            ],
            "groups": [
                {"group": x.where, "topic": x.topic, "polarity": x.polarity, **x.own._asdict()}
                | {"higher": x.higher}
                for x in figures.groups
                if x.clear
            ],
            "changes": [
                {"topic": x.topic, "period": x.where, **x.own._asdict()}
                | {"direction": "worse" if x.higher else "better"}
                for x in figures.changes
            ],
            "ratings": [link._asdict() for link in figures.links],
        }
