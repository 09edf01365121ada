"""Rewrites a graph's large matrix products in 8 bits, with scales that are fixed once.

Each channel's range is shared out between the input and the weights (Xiao et al., 2023). The few
channels that are far larger than the rest stay in floating point (Dettmers et al., 2022).
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from absakit_encoders import products, runtime
from absakit_encoders.products import Rounded
from absakit_encoders.runtime import Arrays, Exported

SMALLEST = 100_000
"""Weights. A smaller matrix takes no time, and may be one that decides an answer."""
SMOOTHING = 0.75
HEADROOM = 1.5
"""Users' texts will reach a little further than the samples."""
OUTLIERS = 16
"""Channels of each feed-forward layer that stay in floating point."""


def write(source: Exported, samples: Sequence[Arrays], target: Path) -> None:
    """Writes nothing for a graph with no large product."""
    openvino = runtime.library()
    graph, ops = source.graph.clone(), openvino.opset13
    large = dict(_large(graph))
    rows = [ops.reshape(p.input_value(0), [-1, len(w)], False) for p, w in large.items()]
    kinds = ops.reduce_min, ops.reduce_max, ops.reduce_mean
    if statistics := [kind(x, [0]) for x in rows for kind in kinds]:
        probe = runtime.compiled(
            openvino.Model(statistics, graph.get_parameters()), exact=source.exact
        )
        seen, plans = list(zip(*runtime.each(partial(_run, probe), samples), strict=True)), []
        for product, weights in large.items():
            least, most, mean, *seen = seen
            ranges = np.min(least, 0), np.max(most, 0), np.mean(mean, 0)
            plans.append((product, *_plan(product.input_value(0), weights, *ranges)))
        for product, rounded, apart in plans:  # only now, since `_narrow` reads the one before
            result = products.of(product.input_value(0), rounded)
            product.output(0).replace((ops.add(result, apart) if apart else result).output(0))
        runtime.save(graph, target, halved=False)


def _run(network: Any, inputs: Arrays) -> Any:
    return network.create_infer_request().infer(list(inputs)).to_tuple()


def _large(graph: Any) -> Iterator[tuple[Any, NDArray[Any]]]:
    for node in graph.get_ordered_ops():
        if (weights := _matrix(node)) is not None and weights.size >= SMALLEST:
            yield node, weights


def _matrix(node: Any) -> NDArray[Any] | None:
    """The weights, [inputs, outputs], if this is a product with a constant."""
    if node.get_type_name() != "MatMul" or node.get_transpose_a():
        return None
    matrix = node.input_value(1).get_node()
    if matrix.get_type_name() == "Convert":  # from the float16 that it is saved in
        matrix = matrix.input_value(0).get_node()
    if matrix.get_type_name() != "Constant" or matrix.data.ndim != 2:
        return None
    return np.array(matrix.data.T if node.get_transpose_b() else matrix.data, np.float32)


def _plan(x: Any, weights: NDArray[Any], least: Any, most: Any, mean: Any) -> tuple[Rounded, Any]:
    """The product in 8 bits, and the node for any part of it that stays in floating point."""
    ops, own = runtime.library().opset13, (most - least).clip(min=1e-4)
    apart = None
    if x.get_node().get_type_name() == "Gelu":
        large = np.sort(np.argsort(own * np.abs(weights).max(1))[-OUTLIERS:])
        apart = ops.matmul(_narrow(x.get_node(), large), weights[large], False, False)
        weights[large], own[large], least[large], mean[large] = 0, np.median(own), 0, 0
    reach = own.clip(min=np.median(own))  # a channel may just have slept through the samples
    size = np.abs(weights).max(1)
    step = reach**SMOOTHING / size.clip(min=np.quantile(size, 0.1) + 1e-9) ** (1 - SMOOTHING)
    step *= HEADROOM * (reach / step).max() / 255
    # The spare range goes to the side with the longer tail. Zero, a common value, stays exact.
    low = np.rint(least / step - (255 - own / step) * (mean - least) / own) * step
    scaled = weights * step[:, None]
    scale = products.largest(scaled).clip(min=1e-12) / 127
    whole = np.rint(scaled / scale)
    # This puts back the inputs' offset, and takes out the mean error of rounding the weights.
    bias = mean @ weights - (mean - low) / step @ whole * scale
    return Rounded(low, step, whole, scale, bias), apart


def _narrow(node: Any, channels: NDArray[Any]) -> Any:
    """These channels of a node, computed again. Reading them off would undo OpenVINO's fusing."""
    ops, inputs = runtime.library().opset13, [own.get_node() for own in node.input_values()]
    if (weights := _matrix(node)) is not None:
        return ops.matmul(node.input_value(0), weights[:, channels].copy(), False, False)
    if node.get_type_name() == "Gelu":
        return ops.gelu(_narrow(inputs[0], channels), "erf")
    if node.get_type_name() == "Add":
        return ops.add(*(_narrow(own, channels) for own in inputs))
    return ops.gather(node, channels, -1)
