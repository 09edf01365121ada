"""Comparisons, tuning, audits, plots and reports."""

from absakit import Component, Options, hookimpl


@hookimpl
def absa_artifacts() -> list[Component]:
    summary = "curve.png: accuracy by epoch, with the stage boundaries"
    return [Component("curve", summary, Options, f"{__name__}.plots:save_curve")]


@hookimpl
def absa_commands() -> list[Component]:
    summaries = {
        "compare": "Find out whether a curriculum really helps.",
        "tune": "Search for better options on validation data.",
        "audit": "List the labels that are most likely wrong.",
        "report": "Write an HTML page about a run, or about predictions.",
    }
    return [
        Component(name, summary, Options, f"{__name__}.commands:{name}")
        for name, summary in summaries.items()
    ]


@hookimpl
def absa_functions() -> list[Component]:
    summary = "The labels of a file that are most likely wrong"
    return [Component("audit", summary, Options, f"{__name__}.auditing:audit")]
