"""Prints figures as tables."""

from collections.abc import Mapping
from typing import Any

from absakit import LABELS
from absakit_cli.terminal import accuracy, out, percent, print_table

Figures = Mapping[str, Any]


def left_out(summary: Figures) -> str:
    return ", ".join(f"{n:,} {reason}" for reason, n in summary["left_out"].items()) or "none"


def print_data(title: str, summaries: Mapping[str, Figures]) -> None:
    rows = [
        [
            name,
            s.get("rows", "–"),
            s["opinions"],
            *s["labels"].values(),
            s["offsets_moved"],
            left_out(s),
        ]
        for name, s in summaries.items()
    ]
    print_table(title, ["", "rows", "opinions", *LABELS, "offsets moved", "left out"], rows)


def print_scores(figures: Figures) -> None:
    parts = {
        "majority": "majority class",
        "network": "network",
        "ontology": "ontology",
        "test": "hybrid",
        "unseen": "hybrid, on texts not seen in training",
        "implicit": "implicit aspects",
    }
    rows = [
        [name, s["n"], accuracy(s), percent(s["macro_f1"]), percent(s.get("coverage", 1.0))]
        for key, name in parts.items()
        if (s := figures.get(key))
    ]
    title = f"On {figures['test']['n']:,} test opinions"
    print_table(title, ["", "n", "accuracy [95%]", "macro-F1", "coverage"], rows)
    if (seen := figures.get("seen_in_training")) is None:
        out.print("This run has format 1, so it can't tell which of these texts it trained on.\n")
    elif seen["texts"]:
        out.print(
            f"{seen['texts']:,} of these texts, with {seen['opinions']:,} opinions, also occur in "
            "training. Quote the figure on those not seen.\n"
        )
    if foreign := figures.get("not_english"):
        out.print(
            f"{foreign:,} of these opinions are not in English, so `predict` leaves them out.\n"
        )
    if extraction := figures.get("extraction"):
        print_table(
            "Aspect extraction, on exact spans", extraction, [map(percent, extraction.values())]
        )


def print_classes(scores: Figures) -> None:
    rows = [
        [label, *(percent(own[key]) for key in ("precision", "recall", "f1")), *said]
        for (label, own), said in zip(scores["classes"].items(), scores["confusion"], strict=True)
    ]
    header = [
        "true label",
        "precision",
        "recall",
        "F1",
        *(f"said {label[:3]}." for label in LABELS),
    ]
    print_table("Each class, and the confusion matrix", header, rows)


def print_run(metrics: Figures) -> None:
    data, network = metrics["data"], metrics["network"]
    print_data(data["name"], {k: data[k] for k in ("train", "validation", "test") if data.get(k)})
    stages = [
        [number, stage["size"], *stage["labels"].values(), stage["epochs"]]
        for number, stage in enumerate(metrics["stages"], 1)
    ]
    print_table("Stages", ["stage", "size", *LABELS, "epochs"], stages)
    print_scores(metrics)
    kept = "that it started from, since no epoch did better"
    if epoch := metrics["kept_epoch"]:
        kept = f"of epoch {epoch} (stage {metrics['curve'][epoch - 1]['stage']})"
    out.print(
        f"Kept the network {kept}: "
        f"{accuracy(network, 'in_sample_accuracy')} in sample. "
        f"The last network scores {accuracy(network, 'last_accuracy')}.\n"
        f"Test texts that also occur in training: {data['test_texts_in_training']:,}.\n"
        "Seconds: " + ", ".join(f"{name} {s:.1f}" for name, s in metrics["seconds"].items()) + "."
    )
