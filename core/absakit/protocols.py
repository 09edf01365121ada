"""What each kind of component must do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, Protocol

from numpy.typing import ArrayLike, NDArray

from absakit.arrays import Indices, Probabilities
from absakit.course import Course, Stage
from absakit.opinions import Opinion, Passage, Span
from absakit.options import InputOptions
from absakit.rows import Record

State = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Epoch:
    """One pass over a stage."""

    seed: int
    options: Any
    """The classifier's options, with this stage's own settings on top."""
    max_updates: int | None = None


@dataclass(frozen=True)
class Highlight:
    """Evidence: `text[start:end]` mattered this much, from 0 to 1, for the reason in `note`."""

    start: int
    end: int
    weight: float
    note: str


@dataclass(frozen=True)
class Decision:
    by: Literal["network", "ontology"]
    reason: str


class Scorer(Protocol):
    def __call__(self, opinions: Sequence[Opinion], options: Any, seed: int, /) -> ArrayLike:
        """One difficulty for each opinion. Higher is harder.

        A scorer that learns may also have `validate`, with the same arguments, which gives its
        own held-out accuracy. Tuning then uses that, instead of training a classifier.
        """


class Curriculum(Protocol):
    def __call__(self, course: Course, options: Any, /) -> Iterable[ArrayLike | Stage]:
        """Yields each stage's indices into `course.opinions`, once the last one is trained."""


class Classifier(Protocol):
    """Built from its options, then either prepared and trained, or loaded."""

    def prepare(self, opinions: Sequence[Opinion], seed: int) -> None:
        """Sees the training opinions once, to size itself and draw its first weights."""

    def train(self, opinions: Sequence[Opinion], epoch: Epoch) -> int:
        """Goes through the opinions once, and returns the number of updates made."""

    def predict(self, opinions: Sequence[Opinion]) -> Probabilities: ...

    def explain(self, opinion: Opinion) -> list[Highlight]: ...

    def get_state(self, resumable: bool) -> State:
        """A copy of what `predict` needs and, if `resumable`, of what `train` needs too."""

    def set_state(self, state: State) -> None: ...

    def save(self, folder: Path) -> None:
        """Writes data, never code or a pickle, into an empty folder."""

    def load(self, folder: Path) -> None: ...


class Router(Protocol):
    """Built from its options."""

    def fit(self, network: Probabilities, ontology: Probabilities, labels: Indices) -> Any:
        """Learns from validation data. The result must fit in JSON, and is given to `route`."""

    def route(
        self, network: Probabilities, ontology: Probabilities, learned: Any
    ) -> list[Decision]:
        """One decision for each row. It must not pick the ontology where that abstains."""


class Extractor(Protocol):
    """Built from its options, then either fitted or loaded."""

    def fit(self, train: Sequence[Passage], validation: Sequence[Passage], seed: int) -> None: ...

    def extract(self, sentences: Sequence[str]) -> list[list[Span]]: ...

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...


class Reader(Protocol):
    """Built from a path and the `InputOptions`."""

    def __init__(self, path: Path, options: InputOptions) -> None: ...

    def claim(self) -> int:
        """How sure it is that the file is in its format: 0 for no, and the highest claim wins."""

    def records(self) -> Iterator[Record]: ...


class Writer(Protocol):
    """Named after the file extension that it writes."""

    def __call__(
        self, rows: Iterable[Mapping[str, Any]], columns: Sequence[str], out: IO[bytes], /
    ) -> None: ...


class Dataset(Protocol):
    def __call__(self) -> tuple[Path, Path]:
        """The training file and the test file."""


class Preset(Protocol):
    def __call__(self) -> Path:
        """A config file."""


class Artifact(Protocol):
    def __call__(self, folder: Path, metrics: Mapping[str, Any], /) -> None:
        """Adds a file, such as a plot, to a run's folder."""
