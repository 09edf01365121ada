"""From an export of reviews to answers: topics, groups, changes and ratings, as a report."""

from absakit import Component, Options, hookimpl


@hookimpl
def absa_commands() -> list[Component]:
    summary = "Turn an export of reviews into a report."
    return [Component("analyse", summary, Options, f"{__name__}.commands:analyse")]


@hookimpl
def absa_functions() -> list[Component]:
    summaries = {
        "analyse": "Find the opinions in a file or table of reviews, and write the report",
        "summarise": "Write the same report's page, from a file of predictions",
    }
    return [
        Component(name, summary, Options, f"{__name__}.analysis:{name}")
        for name, summary in summaries.items()
    ]
