"""Making a model. Plugins that run experiments import these names from here."""

from absakit.registry import Choice, find
from absakit.training.config import Config, resolve
from absakit.training.corpus import load_corpus
from absakit.training.course import Course
from absakit.training.fitting import divide, fit
from absakit.training.runs import RUNS, Run, run
from absakit.training.scoring import score
from absakit.training.settings import DEFAULTS, Filled, Table, flattened, layers, merge, read_toml

__all__ = [
    "DEFAULTS",
    "RUNS",
    "Choice",
    "Config",
    "Course",
    "Filled",
    "Run",
    "Table",
    "divide",
    "find",
    "fit",
    "flattened",
    "layers",
    "load_corpus",
    "merge",
    "read_toml",
    "resolve",
    "run",
    "score",
]
