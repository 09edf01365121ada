"""Runs exported networks with OpenVINO, which starts and predicts faster than TensorFlow."""

import os
import platform
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from absakit import AbsaError, InputError

Arrays = Sequence[NDArray[Any]]
Batch = TypeVar("Batch")
Result = TypeVar("Result")
PRECISIONS = ("float32", "bfloat16", "int8")
MOST_SHAPES = 400
"""OpenVINO keeps about 1 MB of kernels for each batch shape. Compiling afresh frees them."""
_LOCK = threading.Lock()


@cache
def library() -> Any:
    # OpenVINO reports usage as soon as it is imported, unless this package is missing.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    import openvino

    return openvino


@cache
def core() -> Any:
    return library().Core()


@cache
def cores() -> int:
    """Those that this process may use, under a scheduler's affinity and a container's quota."""
    import loky

    return int(loky.cpu_count())


def _lowest() -> str:
    if (chosen := os.environ.get("ABSA_PRECISION") or "int8") not in PRECISIONS:
        raise InputError(f"ABSA_PRECISION is {chosen!r}. Set it to {', '.join(PRECISIONS)}.")
    return chosen


def precision() -> str:
    """bfloat16 where the processor has it. It is slower than float32 where it hasn't."""
    native = "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return "bfloat16" if _lowest() != "float32" and native else "float32"


def gains_by_int8() -> bool:
    return _lowest() == "int8" and platform.machine() in ("x86_64", "AMD64")


def version() -> str:
    return f"{library().get_version()} {precision()}"


def export(traced: Any, path: Path) -> None:
    """Writes a traced float32 TensorFlow function as `path` and a .bin of float16 weights."""
    # Left to itself, the converter makes an output of every value that nothing reads.
    outputs = [tensor.name for tensor in traced.outputs]
    save(library().convert_model(traced, output=outputs), path, halved=True)


def save(graph: Any, path: Path, *, halved: bool) -> None:
    try:
        library().save_model(graph, path, compress_to_fp16=halved)
    except RuntimeError as error:
        raise AbsaError(f"Can't write {path}. Is the disk full?") from error


def compiled(graph: Any, *, exact: bool) -> Any:
    """Each core runs batches of its own, so none waits for another within an operation."""
    settings = {
        "INFERENCE_PRECISION_HINT": "bf16" if precision() == "bfloat16" and not exact else "f32",
        "INFERENCE_NUM_THREADS": cores(),
        "NUM_STREAMS": cores(),
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": False,  # pinned runs would pile up on the same cores
        "CPU_RUNTIME_CACHE_CAPACITY": "32",  # kernels of each kind; by default they grow to 1 GB
    }
    return core().compile_model(graph, "CPU", settings)


def each(work: Callable[[Batch], Result], batches: Sequence[Batch]) -> Iterator[Result]:
    """`map`, on every core. One batch's Python runs beside another's network."""
    if min(len(batches), cores()) < 2:
        yield from map(work, batches)
        return
    with ThreadPoolExecutor(cores()) as pool:
        yield from pool.map(work, batches)


class Exported:
    """An exported network, called on arrays. Each batch shape is fine, and so is each thread."""

    def __init__(self, path: Path, *, exact: bool = False) -> None:
        self.path, self.exact = path.resolve(), exact
        self.graph = core().read_model(self.path)  # now, since a cache may drop the file
        self._shapes: set[tuple[tuple[int, ...], ...]] = set()
        self._compiled: Any = None
        self._idle: list[Any] = []

    def __call__(self, inputs: Arrays) -> Arrays:
        with _LOCK:
            self._shapes.add(tuple(array.shape for array in inputs))
            if self._compiled is None or len(self._shapes) > MOST_SHAPES:
                self._compiled, self._idle, self._shapes = None, [], set()
                self._compiled = compiled(self.graph, exact=self.exact)
                # The bindings set themselves up in a first call, and deadlock if two make it.
                self._idle.append(request := self._compiled.create_infer_request())
                return tuple(request.infer(list(inputs)).to_tuple())
            idle = self._idle
            request = idle.pop() if idle else self._compiled.create_infer_request()
        outputs = tuple(request.infer(list(inputs)).to_tuple())
        idle.append(request)
        return outputs
