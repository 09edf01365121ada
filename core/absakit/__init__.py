"""Aspect-based sentiment analysis with curriculum learning, built from plugins.

Names are imported on first use, so that a plugin's entry point stays light.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from absakit.course import Course as Course
    from absakit.course import Stage as Stage
    from absakit.errors import AbsaError as AbsaError
    from absakit.errors import InputError as InputError
    from absakit.files import read as read
    from absakit.hooks import Component as Component
    from absakit.hooks import hookimpl as hookimpl
    from absakit.model import Model as Model
    from absakit.model import Prediction as Prediction
    from absakit.opinions import LABELS as LABELS
    from absakit.opinions import Opinion as Opinion
    from absakit.options import CurriculumOptions as CurriculumOptions
    from absakit.options import Options as Options
    from absakit.protocols import Decision as Decision
    from absakit.protocols import Epoch as Epoch
    from absakit.protocols import Highlight as Highlight
    from absakit.runs import run as run
    from absakit.saving import load as load
    from absakit.streaming import predict_file as predict_file
    from absakit.suggesting import suggest as suggest

_MODULES = {
    "course": ["Course", "Stage"],
    "errors": ["AbsaError", "InputError"],
    "files": ["read"],
    "hooks": ["Component", "hookimpl"],
    "model": ["Model", "Prediction"],
    "opinions": ["LABELS", "Opinion"],
    "options": ["CurriculumOptions", "Options"],
    "protocols": ["Decision", "Epoch", "Highlight"],
    "runs": ["run"],
    "saving": ["load"],
    "streaming": ["predict_file"],
    "suggesting": ["suggest"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"absakit.{module}"), name)
    raise AttributeError(f"module 'absakit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(name for names in _MODULES.values() for name in names)
