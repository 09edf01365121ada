"""Comparisons, tuning, plots and reports."""

from absakit import Component, Options, hookimpl


@hookimpl
def absa_artifacts() -> list[Component]:
    summary = "curve.png: accuracy by epoch, with the stage boundaries"
    return [Component("curve", summary, Options, f"{__name__}.plots:save_curve")]
