"""Each op alone, on a large tensor, with the attributes and types that models use."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import openvino as ov
from openvino import opset4
from openvino import opset15 as op

MAP, TOKENS, SCORES = (1, 64, 96, 96), (1, 768, 768), (1, 8400, 80)


class Inputs:
    """Makes a model's parameters, and seeded values for them."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.parameters: list[ov.Node] = []
        self.arrays: list[np.ndarray] = []

    def given(self, array: np.ndarray) -> ov.Node:
        self.parameters.append(op.parameter(array.shape, array.dtype))
        self.arrays.append(array)
        return self.parameters[-1]

    def floats(self, shape: tuple[int, ...] = MAP, low: float = -4, high: float = 4) -> ov.Node:
        return self.given(self.random.uniform(low, high, shape).astype(np.float32))

    def positive(self, shape: tuple[int, ...] = MAP) -> ov.Node:
        return self.floats(shape, 0.01, 1)

    def distinct(self, shape: tuple[int, ...], dtype: str = "f4") -> ov.Node:
        """Without ties, which runtimes may break differently."""
        ranks = self.random.permutation(np.prod(shape)).reshape(shape)
        return self.given((ranks / ranks.size if dtype == "f4" else ranks).astype(dtype))

    def integers(self, shape: tuple[int, ...] = MAP, end: int = 100, dtype: Any = "i8") -> ov.Node:
        return self.given(self.random.integers(0, end, shape).astype(dtype))

    def booleans(self, shape: tuple[int, ...] = MAP) -> ov.Node:
        return self.integers(shape, 2, bool)

    def weights(self, *shape: int) -> np.ndarray:
        return self.random.normal(0, shape[-1] ** -0.5, shape).astype(np.float32)

    def corners(self, *shape: int, scale: float = 1) -> np.ndarray:
        first = self.random.uniform(0, 0.7, (*shape, 2))
        boxes = np.concatenate([first, first + self.random.uniform(0.05, 0.3, first.shape)], -1)
        return (scale * boxes).astype(np.float32)


def f32(*values: float) -> np.ndarray:
    return np.array(values, np.float32).squeeze()


def unary(name: str, x: Inputs) -> ov.Node:
    return getattr(op, name)(x.positive() if name in ("sqrt", "log") else x.floats())


def binary(name: str, dtype: str, x: Inputs) -> ov.Node:
    if dtype == "f4":
        return getattr(op, name)(x.positive(), x.positive())
    return getattr(op, name)(x.integers(dtype=dtype), x.integers(dtype=dtype))


def reduction(name: str, axes: list[int], x: Inputs) -> ov.Node:
    return getattr(op, f"reduce_{name}")(x.floats(MAP, 0.9, 1.1), axes, True)


def convert(source: str, target: str, x: Inputs) -> ov.Node:
    return op.convert(x.integers(dtype=source), np.dtype(target))


def resize(mode: str, shape: tuple[int, ...], factor: float, x: Inputs) -> ov.Node:
    sizes = [round(side * factor) for side in shape[2:]]
    return op.interpolate(x.floats(shape), sizes, mode, "sizes", axes=[2, 3])


def pool(function: Any, size: int, stride: int, x: Inputs, **more: Any) -> ov.Output:
    pads = [(size - 1) // 2] * 2
    window = {"strides": [stride] * 2, "kernel_shape": [size] * 2}
    return function(x.floats(), pads_begin=pads, pads_end=pads, **window, **more).output(0)


def deconvolution(channels: int, size: int, x: Inputs) -> ov.Node:
    pads = [(size - 2) // 2] * 2
    weights = x.weights(64, channels, size, size)
    return op.convolution_backprop_data(x.floats(), weights, [2, 2], None, pads, pads)


def recurrent(function: Any, gates: int, states: int, batch: int, x: Inputs) -> ov.Output:
    initial = [x.floats((batch, 1, 256), -1, 1) for _ in range(states)]
    weights = [x.weights(1, gates * 256, 256), x.weights(1, gates * 256, 256)]
    data, lengths = x.floats((batch, 64, 256)), np.full(batch, 64)
    bias = x.weights(1, gates * 256)
    return function(data, *initial, lengths, *weights, bias, 256, "forward").output(0)


def scatter_rows(x: Inputs) -> ov.Node:
    rows = x.given(x.random.permutation(8192)[:4096, None])
    return op.scatter_nd_update(x.floats((8192, 64)), rows, x.floats((4096, 64)))


def sum_rows(x: Inputs) -> ov.Node:
    """As a graph network gathers the messages along its edges."""
    inputs = x.floats((4096, 64)), x.integers((16384, 1), 4096), x.floats((16384, 64))
    return op.scatter_nd_update(*inputs, "sum")


def sum_rows_by_element(x: Inputs) -> ov.Node:
    """The same, as PyTorch's scatter_add and index_add are converted."""
    rows = op.broadcast(x.integers((16384, 1), 4096), [16384, 64])
    return op.scatter_elements_update(x.floats((4096, 64)), rows, x.floats((16384, 64)), 0, "sum")


def scatter_elements(x: Inputs) -> ov.Node:
    indices, updates = x.integers((1, 768, 128), 768), x.floats((1, 768, 128))
    return op.scatter_elements_update(x.floats(TOKENS), indices, updates, 2, "sum")


def roi_align(x: Inputs) -> ov.Node:
    boxes, items = x.given(x.corners(100, scale=96)), np.zeros(100, np.int32)
    return op.roi_align(x.floats(), boxes, items, 7, 7, 2, 1.0, "avg")


def suppression(boxes: int, classes: int, most: int, least_score: float, x: Inputs) -> ov.Output:
    inputs = x.given(x.corners(1, boxes)), x.distinct((1, classes, boxes))
    return op.non_max_suppression(*inputs, np.array(most), f32(0.5), f32(least_score)).output(0)


def multiclass_suppression(x: Inputs) -> ov.Output:
    inputs = x.given(x.corners(1, 8400)), x.distinct((1, 80, 8400))
    limits = {"iou_threshold": 0.5, "score_threshold": 0.995, "nms_top_k": 1000, "keep_top_k": 100}
    return op.multiclass_nms(*inputs, sort_result_type="score", **limits).output(0)


def top_k(shape: tuple[int, ...], k: int, x: Inputs, dtype: str = "f4") -> ov.Node:
    return op.topk(x.distinct(shape, dtype), k, 1, "max", "value")


def counting(dtype: str, x: Inputs) -> ov.Node:
    start, stop, step = (x.given(np.array(value, dtype)) for value in (0, 500000, 1))
    return op.range(start, stop, step, ov.Type(np.dtype(dtype)))


def grid_sample(shape: tuple[int, ...], points: tuple[int, int], x: Inputs) -> ov.Node:
    return op.grid_sample(x.floats(shape), x.floats((shape[0], *points, 2), -1, 1), {})


def deformable_convolution(x: Inputs) -> ov.Node:
    inputs = x.floats((1, 64, 32, 32)), x.floats((1, 18, 32, 32), -1, 1), x.weights(64, 64, 3, 3)
    return op.deformable_convolution(*inputs, [1, 1], [1, 1], [1, 1], [1, 1])


def roi_pooling(x: Inputs) -> ov.Node:
    regions = np.pad(x.corners(100, scale=90), [(0, 0), (1, 0)])
    return opset4.roi_pooling(x.floats(), x.given(regions), [7, 7], 1.0)


def scatter_points(x: Inputs) -> ov.Node:
    places = np.stack(np.divmod(x.random.permutation(512 * 512)[:100000], 512), 1)
    return op.scatter_nd_update(x.floats((512, 512)), x.given(places), x.floats((100000,)))


def random_uniform(alignment: str, x: Inputs) -> ov.Node:
    limits = x.given(f32(-1)), x.given(f32(3))
    return op.random_uniform(np.array(MAP), *limits, "f32", 150, 10, alignment)


def bags_by_offsets(x: Inputs) -> ov.Node:
    offsets = x.given(np.sort(x.random.integers(0, 16384, 1024)))
    return op.embedding_bag_offsets(x.weights(20000, 64), x.integers((16384,), 20000), offsets)


def packed_bags(x: Inputs) -> ov.Node:
    picks, weights = x.integers((1024, 16), 20000), x.floats((1024, 16))
    return op.embedding_bag_packed(x.weights(20000, 64), picks, weights)


def ctc_by_lengths(batch: int, steps: int, classes: int, x: Inputs) -> ov.Node:
    lengths = x.given(np.full(batch, steps, np.int32))
    return op.ctc_greedy_decoder_seq_len(x.distinct((batch, steps, classes)), lengths)


def ctc_by_mask(batch: int, steps: int, classes: int, x: Inputs) -> ov.Node:
    mask = x.given(np.ones((steps, batch), np.float32))
    return op.ctc_greedy_decoder(x.distinct((steps, batch, classes)), mask)


def patches(shape: tuple[int, ...], size: int, stride: int, x: Inputs) -> ov.Node:
    return op.extract_image_patches(x.floats(shape), [size] * 2, [stride] * 2, [1, 1], "same_upper")


def col2im(size: int, stride: int, x: Inputs) -> ov.Node:
    columns, pads = x.floats((1, 32 * size**2, (64 // stride) ** 2)), [(size - 1) // 2] * 2
    return op.col2im(columns, [64, 64], [size] * 2, [stride] * 2, [1, 1], pads, pads)


def detection_output(x: Inputs) -> ov.Node:
    priors = np.stack([x.corners(8732), np.full((8732, 4), 0.1, np.float32)]).reshape(1, 2, -1)
    attributes = {"keep_top_k": [200], "nms_threshold": 0.45, "top_k": 400, "normalized": True}
    attributes |= {"confidence_threshold": 0.97, "code_type": "caffe.PriorBoxParameter.CENTER_SIZE"}
    shifts, scores = x.floats((1, 8732 * 4), -1, 1), x.distinct((1, 8732 * 21))
    return op.detection_output(shifts, scores, op.constant(priors), attributes)


UNARY = "relu sigmoid tanh exp log sqrt erf sin cos abs negative floor ceiling sign softplus"
UNARY += " softsign mish hswish swish round"
BINARY = "add multiply divide maximum power floor_mod less equal"
CONVERSIONS = "u1 f4, f4 u1, i8 f4, f4 i8, f4 i4, i4 i8, ? f4, f4 f2, f2 f4, i8 ?"

OPS: dict[str, Callable[[Inputs], ov.Node | ov.Output]] = {
    **{name: partial(unary, name) for name in UNARY.split()},
    **{name: partial(binary, name, "f4") for name in BINARY.split()},
    **{
        f"{name}_{np.dtype(dtype)}": partial(binary, name, dtype)
        for name in ("add", "multiply", "equal")
        for dtype in ("i4", "i8")
    },
    **{
        f"convert_{np.dtype(source)}_to_{np.dtype(target)}": partial(convert, source, target)
        for source, target in map(str.split, CONVERSIONS.split(","))
    },
    **{
        f"reduce_{name}_{where}": partial(reduction, name, axes)
        for name in ("mean", "max", "l2", "prod")
        for where, axes in (("channels", [1]), ("rows", [3]))
    },
    "reduce_sum_all": partial(reduction, "sum", [0, 1, 2, 3]),
    "reduce_sum_int64": lambda x: op.reduce_sum(x.integers(), [3]),
    "reduce_max_int64": lambda x: op.reduce_max(x.integers(), [1]),
    "reduce_sum_middle": partial(reduction, "sum", [2]),
    "reduce_sum_pairs": lambda x: op.reduce_sum(x.floats((300000, 2)), [1]),
    "divide_int64": lambda x: op.divide(x.integers(), np.array([7])),
    "mod_int64": lambda x: op.mod(x.integers(), np.array([7])),
    "divide_int32": lambda x: op.divide(x.integers(dtype="i4"), np.array([7], "i4")),
    "floor_mod_int32": lambda x: op.floor_mod(x.integers(dtype="i4"), np.array([7], "i4")),
    "divide_each_int64": lambda x: op.divide(x.integers(), x.given(x.random.integers(1, 9, MAP))),
    "add_uint8": partial(binary, "add", "u1"),
    "maximum_int8": partial(binary, "maximum", "i1"),
    "less_uint8": partial(binary, "less", "u1"),
    "bitwise_and_uint8": partial(binary, "bitwise_and", "u1"),
    "select_uint8": lambda x: op.select(x.booleans(), *(x.integers(dtype="u1") for _ in "ab")),
    "clamp_int64": lambda x: op.clamp(x.integers(), 5, 50),
    "bitwise_and_int32": partial(binary, "bitwise_and", "i4"),
    "reduce_logical_or": lambda x: op.reduce_logical_or(x.booleans(), [3]),
    "gelu": lambda x: op.gelu(x.floats(), "erf"),
    "elu": lambda x: op.elu(x.floats(), 1.0),
    "selu": lambda x: op.selu(x.floats(), f32(1.67)[None], f32(1.05)[None]),
    "hard_sigmoid": lambda x: op.hard_sigmoid(x.floats(), f32(0.2), f32(0.5)),
    "prelu": lambda x: op.prelu(x.floats(), x.weights(64)),
    "cube": lambda x: op.power(x.floats(), f32(3)),
    "inverse_root": lambda x: op.power(x.positive(), f32(-0.5)),
    "add_by_channel": lambda x: op.add(x.floats(), x.floats((1, 64, 1, 1))),
    "select": lambda x: op.select(x.booleans(), x.floats(), x.floats()),
    "select_int64": lambda x: op.select(x.booleans(), x.integers(), x.integers()),
    "masked_fill": lambda x: op.select(x.booleans((1, 1, 96, 96)), f32(-100), x.floats()),
    "logical_and": lambda x: op.logical_and(x.booleans(), x.booleans()),
    "logical_not": lambda x: op.logical_not(x.booleans()),
    "is_nan": lambda x: op.is_nan(x.floats()),
    "is_inf": lambda x: op.is_inf(x.floats()),
    "is_finite": lambda x: op.is_finite(x.floats()),
    "bucketize": lambda x: op.bucketize(x.floats(), np.linspace(-3, 3, 255, dtype="f4")),
    "range": partial(counting, "f4"),
    "range_int64": partial(counting, "i8"),
    "fake_quantize": lambda x: op.fake_quantize(x.floats(), *map(f32, (-2, 2, -2, 2)), 256),
    "softmax_rows": lambda x: op.softmax(x.floats(TOKENS), 2),
    "softmax_channels": lambda x: op.softmax(x.floats(), 1),
    "softmax_two_channels": lambda x: op.softmax(x.floats((1, 2, 512, 512)), 1),
    "log_softmax": lambda x: op.log_softmax(x.floats(SCORES), 2),
    "mvn_rows": lambda x: op.mvn(x.floats(TOKENS), [2], True, 1e-5, "inside_sqrt"),
    "mvn_planes": lambda x: op.mvn(x.floats(), [2, 3], True, 1e-5, "outside_sqrt"),
    "mvn_mean_only": lambda x: op.mvn(x.floats(), [2, 3], False, 1e-5, "inside_sqrt"),
    "group_norm": lambda x: op.group_normalization(x.floats(), *x.weights(2, 64), 8, 1e-5),
    "normalize_l2": lambda x: op.normalize_l2(x.floats(), [1], 1e-10, "add"),
    "lrn": lambda x: op.lrn(x.floats(), np.array([1]), 1e-4, 0.75, 1.0, 5),
    "max_pool": partial(pool, op.max_pool, 3, 2, dilations=[1, 1]),
    "max_pool_wide": partial(pool, op.max_pool, 9, 1, dilations=[1, 1]),
    "avg_pool": partial(pool, op.avg_pool, 2, 2, exclude_pad=True),
    "avg_pool_padded": partial(pool, op.avg_pool, 3, 1, exclude_pad=False),
    "avg_pool_large": partial(pool, op.avg_pool, 16, 16, exclude_pad=True),
    "adaptive_avg_pool": lambda x: op.adaptive_avg_pool(x.floats(), np.array([7, 7])),
    "resize_nearest": partial(resize, "nearest", (1, 64, 48, 48), 2),
    "resize_linear": partial(resize, "linear_onnx", (1, 64, 48, 48), 2),
    "resize_cubic": partial(resize, "cubic", (1, 3, 224, 224), 2),
    "resize_picture": partial(resize, "linear_onnx", (1, 3, 720, 1280), 0.3),
    "resize_uint8": lambda x: op.interpolate(
        x.integers((1, 720, 1280, 3), 256, "u1"), [224, 224], "nearest", "sizes", axes=[1, 2]
    ),
    "grid_sample": partial(grid_sample, MAP, (96, 96)),
    "grid_sample_few_points": partial(grid_sample, (8, 32, 80, 80), (300, 4)),
    "grid_sample_picture": partial(grid_sample, (1, 3, 384, 384), (384, 384)),
    "grid_sample_correlations": partial(grid_sample, (2048, 1, 32, 64), (9, 9)),
    "deformable_convolution": deformable_convolution,
    "deconvolution": partial(deconvolution, 32, 2),
    "deconvolution_to_picture": partial(deconvolution, 3, 4),
    "lstm": partial(recurrent, op.lstm_sequence, 4, 2, 1),
    "lstm_batch": partial(recurrent, op.lstm_sequence, 4, 2, 16),
    "gru": partial(recurrent, op.gru_sequence, 3, 1, 1),
    "einsum": lambda x: op.einsum([x.floats((8, 128, 64)) for _ in "ab"], "bik,bjk->bij"),
    "transpose": lambda x: op.transpose(x.floats(), [0, 2, 3, 1]),
    "transpose_picture": lambda x: op.transpose(x.floats((1, 512, 512, 3)), [0, 3, 1, 2]),
    "transpose_uint8": lambda x: op.transpose(
        x.integers((1, 512, 512, 3), 256, "u1"), [0, 3, 1, 2]
    ),
    "concat": lambda x: op.concat([x.floats(), x.floats()], 1),
    "interleave": lambda x: op.concat([x.floats((*MAP, 1)), x.floats((*MAP, 1))], 4),
    "every_other": lambda x: op.slice(x.floats(), [0, 0], [96, 96], [2, 2], [2, 3]),
    "reverse": lambda x: op.slice(x.floats(), [-1], [-97], [-1], [3]),
    "roll": lambda x: op.roll(x.floats((1, 56, 56, 96)), [-3, -3], [1, 2]),
    "pad": lambda x: op.pad(x.floats(), [0, 0, 1, 1], [0, 0, 1, 1], "constant"),
    "pad_reflect": lambda x: op.pad(x.floats(), [0, 0, 3, 3], [0, 0, 3, 3], "reflect"),
    "tile": lambda x: op.tile(x.floats((1, 64, 48, 48)), [1, 1, 2, 2]),
    "broadcast": lambda x: op.broadcast(x.floats((1, 64, 1, 96)), MAP),
    "depth_to_space": lambda x: op.depth_to_space(x.floats(), "depth_first", 2),
    "space_to_depth": lambda x: op.space_to_depth(x.floats(), "blocks_first", 2),
    "space_to_batch": lambda x: op.space_to_batch(x.floats(), [1, 1, 2, 2], [0] * 4, [0] * 4),
    "shuffle_channels": lambda x: op.shuffle_channels(x.floats(), 1, 4),
    "gather_rows": lambda x: op.gather(x.floats((8192, 64)), x.integers((8192,), 8192), 0),
    "gather_columns": lambda x: op.gather(x.floats(TOKENS), x.integers((768,), 768), 2),
    "gather_int64": lambda x: op.gather(x.integers((4096,)), x.integers(MAP, 4096), 0),
    "gather_elements": lambda x: op.gather_elements(x.floats(TOKENS), x.integers(TOKENS, 768), 2),
    "gather_nd": lambda x: op.gather_nd(x.floats((96, 96, 64)), x.integers((8192, 2), 96)),
    "scatter_nd": scatter_rows,
    "scatter_sum_rows": sum_rows,
    "scatter_sum_rows_by_element": sum_rows_by_element,
    "scatter_points": scatter_points,
    "scatter_elements": scatter_elements,
    "scatter_rows": lambda x: op.scatter_update(x.floats(), [3, 9], x.floats((1, 2, 96, 96)), 1),
    "embedding_bag_offsets": bags_by_offsets,
    "embedding_bag_packed": packed_bags,
    "image_patches": partial(patches, (1, 32, 64, 64), 3, 1),
    "image_patches_apart": partial(patches, (1, 3, 448, 448), 16, 16),
    "col2im": partial(col2im, 3, 1),
    "col2im_strided": partial(col2im, 7, 2),
    "random_uniform": partial(random_uniform, "tensorflow"),
    "random_uniform_pytorch": partial(random_uniform, "pytorch"),
    "ctc_decoder": partial(ctc_by_mask, 16, 88, 71),
    "ctc_decoder_lengths": partial(ctc_by_lengths, 1, 80, 6625),
    "one_hot": lambda x: op.one_hot(x.integers((8192,), 80), 80, f32(1), f32(0), -1),
    "cum_sum": lambda x: op.cum_sum(x.floats(TOKENS), 2),
    "cum_sum_columns": lambda x: op.cum_sum(x.floats(TOKENS), 1),
    "non_zero": lambda x: op.non_zero(x.booleans(TOKENS)),
    "arg_max_rows": lambda x: op.topk(x.distinct(SCORES), 1, 2, "max", "value"),
    "arg_max_channels": partial(top_k, (1, 21, 160, 160), 1),
    "arg_max_letters": partial(top_k, (80, 6625), 1),
    "arg_max_tokens": partial(top_k, (1, 151936), 1),
    "arg_max_int32": partial(top_k, (2048, 256), 1, dtype="i4"),
    "arg_max_channels_int32": partial(top_k, (1, 21, 160, 160), 1, dtype="i4"),
    "arg_max_int64": partial(top_k, (2048, 256), 1, dtype="i8"),
    "top_k_int32": partial(top_k, (768, 768), 8, dtype="i4"),
    "top_k": partial(top_k, (1, 672000), 300),
    "top_k_experts": partial(top_k, (2048, 64), 4),
    "top_k_channels": partial(top_k, (1, 80, 64, 64), 3),
    "sort": partial(top_k, (1, 20000), 20000),
    "top_k_rows": lambda x: op.topk(x.distinct(TOKENS), 8, 2, "max", "value"),
    "roi_align": roi_align,
    "region_yolo": lambda x: opset4.region_yolo(
        x.floats((1, 255, 52, 52)), 4, 80, 9, False, [0, 1, 2], 1, 3, [1.0] * 18
    ),
    "roi_pooling": roi_pooling,
    "non_max_suppression": partial(suppression, 4000, 20, 100, 0.9),
    "suppression_of_few": partial(suppression, 8400, 80, 100, 0.9995),
    "suppression_of_many": partial(suppression, 1000, 80, 200, 0.5),
    "suppression_of_proposals": partial(suppression, 4000, 1, 1000, 0),
    "multiclass_suppression": multiclass_suppression,
    "detection_output": detection_output,
    "real_fourier": lambda x: op.rdft(x.floats((1024, 512)), np.array([1])),
    "real_fourier_400": lambda x: op.rdft(x.floats((1024, 400)), np.array([1])),
    "real_fourier_planes": lambda x: op.rdft(x.floats((1, 64, 64, 64)), np.array([2, 3])),
    "nv12_to_rgb": lambda x: op.nv12_to_rgb(x.floats((1, 720, 640, 1), 0, 255)),
    "nv12_to_rgb_uint8": lambda x: op.nv12_to_rgb(x.integers((1, 720, 640, 1), 256, "u1")),
    "i420_to_bgr_uint8": lambda x: op.i420_to_bgr(x.integers((1, 720, 640, 1), 256, "u1")),
}


def build(name: str) -> tuple[ov.Model, list[np.ndarray]]:
    inputs = Inputs()
    result = OPS[name](inputs)
    outputs = result.outputs() if isinstance(result, ov.Node) else [result]
    return ov.Model(outputs, inputs.parameters), inputs.arrays
