"""Figures, drawn without pyplot, so that they touch no global state."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from absakit import LABELS, storage
from absakit_cli.terminal import printable

COLOURS = {"positive": "#2a8a62", "negative": "#c8463c", "neutral": "#9aa0a8"}
CURVES = {
    "in_sample": ("in sample", "#9aa0a8"),
    "validation": ("validation", "#e09a1b"),
    "test": ("out of sample", "#2f62c8"),
}


def _axes(width: float, height: float) -> tuple[Figure, Any]:
    figure = Figure((width, height), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def curve(metrics: Mapping[str, Any]) -> Figure:
    """The paper's figures 1 to 3."""
    figure, axes = _axes(6.4, 3.6)
    points = metrics["curve"]
    for end in list(accumulate(stage["epochs"] for stage in metrics["stages"]))[:-1]:
        axes.axvline(end + 0.5, color="#d5d8dc", linewidth=1)
    for key, (label, colour) in CURVES.items():
        if key in points[0]:
            epochs = range(1, len(points) + 1)
            axes.plot(epochs, [point[key] for point in points], ".-", color=colour, label=label)
    if kept := metrics["kept_epoch"]:
        score = points[kept - 1]["validation"]
        axes.plot(kept, score, "o", mfc="none", mec="k", ms=10, label="kept")
    axes.set(xlabel="epoch (grey lines divide the stages)", ylabel="accuracy")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    return figure


def save_curve(folder: Path, metrics: Mapping[str, Any]) -> None:
    with storage.atomic(folder / "curve.png") as draft:
        curve(metrics).savefig(draft, format="png")


def buckets(stages: Sequence[Mapping[str, Any]]) -> Figure:
    figure, axes = _axes(4.6, 3.6)
    below = np.zeros(len(stages))
    for label in LABELS:
        counts = [stage["labels"][label] for stage in stages]
        axes.bar(range(1, len(stages) + 1), counts, bottom=below, color=COLOURS[label], label=label)
        below += counts
    axes.set(xlabel="stage", ylabel="opinions")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def differences(rows: Sequence[Mapping[str, Any]]) -> Figure:
    """Each arm's difference from the baseline, with its interval."""
    figure, axes = _axes(7.5, 1 + 0.3 * len(rows))
    axes.axvline(0, color="#9aa0a8", linewidth=1)
    for place, row in enumerate(rows):
        colour = COLOURS[{"helps": "positive", "hurts": "negative"}.get(row["verdict"], "neutral")]
        axes.plot([100 * row["low"], 100 * row["high"]], [place] * 2, color=colour, linewidth=2)
        axes.plot(100 * row["difference"], place, "o", color=colour)
    axes.set_yticks(range(len(rows)), [printable(row["arm"]) for row in rows], parse_math=False)
    metric = rows[0]["metric"]
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=f"points of {metric} against the baseline")
    return figure
