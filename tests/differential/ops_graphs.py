"""Small random networks, which exercise fusions, layouts and views.

Each step adds a few layers to a tensor, or gives None if they do not suit its shape. Weights are
scaled so that values stay near one.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from case import Case, Outputs, generator
from ir import Value

CHANNELS = (1, 2, 3, 4, 7, 8, 12, 16, 17, 24, 32, 40, 64, 70)
MOST_ELEMENTS = 40_000


@dataclass
class Flow:
    value: Value
    shape: list[int]

    @property
    def rank(self) -> int:
        return len(self.shape)

    def resized(self, axis: int, extent: int) -> list[int]:
        return [extent if i == axis else dim for i, dim in enumerate(self.shape)]


# A step is given the tensor to build on, and all tensors so far.
Step = Callable[[Case, Flow, list[Flow]], Flow | None]


def weights(g: Case, shape: list[int], fan_in: int = 3) -> Value:
    values = g.array(shape, "f32", -1, 1) * np.float32(math.sqrt(3 / fan_in))
    if g.chance(0.3):
        return g.layer("Convert-1", g.const(values, "f16"), destination_type="f32")
    return g.const(values)


def activation(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    kinds = ("Relu-1", "Relu-1", "Sigmoid-1", "Tanh-1", "HSwish-4", "HSigmoid-5", "Swish-4")
    kind = g.choice((*kinds, "Gelu-7", "Abs-1", "Negative-1", "Clamp-1", "Elu-1", "PReLU-1"))
    if kind == "PReLU-1":
        slope = [x.shape[1]] + [1] * (x.rank - 2) if x.rank > 2 and g.chance() else [1]
        return Flow(g.layer(kind, x.value, weights(g, slope)), x.shape)
    attributes: dict[str, dict[str, Any]] = {
        "Gelu-7": {"approximation_mode": g.choice(("ERF", "TANH"))},
        "Clamp-1": {"min": -0.5, "max": 1.5},
        "Elu-1": {"alpha": 0.7},
    }
    return Flow(g.layer(kind, x.value, **attributes.get(kind, {})), x.shape)


def binary(g: Case, x: Flow, other: Value) -> Flow:
    kind = g.choice(("Add-1", "Add-1", "Multiply-1", "Subtract-1", "Maximum-1", "Minimum-1"))
    operands = (x.value, other) if g.chance(0.7) else (other, x.value)
    return Flow(g.layer(kind, *operands, auto_broadcast="numpy"), x.shape)


def with_constant(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    return binary(g, x, weights(g, g.broadcastable(x.shape)))


def with_earlier(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    def fits(shape: list[int]) -> bool:
        pairs = zip(shape[::-1], x.shape[::-1], strict=False)
        return len(shape) <= x.rank and all(dim in (1, extent) for dim, extent in pairs)

    others = [flow.value for flow in earlier if flow is not x and fits(flow.shape)]
    if not others or g.chance(0.1):
        others = [g.tensor(g.broadcastable(x.shape))]
    return binary(g, x, g.choice(others))


def epilogue(g: Case, x: Flow, channel_axis: int, earlier: list[Flow]) -> Flow:
    """What tends to follow a convolution or a product."""
    per_channel = [dim if axis == channel_axis else 1 for axis, dim in enumerate(x.shape)]
    for kind, probability in (("Multiply-1", 0.2), ("Add-1", 0.6)):
        if g.chance(probability):
            x = Flow(g.layer(kind, x.value, weights(g, per_channel)), x.shape)
    for step in (activation, with_earlier, activation):
        if g.chance(0.3):
            x = step(g, x, earlier)
    return x


def sliding_window(
    g: Case, space: list[int], dilation: int = 1
) -> tuple[list[int], dict[str, list[int]], list[int]]:
    """A kernel, the attributes that place it, and the extents of the output."""
    size, stride = g.choice((1, 1, 3, 3, 3, 2, 5)), g.choice((1, 1, 1, 2))
    span = (size - 1) * dilation + 1
    begin, end = (span // 2, (span - 1) // 2) if g.chance(0.8) or span > min(space) else (0, 0)
    attributes = {"strides": stride, "pads_begin": begin, "pads_end": end}
    output = [(extent + begin + end - span) // stride + 1 for extent in space]
    return [size] * len(space), {k: [v] * len(space) for k, v in attributes.items()}, output


def convolution(g: Case, x: Flow, earlier: list[Flow]) -> Flow | None:
    if not 3 <= x.rank <= 5:
        return None
    batch, channels, *space = x.shape
    dilation = g.choice((1, 1, 1, 2))
    kernel, attributes, output = sliding_window(g, space, dilation)
    attributes["dilations"] = [dilation] * len(space)
    groups = g.choice((1, 1, 1, channels, math.gcd(channels, 4)))
    filters = g.choice((channels // groups, g.choice(CHANNELS[: 4 if groups > 1 else None])))
    shape = [filters, channels // groups, *kernel]
    kind, lead = ("GroupConvolution-1", [groups]) if groups > 1 else ("Convolution-1", [])
    value = g.layer(kind, x.value, weights(g, lead + shape, math.prod(shape[1:])), **attributes)
    return epilogue(g, Flow(value, [batch, groups * filters, *output]), 1, earlier)


def deconvolution(g: Case, x: Flow, earlier: list[Flow]) -> Flow | None:
    if x.rank != 4:
        return None
    batch, channels, *space = x.shape
    filters, size, stride = g.choice(CHANNELS), g.integer(2, 4), g.integer(1, 2)
    pads = [(size - 1) // 2] * 2
    value = g.layer(
        "ConvolutionBackpropData-1",
        x.value,
        weights(g, [channels, filters, size, size], channels * size),
        strides=[stride] * 2,
        dilations=[1, 1],
        pads_begin=pads,
        pads_end=pads,
    )
    output = [(extent - 1) * stride + size - sum(pads) for extent in space]
    return epilogue(g, Flow(value, [batch, filters, *output]), 1, earlier)


def pool(g: Case, x: Flow, earlier: list[Flow]) -> Flow | None:
    if not 3 <= x.rank <= 5:
        return None
    kernel, attributes, output = sliding_window(g, x.shape[2:])
    kind, extra = g.choice((("MaxPool-1", {}), ("AvgPool-1", {"exclude-pad": g.chance()})))
    value = g.layer(kind, x.value, kernel=kernel, rounding_type="floor", **attributes, **extra)
    return Flow(value, x.shape[:2] + output)


def upsample(g: Case, x: Flow, earlier: list[Flow]) -> Flow | None:
    if x.rank != 4:
        return None
    sizes = [2 * extent for extent in x.shape[2:]]
    mode = g.choice(("nearest", "linear_onnx"))
    value = g.layer(
        "Interpolate-11", x.value, sizes, [2, 3], mode=mode, shape_calculation_mode="sizes"
    )
    return Flow(value, x.shape[:2] + sizes)


def dense(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    depth, width, transposed = x.shape[-1], g.choice(CHANNELS), g.chance()
    matrix = weights(g, [width, depth] if transposed else [depth, width], depth)
    value = g.layer("MatMul-1", x.value, matrix, transpose_a=False, transpose_b=transposed)
    return epilogue(g, Flow(value, [*x.shape[:-1], width]), x.rank - 1, earlier)


def attention(g: Case, x: Flow, earlier: list[Flow]) -> Flow | None:
    if x.rank < 2 or math.prod(x.shape[:-1]) * x.shape[-2] > MOST_ELEMENTS:
        return None
    keys, values = (g.choice([f.value for f in earlier if f.shape == x.shape]) for _ in range(2))
    scores = g.layer("MatMul-1", x.value, keys, transpose_b=True)
    scores = g.layer("Multiply-1", scores, 1 / x.shape[-1])
    if g.chance():
        scores = g.layer("Add-1", scores, g.operand(g.array([x.shape[-2]] * g.integer(1, 2))))
    return Flow(g.layer("MatMul-1", g.layer("SoftMax-8", scores, axis=-1), values), x.shape)


def softmax(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    return Flow(g.layer("SoftMax-8", x.value, axis=g.integer(-1, x.rank - 1)), x.shape)


def normalize(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    axes = list(range(g.choice((x.rank - 1, g.integer(0, x.rank - 1))), x.rank))
    attributes = {"normalize_variance": True, "eps": 0.01, "eps_mode": "INSIDE_SQRT"}
    normal = Flow(g.layer("MVN-6", x.value, axes, **attributes), x.shape)
    return epilogue(g, normal, x.rank - 1, earlier)


def reduce(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    axes = [2, 3] if x.rank == 4 and g.chance() else g.sample(x.rank, 1)
    keep = g.chance(0.7) or x.rank == 1
    value = g.layer(g.choice(("ReduceMean-1", "ReduceMax-1")), x.value, axes, keep_dims=keep)
    kept = [1 if i in axes else dim for i, dim in enumerate(x.shape) if keep or i not in axes]
    return Flow(value, kept)


def transpose(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    to_last = [0, *range(2, x.rank), 1][: x.rank]
    order = g.choice((g.sample(x.rank, x.rank), to_last, np.argsort(to_last).tolist()))
    return Flow(g.layer("Transpose-1", x.value, order), [x.shape[axis] for axis in order])


def reshape(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    """Merges two axes or splits one."""
    axis = g.integer(0, x.rank - 1)
    if x.rank > 4 or (x.rank > 1 and g.chance()):
        axis = min(axis, x.rank - 2)
        middle, rest = [x.shape[axis] * x.shape[axis + 1]], x.shape[axis + 2 :]
    else:
        factor = math.gcd(x.shape[axis], g.choice((2, 3, 4)))
        middle, rest = [factor, x.shape[axis] // factor], x.shape[axis + 1 :]
    pattern: list[int] | Value = [0] * axis + [*middle[:-1], -1] + rest
    if axis and g.chance(0.3):  # as converters write it for a dynamic batch
        lead = g.layer("Gather-8", g.layer("ShapeOf-1", x.value), list(range(axis)), 0)
        pattern = g.layer("Concat-1", lead, middle + rest, axis=0)
    value = g.layer("Reshape-1", x.value, pattern, special_zero=True)
    return Flow(value, x.shape[:axis] + middle + rest)


def slice_(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    axis = g.integer(0, x.rank - 1)
    start, step = g.integer(0, x.shape[axis] // 2), g.choice((1, 1, 2, -1))
    start, stop = (start, x.shape[axis]) if step > 0 else (-1 - start, -(2**31))
    value = g.layer("Slice-8", x.value, [start], [stop], [step], [axis])
    return Flow(value, x.resized(axis, len(range(x.shape[axis])[start:stop:step])))


def split(g: Case, x: Flow, earlier: list[Flow]) -> Flow | None:
    axis = g.integer(0, x.rank - 1)
    if x.shape[axis] < 2:
        return None
    cut = g.choice((x.shape[axis] // 2, g.integer(1, x.shape[axis] - 1)))
    first, second = g.layers("VariadicSplit-1", 2, x.value, axis, [cut, -1])
    earlier.append(Flow(first, x.resized(axis, cut)))
    return Flow(second, x.resized(axis, x.shape[axis] - cut))


def concat(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    axis = g.choice((min(1, x.rank - 1), g.integer(0, x.rank - 1)))
    fitting = [flow for flow in earlier if flow.resized(axis, 0) == x.resized(axis, 0)]
    parts = [g.choice(fitting) for _ in range(g.integer(1, 2))]
    parts.insert(g.integer(0, len(parts)), x)
    value = g.layer("Concat-1", *(part.value for part in parts), axis=axis)
    return Flow(value, x.resized(axis, sum(part.shape[axis] for part in parts)))


def pad(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    begin, end = ([g.integer(0, 1) * (axis > 1) for axis in range(x.rank)] for _ in range(2))
    value = g.layer("Pad-12", x.value, begin, end, pad_mode=g.choice(("constant", "edge")))
    return Flow(value, [sum(parts) for parts in zip(begin, x.shape, end, strict=True)])


def pick(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    axis, count = g.integer(0, x.rank - 1), g.integer(1, 4)
    value = g.layer("Gather-8", x.value, g.integers(count, -1, x.shape[axis] - 1), axis)
    return Flow(value, x.resized(axis, count))


def repeat(g: Case, x: Flow, earlier: list[Flow]) -> Flow:
    axis = g.integer(0, x.rank - 1)
    shape = x.resized(axis, 2 * x.shape[axis])
    if x.shape[axis] == 1:
        return Flow(g.layer("Broadcast-3", x.value, shape, mode="numpy"), shape)
    return Flow(g.layer("Tile-1", x.value, [1 + (i == axis) for i in range(x.rank)]), shape)


def shuffle(g: Case, x: Flow, earlier: list[Flow]) -> Flow | None:
    if x.rank != 4 or x.shape[1] % 4:
        return None
    if g.chance():
        return Flow(g.layer("ShuffleChannels-1", x.value, axis=1, group=2), x.shape)
    batch, channels, height, width = x.shape
    mode = g.choice(("blocks_first", "depth_first"))
    value = g.layer("DepthToSpace-1", x.value, block_size=2, mode=mode)
    return Flow(value, [batch, channels // 4, 2 * height, 2 * width])


ELEMENTWISE: list[Step] = [activation, with_constant, with_earlier]
MOVES: list[Step] = [transpose, reshape, slice_, split, concat, concat, pad, pick, repeat, shuffle]
SPATIAL: list[Step] = [*[convolution] * 8, deconvolution, pool, pool, upsample, reduce]
SEQUENTIAL: list[Step] = [*[dense] * 4, attention, softmax, normalize, reduce, transpose, reshape]


def network(g: Case, shape: list[int], fixed_axis: int, steps: list[Step]) -> Outputs:
    g.rtol, g.atol = 1e-3, 1e-4
    g.inputs.append(g.array(shape))
    dims = ["?" if g.dynamic and axis != fixed_axis else dim for axis, dim in enumerate(shape)]
    flows = [Flow(g.declare("f32", dims), shape)]
    g.dynamic = False
    length = g.integer(3, 10)
    while len(flows) <= length:
        flow = g.choice(steps)(g, flows[-1] if g.chance(0.8) else g.choice(flows), flows)
        if flow and math.prod(flow.shape) <= MOST_ELEMENTS:
            flows.append(flow)
    return [flow.value for flow in flows[1:-1] if g.chance(0.25)] + [flows[-1].value]


def image_shape(g: Case) -> list[int]:
    space = g.choice((g.shape(2, 2, 14), g.shape(2, 2, 14), g.shape(1, 3, 6)))
    return [g.choice((1, 1, 2)), g.choice(CHANNELS), *space]


@generator("convolutional")
def convolutional(g: Case) -> Outputs:
    return network(g, image_shape(g), 1, SPATIAL * 2 + ELEMENTWISE + MOVES)


@generator("transformer")
def transformer(g: Case) -> Outputs:
    shape = [*g.shape(0, 2, 3), g.integer(1, 30), g.choice(CHANNELS)]
    return network(g, shape, len(shape) - 1, SEQUENTIAL * 2 + ELEMENTWISE + MOVES)


@generator("mixed")
def mixed(g: Case) -> Outputs:
    return network(g, image_shape(g), 1, SPATIAL + SEQUENTIAL + ELEMENTWISE * 3 + MOVES * 3)
