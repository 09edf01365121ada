"""What each kind of component must do."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, runtime_checkable

from numpy.typing import ArrayLike, NDArray

from absakit.arrays import Floats, Indices, Probabilities
from absakit.data import Record
from absakit.opinions import Opinion, Span
from absakit.opinions import Passage as Passage
from absakit.options import InputOptions

if TYPE_CHECKING:
    from absakit.training import Course

State = dict[str, NDArray[Any]]
"""Arrays of numbers, by name."""
WEIGHTS = "weights.safetensors"
"""The file in which a network saves what `start_from` needs and `load` does not."""


@dataclass(frozen=True)
class Stage:
    """Indices to train on for at most `epochs`, or else until converged. They may repeat."""

    indices: Indices
    epochs: int | None = None
    weights: Floats | None = None
    """One for each index. Only their ratios matter, and 0 leaves an opinion out."""


@dataclass(frozen=True)
class Epoch:
    """One pass over a stage.

    To be resumable within it, call `reached(n)` after the nth update, and skip the first `done`.
    """

    seed: int
    options: Any
    """The classifier's options, with this stage's own settings on top."""
    max_updates: int | None = None
    number: int = 0
    """How many epochs this stage has had."""
    span: Callable[[], tuple[float, float]] = lambda: (0.0, 1.0)
    """Where the stage begins and ends in the whole course, for a learning-rate schedule."""
    done: int = 0
    reached: Callable[[int], None] = lambda _: None
    weights: Floats | None = None
    """Of the opinions' losses, with a mean of 1. Only a learner with `weighs = True` gets them."""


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


class Probe(Protocol):
    def __call__(self, epochs: int, /) -> Floats:
        """Trains a fresh copy of the run's classifier on all the opinions.

        Gives their probabilities after each epoch: [epochs, opinions, labels].
        """


class Scorer(Protocol):
    def __call__(self, opinions: Sequence[Opinion], options: Any, seed: int, /) -> ArrayLike:
        """One difficulty for each opinion. Higher is harder.

        One whose options set `probes = True` gets a `Probe` as its fourth argument.

        A scorer that learns may also have `validate`, with the same arguments, which gives its
        own held-out accuracy. Tuning then uses that, instead of training a classifier.
        """


class Curriculum(Protocol):
    def __call__(self, course: "Course", options: Any, /) -> Iterable[ArrayLike | Stage]:
        """Yields each stage's indices into `course.opinions`, once the last one is trained."""


class Learner(Protocol):
    """What the training loop drives.

    It may also have `start_from(folder)`, which makes `prepare` take the weights saved there.
    """

    def prepare(self, opinions: Sequence[Opinion], seed: int, /) -> None:
        """Sees the training opinions once, to size itself and draw its first weights."""

    def train(self, opinions: Sequence[Opinion], epoch: Epoch, /) -> int:
        """Goes through the opinions once, and returns the number of updates made.

        One that fits them at once returns 0, which ends the stage.
        """

    def get_state(self, resumable: bool) -> State:
        """A copy of what prediction needs and, if `resumable`, of what `train` needs too."""

    def set_state(self, state: State) -> None: ...


class Classifier(Learner, Protocol):
    """Built from its options, then either prepared and trained, or loaded.

    Once trained on English, it is given no other language, unless it has `multilingual = True`.
    """

    def predict(self, opinions: Sequence[Opinion]) -> Probabilities:
        """It is never shown a label, and may be called before any `train`."""

    def explain(self, opinion: Opinion) -> list[Highlight]: ...

    def save(self, folder: Path) -> None:
        """Writes data, never code or a pickle, into an empty folder."""

    def load(self, folder: Path) -> None: ...


class Found(NamedTuple):
    opinion: Opinion
    """With no polarity."""
    probabilities: Floats


@runtime_checkable
class Finder(Classifier, Protocol):
    """A classifier that reads whole texts and finds their opinions. It can be an extractor too."""

    def study(self, passages: Sequence[Passage]) -> None:
        """Sees the training texts before `prepare`, if it is to learn to find opinions."""

    def find(self, texts: Sequence[str]) -> list[list[Found]]: ...


class Router(Protocol):
    """Built from its options."""

    def fit(self, network: Probabilities, ontology: Probabilities, labels: Indices) -> Any:
        """Learns from validation data. The result must fit in JSON, and is given to `route`."""

    def route(
        self, network: Probabilities, ontology: Probabilities, learned: Any
    ) -> list[Decision]:
        """One decision for each row. It must not pick the ontology where that abstains."""


class Extractor(Protocol):
    """Finds aspects alone. Built from its options, then either fitted or loaded."""

    def fit(self, train: Sequence[Passage], validation: Sequence[Passage], seed: int) -> None: ...

    def extract(self, sentences: Sequence[str]) -> list[list[Span]]: ...

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...


class Reader(Protocol):
    """Built from a path and the `InputOptions`.

    It may list in `ignores` the options that mean nothing to its format, so that they are refused.
    """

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
    def __call__(self) -> Sequence[Path | Sequence[Path]]:
        """The training file, the test file and perhaps a validation file. Each may be a list."""


class Preset(Protocol):
    def __call__(self) -> Path:
        """A config file."""


class ReadyModel(Protocol):
    def __call__(self) -> Path:
        """A folder with a run's `model` and `config.toml`."""


class Artifact(Protocol):
    def __call__(self, folder: Path, metrics: Mapping[str, Any], /) -> None:
        """Adds a file, such as a plot, to a run's folder."""
