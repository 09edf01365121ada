"""A network's first weights: drawn from the seed, or taken over from an earlier run."""

from typing import Any

from absakit.data import Examples
from absakit.errors import InputError
from absakit.inference.hybrid import shown
from absakit.inference.saving import folder_of, manifest_of
from absakit.training.config import Config


def prepare(network: Any, train: Examples, config: Config, part: str) -> None:
    """`part` is the network's folder in a saved model. One that the earlier run lacks is new."""
    run = config.general.start_from
    earlier = manifest_of(run, training=True)["parts"].get(part) if run else None
    choice = config.classifier if part == "network" else config.extractor
    if run and earlier and choice:
        if earlier["name"] != choice.entry.name or not hasattr(network, "start_from"):
            raise InputError(
                f"'{choice.name}' can't start from the '{earlier['name']}' in {run}. "
                "Leave out --from."
            )
        network.start_from(folder_of(run) / "model" / part)
    if part == "extractor" or (config.general.extract and not config.extractor):
        network.study(train.passages)
    network.prepare(shown(network, train.opinions), config.general.seed)
