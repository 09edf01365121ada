"""A matrix product in 8 bits, in the form that this processor runs quickly and without overflow.

Without VNNI, each two neighbouring products are added in 16 bits. And there OpenVINO's 8-bit
matrix product is no quicker than float32, while its pointwise convolution is twice as quick.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from absakit_encoders import runtime


class Rounded(NamedTuple):
    """Stands for `round((x - low) / step) @ whole * scale + bias`."""

    low: NDArray[Any]
    step: NDArray[Any]
    whole: NDArray[Any]
    scale: NDArray[Any]
    bias: NDArray[Any]

    def nodes(self, x: Any, *trailing: int) -> tuple[Any, Any, NDArray[Any]]:
        """The input's levels, the matrix and the bias, with these axes after the channels."""
        ops = runtime.library().opset13

        def channels(values: Any) -> NDArray[Any]:
            return np.array(values, np.float32).reshape(1, -1, *trailing)

        bounds = map(channels, (self.low, self.low + 255 * self.step, 0, 255))
        whole = np.ascontiguousarray(self.whole.T, np.int8).reshape(len(self.scale), -1, *trailing)
        matrix = ops.multiply(ops.convert(whole, np.float32), channels(self.scale).swapaxes(0, 1))
        return ops.fake_quantize(x, *bounds, 256), matrix, channels(self.bias)


def largest(weights: NDArray[Any]) -> Any:
    """For each output, the size that must come to no more than 127."""
    pairs: Any = [] if has_vnni() else np.add.reduceat(weights, np.arange(0, len(weights), 2))
    return np.abs([*weights, *pairs]).max(0)


def of(x: Any, rounded: Rounded) -> Any:
    return (_multiplied if has_vnni() else _convolved)(x, rounded)


@cache
def has_vnni() -> bool:
    return sums_exactly((127, 127), _multiplied)


def sums_exactly(pair: tuple[int, int], product: Callable[[Any, Rounded], Any]) -> bool:
    """Whether a product with these two weights in turn is right at the largest input."""
    openvino, ones = runtime.library(), np.ones(64, np.float32)
    x = openvino.opset13.parameter((64, 64), np.float32)
    rounded = Rounded(0 * ones, ones, np.tile(pair, (64, 32)).T, ones / 2, 0 * ones)
    network = runtime.compiled(openvino.Model([product(x.output(0), rounded)], [x]), exact=True)
    return bool(np.allclose(network(np.outer(ones, 255 * ones))[0], 16 * 255 * sum(pair)))


def _multiplied(x: Any, rounded: Rounded) -> Any:
    ops, (levels, matrix, bias) = runtime.library().opset13, rounded.nodes(x)
    return ops.add(ops.matmul(levels, matrix, False, True), bias)


def _convolved(x: Any, rounded: Rounded) -> Any:
    ops, (inputs, outputs) = runtime.library().opset13, rounded.whole.shape
    levels, matrix, bias = rounded.nodes(_as_image(x, inputs), 1, 1)
    image = ops.add(ops.convolution(levels, matrix, [1, 1], [0, 0], [0, 0], [1, 1]), bias)
    shape = [-1, outputs]
    if (rank := len(x.get_partial_shape())) > 2:
        shape = ops.concat([ops.gather(ops.shape_of(x), np.arange(rank - 1), 0), [outputs]], 0)
    # Of the orders that end in rows and channels, this one leaves the memory as it lies.
    return ops.reshape(ops.transpose(image, [2, 0, 3, 1]), shape, False, name="from an image")


def _as_image(x: Any, channels: int) -> Any:
    """[1, channels, 1, rows]. Between a feed-forward layer's products, it stays one."""
    ops, node = runtime.library().opset13, x.get_node()
    if node.get_friendly_name() == "from an image":
        return node.input_value(0).get_node().input_value(0)
    if node.get_type_name() == "Gelu":  # of a product and its bias
        parts = node.input_value(0).get_node().input_values()
        return ops.gelu(ops.add(*(_as_image(part, channels) for part in parts)), "erf")
    return ops.transpose(ops.reshape(x, [1, 1, -1, channels], False), [0, 3, 1, 2])
