"""Runs exported networks with OpenVINO, which starts and predicts faster than TensorFlow."""

import os
import sys
import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from absakit import AbsaError, InputError

Arrays = Sequence[NDArray[Any]]
MOST_SHAPES = 128
"""OpenVINO keeps about 1 MB of kernels for each batch shape. Compiling afresh frees them."""


@cache
def _openvino() -> Any:
    # OpenVINO reports usage as soon as it is imported, unless this package is missing.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    import openvino

    return openvino


@cache
def _core() -> Any:
    return _openvino().Core()


def cores() -> int:
    """Those that this process may use, under a scheduler's affinity and a container's quota."""
    import loky

    return int(loky.cpu_count())


def precision() -> str:
    """bfloat16 where the processor has it. It is slower than float32 where it hasn't."""
    chosen = os.environ.get("ABSA_PRECISION")
    if chosen not in (None, "", "float32", "bfloat16"):
        raise InputError(f"ABSA_PRECISION is {chosen!r}. Set it to float32 or bfloat16.")
    native = "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return "bfloat16" if native and chosen != "float32" else "float32"


def version() -> str:
    return f"{_openvino().get_version()} {precision()}"


def export(traced: Any, path: Path) -> None:
    """Writes a traced float32 TensorFlow function as `path` and a .bin of float16 weights."""
    # Left to itself, the converter makes an output of every value that nothing reads.
    graph = _openvino().convert_model(traced, output=[tensor.name for tensor in traced.outputs])
    try:
        _openvino().save_model(graph, path)
    except RuntimeError as error:
        raise AbsaError(f"Can't write {path}. Is the disk full?") from error


class Exported:
    """An exported network, called on arrays. Each batch shape is fine, and so is each thread."""

    def __init__(self, path: Path, *, exact: bool = False) -> None:
        self._path, self._exact, self._lock = path.resolve(), exact, threading.Lock()
        self._shapes: set[tuple[tuple[int, ...], ...]] = set()

    @cached_property
    def _request(self) -> Any:
        low = precision() == "bfloat16" and not self._exact
        settings = {
            "INFERENCE_PRECISION_HINT": "bf16" if low else "f32",
            "INFERENCE_NUM_THREADS": cores(),
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,  # pinned runs would pile up on the same cores
        }
        return _core().compile_model(self._path, "CPU", settings).create_infer_request()

    def __call__(self, inputs: Arrays) -> Arrays:
        with self._lock:
            self._shapes.add(tuple(array.shape for array in inputs))
            if len(self._shapes) > MOST_SHAPES:
                self._shapes.clear()
                self.__dict__.pop("_request", None)
            return tuple(self._request.infer(list(inputs)).to_tuple())
