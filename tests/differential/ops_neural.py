"""Generators for convolutions, pools, resizing, matrix products and sequence ops."""

import math
from typing import Any

import numpy as np
from case import INDEX_TYPES, Case, Outputs, generator

AUTO_PADS = ("explicit", "explicit", "explicit", "valid", "same_upper", "same_lower")


def window(g: Case, rank: int, dilates: bool = True) -> tuple[list[int], list[int], dict[str, Any]]:
    """The extents of an input and of a kernel that fits it, and the attributes."""
    kernel = g.integers(rank, 1, 3)
    dilations = g.integers(rank, 1, 2) if dilates else [1] * rank
    attributes = {
        "strides": g.integers(rank, 1, 3),
        "dilations": dilations if dilates else None,
        "pads_begin": [g.integer(0, size - 1) for size in kernel],
        "pads_end": [g.integer(0, size - 1) for size in kernel],
        "auto_pad": g.choice(AUTO_PADS),
    }
    extents = [(k - 1) * d + g.integer(1, 6) for k, d in zip(kernel, dilations, strict=True)]
    return extents, kernel, attributes


def channels(g: Case) -> tuple[list[int], int, int]:
    """The weights' group axis, if any, and the channels of a group's input and output."""
    groups = [g.integer(1, 5)] if g.name.startswith("Group") else []
    return groups, g.choice((1, 1, 3, 9)), g.choice((1, 1, 2, 18))


@generator("Convolution GroupConvolution", 1)
def convolution(g: Case) -> Outputs:
    extents, kernel, attributes = window(g, g.integer(1, 3))
    groups, inputs, outputs = channels(g)
    g.atol = 1e-4
    data = g.tensor([g.integer(1, 2), math.prod(groups) * inputs, *extents])
    weights = g.operand(g.array([*groups, outputs, inputs, *kernel]), static=True)
    return g.op(data, weights, **attributes)


@generator("ConvolutionBackpropData GroupConvolutionBackpropData", 1)
def deconvolution(g: Case) -> Outputs:
    extents, kernel, attributes = window(g, g.integer(1, 3))
    groups, inputs, outputs = channels(g)
    g.atol = 1e-4
    strides = attributes["strides"]
    attributes["output_padding"] = [g.integer(0, stride - 1) for stride in strides]
    data = g.tensor([g.integer(1, 2), math.prod(groups) * inputs, *extents])
    weights = g.operand(g.array([*groups, inputs, outputs, *kernel]), static=True)
    wanted = [n * s - g.integer(0, s - 1) for n, s in zip(extents, strides, strict=True)]
    return g.op(data, weights, g.setting(wanted, "i32") if g.chance(0.4) else None, **attributes)


@generator("BinaryConvolution", 1)
def binary_convolution(g: Case) -> Outputs:
    g.dynamic = False
    extents, kernel, attributes = window(g, 2)
    attributes["dilations"] = [1, 1]  # OpenVINO drops some dilated taps
    shape = [g.integer(1, 9), 8 * g.integer(1, 5), *kernel]  # OpenVINO needs whole bytes
    bits = g.parameter(g.array([g.integer(1, 2), shape[1], *extents], "u8", 0, 1), "f32")
    weights = g.raw_const("u1", shape, g.rng.bytes(math.prod(shape) // 8))
    return g.op(bits, weights, mode="xnor-popcount", pad_value=g.integer(-1, 1), **attributes)


def window_output(extents: list[int], kernel: list[int], attributes: dict[str, Any]) -> list[int]:
    strides = np.array(attributes["strides"])
    dilations = attributes["dilations"] or 1
    if attributes["auto_pad"].startswith("same"):
        return list(-(-np.array(extents) // strides))
    pads = np.add(attributes["pads_begin"], attributes["pads_end"])
    padded = extents + pads * (attributes["auto_pad"] == "explicit")
    return list((padded - (np.array(kernel) - 1) * dilations - 1) // strides + 1)


@generator("DeformableConvolution", 1, 8)
def deformable_convolution(g: Case) -> Outputs:
    extents, kernel, attributes = window(g, 2)
    batch, groups, offset_groups, filters = g.integers(4, 1, 2)
    inputs = offset_groups * g.integer(1, 3)
    taps = offset_groups * math.prod(kernel)
    positions = window_output(extents, kernel, attributes)
    g.atol = 1e-4
    return g.op(
        g.tensor([batch, groups * inputs, *extents]),
        g.tensor([batch, 2 * taps, *positions]),
        g.operand(g.array([groups * filters, inputs, *kernel]), static=True),
        g.tensor([batch, taps, *positions]) if g.version == 8 and g.chance() else None,
        group=groups,
        deformable_group=offset_groups,
        bilinear_interpolation_pad=g.chance() if g.version == 8 else None,
        **attributes,
    )


def pool_window(g: Case, dilates: bool) -> tuple[list[int], dict[str, Any]]:
    extents, kernel, attributes = window(g, g.integer(1, 3), dilates)
    # OpenVINO departs from the spec where a window starts beyond the input.
    steps = np.multiply(window_output(extents, kernel, attributes), attributes["strides"])
    start = np.multiply(attributes["pads_begin"], attributes["auto_pad"] == "explicit")
    roundings = ["floor"] + ["ceil"] * bool(np.all(steps < extents + start))
    roundings += ["ceil_torch"] * (g.version in (14, 16))
    attributes |= {"kernel": kernel, "rounding_type": g.choice(roundings)}
    return [g.integer(1, 2), g.integer(1, 18), *extents], attributes


@generator("MaxPool", 1, 8, 14)
def max_pool(g: Case) -> Outputs:
    shape, attributes = pool_window(g, g.version != 1)
    type_name = g.choice(("f32", "f32", "f16", "i8", "u8", "i32"))
    data = g.tensor(shape, type_name, 1 if type_name == "u8" else -9, 9)
    if g.version == 1:
        return g.op(data, **attributes)
    axis = g.either_end(g.integer(0, 2), len(shape))
    outputs = g.ops(2, data, axis=axis, index_element_type=g.choice(INDEX_TYPES), **attributes)
    return outputs[: g.integer(1, 2)]


@generator("AvgPool", 1, 14, 16)
def avg_pool(g: Case) -> Outputs:
    shape, attributes = pool_window(g, g.version == 16)
    # Where it counts the padding, OpenVINO also counts what lies beyond it.
    attributes["exclude-pad"] = attributes["rounding_type"] != "floor" or g.chance()
    return g.op(g.tensor(shape), **attributes)


@generator("AdaptiveAvgPool AdaptiveMaxPool", 8)
def adaptive_pool(g: Case) -> Outputs:
    shape = g.shape(3, 5, 7)
    inputs = g.tensor(shape), g.setting(g.integers(len(shape) - 2, 1, 6), g.choice(INDEX_TYPES))
    if g.name == "AdaptiveAvgPool":
        return g.op(*inputs)
    return g.ops(2, *inputs, index_element_type=g.choice(("i32", "i32", "i64")))


@generator("Interpolate", 1)
def first_interpolate(g: Case) -> Outputs:
    shape = g.shape(3, 5, 7)
    axes = list(range(2, len(shape)))
    return g.op(
        g.tensor(shape),
        g.const(g.integers(len(axes), 1, 9)),
        axes=axes,
        mode=g.choice(("nearest", "linear", "cubic") if len(shape) == 4 else ("nearest", "linear")),
        align_corners=g.chance(),
        antialias=False,
    )


COORDINATES = "half_pixel pytorch_half_pixel asymmetric tf_half_pixel_for_nn align_corners"
ROUNDINGS = "round_prefer_floor round_prefer_ceil floor ceil simple"


@generator("Interpolate", 4, 11)
def interpolate(g: Case) -> Outputs:
    modes = ["nearest", "nearest", "linear", "linear_onnx", "cubic"]
    mode = g.choice(modes + ["bilinear_pillow", "bicubic_pillow"] * (g.version == 11))
    rank = 4 if mode.endswith(("cubic", "pillow")) else g.integer(3, 5)
    shape = [*g.integers(2, 1, 3), *g.integers(rank - 2, 2, 9)]
    axes = list(range(2, rank))
    by_scales = g.chance()
    antialias = g.chance(0.3)
    # On an axis that grows, the antialiased triangle can fall between the pixels.
    growth = 1 if antialias and mode == "linear" else 3
    sizes = g.setting([g.integer(1, growth * shape[axis]) for axis in axes], g.choice(INDEX_TYPES))
    scales = g.setting([g.choice((0.5, growth / 2, g.real(0.5, growth))) for _ in axes])
    targets = [sizes, scales] if g.version == 4 else [scales if by_scales else sizes]
    most_pad = int(g.chance(0.3))
    return g.op(
        g.tensor(shape),
        *targets,
        axes,
        mode=mode,
        shape_calculation_mode="scales" if by_scales else "sizes",
        coordinate_transformation_mode=g.choice(COORDINATES.split()),
        nearest_mode=g.choice(ROUNDINGS.split()),
        antialias=antialias,
        cube_coeff=g.choice((-0.75, -0.5)),
        pads_begin=[0, 0, *g.integers(len(axes), 0, most_pad)],
        pads_end=[0, 0, *g.integers(len(axes), 0, most_pad)],
    )


@generator("GridSample", 9)
def grid_sample(g: Case) -> Outputs:
    shape = g.shape(4, 4, 6)
    return g.op(
        g.tensor(shape),
        g.operand(g.array([shape[0], *g.shape(2, 2), 2], "f32", -3, 3)),
        mode=g.choice(("bilinear", "bicubic", "nearest")),
        padding_mode=g.choice(("zeros", "border", "reflection")),
        align_corners=g.chance(),
    )


@generator("NV12toRGB NV12toBGR I420toRGB I420toBGR", 8)
def yuv_to_rgb(g: Case) -> Outputs:
    batch, rows, columns = g.integers(3, 1, 3)
    chroma = [[batch, rows, columns, 2]] if "NV12" in g.name else [[batch, rows, columns, 1]] * 2
    planes = [[batch, 2 * rows, 2 * columns, 1], *chroma]
    shapes = planes if g.chance() else [[batch, 3 * rows, 2 * columns, 1]]
    type_name = g.choice(("f32", "f32", "u8"))
    # The spec does not say how u8 rounds.
    g.atol = 1 if type_name == "u8" else 1e-3
    g.canonical = lambda outputs: [output.astype(np.float32) for output in outputs]
    return g.op(*(g.tensor(shape, type_name, 0, 255) for shape in shapes))


@generator("RGBtoNV12 BGRtoNV12", 17)
def rgb_to_yuv(g: Case) -> Outputs:
    batch, rows, columns = g.integers(3, 1, 3)
    single_plane = g.chance()
    image = g.array([batch, 2 * rows, 2 * columns, 3], "f32", 0, 255)
    # OpenVINO's CPU plugin does not run these.
    matrix = np.array([[0.257, 0.504, 0.098], [-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]])
    yuv = (image if g.name.startswith("RGB") else image[..., ::-1]) @ matrix.T + [16, 128, 128]
    planes = [yuv[..., :1], yuv[..., 1:].reshape(batch, rows, 2, columns, 2, 2).mean((2, 4))]
    joined = np.concatenate([plane.reshape(batch, -1, 2 * columns, 1) for plane in planes], 1)
    g.expected = [plane.astype(np.float32) for plane in ([joined] if single_plane else planes)]
    return g.ops(len(g.expected), g.parameter(image), single_plane=single_plane)


@generator("MatMul", 1)
def matmul(g: Case) -> Outputs:
    batch = g.shape(0, 3, 3)
    m, n, k = g.integers(3, 1, 20)
    type_name = g.choice(("f32", "f32", "f32", "i32", "i64"))
    transposes = g.chance(), g.chance()
    shapes = [
        [k] if g.chance(0.15) else g.broadcastable(batch) + (matrix[::-1] if flip else matrix)
        for matrix, flip in zip(([m, k], [k, n]), transposes, strict=True)
    ]
    a, b = g.tensor(shapes[0], type_name), g.operand(g.array(shapes[1], type_name))
    return g.op(a, b, transpose_a=transposes[0], transpose_b=transposes[1])


@generator("GroupedMatMul", 17)
def grouped_matmul(g: Case) -> Outputs:
    groups, m, n, k = g.integers(4, 1, 6)
    weights = g.const(g.array([groups, n, k]))
    if g.chance():
        return g.op(g.tensor([groups, m, k]), weights)
    ends = [*sorted(g.integers(groups - 1, 0, m)), m]
    return g.op(g.tensor([m, k]), weights, g.operand(ends, "i32"))


@generator("Einsum", 7)
def einsum(g: Case) -> Outputs:
    extents = {label: g.integer(1, 4) for label in "abcdZ"}
    terms = [[g.choice("abcdZ") for _ in range(g.integer(0, 3))] for _ in range(g.integer(1, 3))]
    used = sorted({label for term in terms for label in term})
    output = "".join(used[i] for i in g.sample(len(used), g.integer(0, len(used))))
    batch = g.shape(0, 2, 3) if g.chance(0.3) else None
    dots = "" if batch is None else "..."
    equation = ",".join(dots + "".join(term) for term in terms)
    equation += f"->{output}{dots}" if g.chance(0.8) else ""
    type_name = g.choice(("f32", "f32", "i32"))
    arrays = [
        g.array(g.broadcastable(batch or []) + [extents[label] for label in term], type_name)
        for term in terms
    ]
    g.atol = 1e-4
    return g.op(*map(g.parameter, arrays), equation=equation)


@generator("Inverse", 14)
def inverse(g: Case) -> Outputs:
    n = g.integer(1, 6)
    matrices = g.array([*g.shape(0, 2, 3), n, n]) + 3 * n * np.eye(n)[g.sample(n, n)]
    return g.op(g.parameter(matrices, "f32"), adjoint=g.chance())


@generator("ScaledDotProductAttention", 13)
def attention(g: Case) -> Outputs:
    batch = g.shape(1, 3, 3)
    queries, keys, width, value_width = g.integers(4, 1, 9)
    shared = [g.choice((dim, dim, 1)) for dim in batch]
    inputs = [g.tensor([*batch, queries, width])]
    inputs += [g.tensor([*shared, keys, width]), g.tensor([*shared, keys, value_width])]
    mask = g.array(
        [*g.broadcastable(batch), g.choice((queries, 1)), keys], g.choice(("f32", "boolean"))
    )
    mask[..., 0] = 1
    extras = [mask, np.float32(g.real(0.1, 1)), g.array([*batch, 1, 1])][: g.integer(0, 3)]
    return g.op(*inputs, *map(g.operand, extras), causal=g.chance(0.3))


@generator("RNNCell", 1)
@generator("GRUCell", 3)
@generator("LSTMCell", 1, 4)
@generator("RNNSequence GRUSequence LSTMSequence", 5)
def recurrent(g: Case) -> Outputs:
    gates, activations = {"R": (1, 1), "G": (3, 2), "L": (4, 3)}[g.name[0]]
    batch, steps, width, hidden = g.integers(4, 1, 5)
    is_sequence = g.name.endswith("Sequence")
    direction = g.choice(("forward", "reverse", "bidirectional"))
    sides = [1 + (direction == "bidirectional")] * is_sequence
    linear_before_reset = gates == 3 and g.chance()
    shortest = g.choice((0, steps))
    g.dynamic &= shortest == steps  # with dynamic shapes, OpenVINO ignores the lengths
    inputs = [g.tensor([batch, *[steps] * is_sequence, width])]
    states = [g.tensor([batch, *sides, hidden]) for _ in range(1 + (gates == 4))]
    inputs += states
    if is_sequence:
        inputs.append(g.operand(g.integers(batch, shortest, steps), "i32"))
    rows = gates * hidden
    for shape in ([rows, width], [rows, hidden], [rows + hidden * linear_before_reset]):
        inputs.append(g.const(g.array([*sides, *shape], "f32", -1, 1)))
    names = [g.choice(("sigmoid", "tanh", "relu")) for _ in range(activations)]
    g.atol = 1e-4
    return g.ops(
        len(states) + is_sequence,
        *inputs,
        hidden_size=hidden,
        direction=direction if is_sequence else None,
        linear_before_reset=linear_before_reset if gates == 3 else None,
        activations=names if g.chance(0.3) else ["sigmoid", "tanh", "tanh"][:activations],
        clip=g.choice((0, 0, 0.7)),
    )


def real_fourier(name: str, data: np.ndarray, axes: list[int], sizes: list[int]) -> np.ndarray:
    defaults = [data.shape[axis] for axis in axes]
    if name == "IRDFT":
        defaults[-1] = 2 * (defaults[-1] - 1)
    lengths = [default if size < 0 else size for size, default in zip(sizes, defaults, strict=True)]
    if name == "IRDFT":
        return np.fft.irfftn(data[..., 0] + 1j * data[..., 1], lengths, axes)
    spectrum = np.fft.rfftn(data, lengths, axes)
    return np.stack([spectrum.real, spectrum.imag], -1)


@generator("DFT IDFT", 7)
@generator("RDFT IRDFT", 9)
def fourier(g: Case) -> Outputs:
    shape = g.integers(g.integer(1, 3), 2, 12)
    axes = g.sample(len(shape), g.integer(1, len(shape)))
    data = g.array(shape if g.name == "RDFT" else [*shape, 2])
    sizes = [g.choice((-1, g.integer(2, 16))) for _ in axes] if g.chance() else None
    if sizes and g.name in ("RDFT", "IRDFT"):  # with sizes, OpenVINO often crashes or gives garbage
        g.expected = [real_fourier(g.name, data.astype(float), axes, sizes).astype(np.float32)]
    g.atol = 1e-4
    return g.op(
        g.parameter(data),
        g.setting([g.either_end(axis, len(shape)) for axis in axes], g.choice(INDEX_TYPES)),
        g.setting(sizes, g.choice(INDEX_TYPES)) if sizes else None,
    )


@generator("STFT", 15)
@generator("ISTFT", 16)
def short_time_fourier(g: Case) -> Outputs:
    batch = g.shape(0, 1, 3)
    size = g.integer(2, 16)
    taper = g.array([g.integer(1, size)], "f32", 0.5, 1)
    framing = g.operand(taper), g.setting(size), g.setting(g.integer(1, size))
    if g.name == "STFT":
        signal = g.tensor([*batch, size + g.integer(0, 30)])
        return g.op(signal, *framing, transpose_frames=g.chance())
    spectra = g.tensor([*batch, size // 2 + 1, g.integer(2, 6), 2])
    length = g.setting(g.integer(1, 40)) if g.chance() else None
    return g.op(spectra, *framing, length, center=g.chance(), normalized=g.chance())


@generator("CTCGreedyDecoder", 1)
def masked_ctc_decoder(g: Case) -> Outputs:
    steps, batch, classes = g.shape(3, 3, 6)
    mask = np.arange(steps)[:, None] < g.array([batch], "i32", 1, steps)
    scores = g.tensor([steps, batch, classes])
    return g.op(scores, g.operand(mask, "f32"), ctc_merge_repeated=g.chance())


@generator("CTCGreedyDecoderSeqLen", 6)
def ctc_decoder(g: Case) -> Outputs:
    batch, steps, classes = g.shape(3, 3, 6)
    return g.ops(
        2,
        g.tensor([batch, steps, classes]),
        g.operand(g.array([batch], "i32", 0, steps)),
        g.setting(g.integer(0, classes - 1), "i32") if g.chance() else None,
        merge_repeated=g.chance(),
        classes_index_type=g.choice(INDEX_TYPES),
        sequence_length_type=g.choice(INDEX_TYPES),
    )


@generator("CTCLoss", 4)
def ctc_loss(g: Case) -> Outputs:
    batch, steps, classes = g.integer(1, 3), g.integer(2, 9), g.integer(2, 5)
    blank = g.integer(0, classes - 1) if g.chance() else None
    labels = g.array([batch, steps], "i32", 0, classes - 2)
    lengths = g.array([batch], "i32", 2, steps)
    return g.op(
        g.tensor([batch, steps, classes]),
        g.operand(lengths),
        g.operand(labels if blank is None else labels + (labels >= blank)),
        g.operand([g.integer(1, length // 2) for length in lengths], "i32"),
        None if blank is None else g.setting(blank, "i32"),
        preprocess_collapse_repeated=g.chance(),
        ctc_merge_repeated=g.chance(),
        unique=g.chance(),
    )
