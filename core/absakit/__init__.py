"""Aspect-based sentiment analysis with curriculum learning, built from plugins.

Names are imported on first use, so that a plugin's entry point stays light.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from absakit.data import read as read
    from absakit.errors import AbsaError as AbsaError
    from absakit.errors import InputError as InputError
    from absakit.hookspecs import Component as Component
    from absakit.hookspecs import hookimpl as hookimpl
    from absakit.inference import Model as Model
    from absakit.inference import Prediction as Prediction
    from absakit.inference import load as load
    from absakit.inference import predict_file as predict_file
    from absakit.inference import suggest as suggest
    from absakit.opinions import LABELS as LABELS
    from absakit.opinions import Opinion as Opinion
    from absakit.opinions import Passage as Passage
    from absakit.opinions import Span as Span
    from absakit.options import CurriculumOptions as CurriculumOptions
    from absakit.options import Options as Options
    from absakit.protocols import Decision as Decision
    from absakit.protocols import Epoch as Epoch
    from absakit.protocols import Highlight as Highlight
    from absakit.protocols import Stage as Stage
    from absakit.training import Course as Course
    from absakit.training import run as run

_MODULES = {
    "data": ["read"],
    "errors": ["AbsaError", "InputError"],
    "hookspecs": ["Component", "hookimpl"],
    "inference": ["Model", "Prediction", "load", "predict_file", "suggest"],
    "opinions": ["LABELS", "Opinion", "Passage", "Span"],
    "options": ["CurriculumOptions", "Options"],
    "protocols": ["Decision", "Epoch", "Highlight", "Stage"],
    "training": ["Course", "run"],
}
_SUBMODULES = {path.name.partition(".")[0] for path in Path(__file__).parent.iterdir()}
"""`from absakit import storage` asks for the attribute first, and must not load the plugins."""


def __getattr__(name: str) -> Any:
    if name in ("options", "protocols", "testing"):
        return import_module(f"absakit.{name}")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"absakit.{module}"), name)
    if name not in _SUBMODULES and not name.startswith("_"):
        registry = import_module("absakit.registry")
        if any(entry.name == name for entry in registry.of_kind("function")):
            return registry.find("function", name).load()
    raise AttributeError(f"module 'absakit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(name for names in _MODULES.values() for name in names)
