"""Ready models. Each is a run's folder without the graphs, which are made on first use."""

from functools import partial
from pathlib import Path

from absakit import Component, Options, hookimpl

SUMMARIES = {
    "general": "Finds and judges opinions in English reviews of anything",
    "general-fast": "The same, several times as fast and a little less accurate",
    "multilingual": "For reviews in other languages",
}


@hookimpl
def absa_models() -> list[Component]:
    return [
        Component(name, summary, Options, partial(Path(__file__).with_name, name))
        for name, summary in SUMMARIES.items()
    ]
