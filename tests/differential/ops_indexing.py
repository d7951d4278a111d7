"""Generators for the ops that gather, scatter, generate, or work on patches, bags and strings."""

import math
from typing import Any

import numpy as np
from case import ANY_TYPE, FLOATS, INDEX_TYPES, NUMBERS, Case, Outputs, generator
from ir import Value


def positions(g: Case, shape: list[int], extent: int, negative: bool) -> np.ndarray:
    return g.array(shape, g.choice(INDEX_TYPES), -extent if negative else 0, extent - 1)


@generator("Gather", 1, 7, 8)
def gather(g: Case) -> Outputs:
    shape = g.shape(1, 4, 9)
    axis = g.integer(0, len(shape) - 1)
    batch_dims = 0 if g.version == 1 else g.integer(0, axis)
    picks = shape[:batch_dims] + g.shape(0, 2)
    indices = positions(g, picks, shape[axis] + 2 * (g.version == 8), g.version == 8)
    return g.op(
        g.operand(g.array(shape, g.choice(ANY_TYPE))),
        g.parameter(indices) if g.chance() or not g.inputs else indices,
        g.either_end(axis, len(shape)),  # OpenVINO can crash unless this is a constant
        batch_dims=None if g.version == 1 else g.either_end(batch_dims, len(picks)),
    )


@generator("GatherElements", 6)
def gather_elements(g: Case) -> Outputs:
    shape = g.shape()
    axis = g.integer(-len(shape), len(shape) - 1)
    picks = shape.copy()
    picks[axis] = g.integer(1, 6)
    indices = g.operand(positions(g, picks, shape[axis], g.chance()))
    return g.op(g.tensor(shape, g.choice(NUMBERS)), indices, axis=axis)


def index_tuples(g: Case, lead: list[int], extents: list[int], negative: bool) -> np.ndarray:
    columns = [positions(g, lead, extent, negative) for extent in extents]
    return np.stack(columns, axis=-1).astype(g.choice(("int32", "int64")))


@generator("GatherND", 5, 8)
def gather_nd(g: Case) -> Outputs:
    batch, indexed = g.shape(0, 2), g.shape(1, 2)
    data = g.tensor(batch + indexed + g.shape(0, 2), g.choice(NUMBERS))
    indices = index_tuples(g, batch + g.shape(0, 2), indexed, g.chance())
    return g.op(data, g.operand(indices, static=True), batch_dims=len(batch))


@generator("GatherTree", 1)
def gather_tree(g: Case) -> Outputs:
    (times, batch, width), type_name = g.shape(3, 3), g.choice(("i32", "f32"))

    def whole(shape: list[int], low: int, high: int) -> Value:
        return g.parameter(g.array(shape, "i32", low, high), type_name)

    shape = [times, batch, width]
    steps, parents = whole(shape, 0, 7), whole(shape, 0, width - 1)
    # OpenVINO leaves the output of an empty sequence uninitialised.
    return g.op(steps, parents, whole([batch], 1, times + 1), whole([], 0, 7))


def scatter(g: Case, shape: list[int], indices: Any, updates: list[int], **attributes: Any) -> Any:
    # Small values keep the products of repeated updates within every type.
    type_name = g.choice((*FLOATS, *INDEX_TYPES, "i8"))
    axis = attributes.pop("axis", None)
    # OpenVINO rounds a negative integer mean the wrong way.
    low = 0 if attributes.get("reduction") == "mean" and type_name not in FLOATS else -2
    return g.op(
        g.tensor(shape, type_name, low, 3),
        g.operand(indices),
        g.operand(g.array(updates, type_name, low, 2)),
        None if axis is None else g.setting(g.either_end(axis, len(shape))),
        **attributes,
    )


@generator("ScatterUpdate", 3)
def scatter_update(g: Case) -> Outputs:
    shape, picks = g.shape(), g.shape(0, 2, 3)
    axis = g.integer(0, len(shape) - 1)
    shape[axis] += math.prod(picks)
    indices = np.reshape(g.sample(shape[axis], math.prod(picks)), picks)
    return scatter(g, shape, indices, shape[:axis] + picks + shape[axis + 1 :], axis=axis)


@generator("ScatterElementsUpdate", 3, 12)
def scatter_elements_update(g: Case) -> Outputs:
    shape = g.shape()
    axis = g.integer(0, len(shape) - 1)
    picks = [g.integer(1, extent) for extent in shape]
    attributes: dict[str, Any] = {}
    if g.version == 12:
        reduction = g.choice(("none", "sum", "prod", "min", "max", "mean"))
        attributes = {"reduction": reduction, "use_init_val": g.chance()}
    if attributes.get("reduction", "none") == "none":  # which of two replacements wins is open
        indices = np.argsort(g.array(picks), axis) + shape[axis] - picks[axis]
    else:
        indices = positions(g, picks, shape[axis], True)
    return scatter(g, shape, indices, picks, axis=axis, **attributes)


@generator("ScatterNDUpdate", 4, 15)  # OpenVINO lists version 3 from opset4 on
def scatter_nd_update(g: Case) -> Outputs:
    indexed, rest, lead = g.shape(1, 2), g.shape(0, 2), g.shape(0, 2, 2)
    reductions = ("none", "sum", "sub", "prod", "min", "max")
    reduction = g.choice(reductions) if g.version == 15 else None
    if reduction in (None, "none"):
        indexed[0] += math.prod(lead)
        distinct = np.reshape(g.sample(math.prod(indexed), math.prod(lead)), lead)
        indices = np.stack(np.unravel_index(distinct, indexed), axis=-1)
    else:
        indices = index_tuples(g, lead, indexed, True)
    return scatter(g, indexed + rest, indices, lead + rest, reduction=reduction)


@generator("Range", 1, 4)
def range_(g: Case) -> Outputs:
    output_type = g.choice(("f32", "f32", "i32", "i64"))
    step = g.choice((1, -1)) * (g.real(0.1, 2) if output_type == "f32" else g.integer(1, 4))
    start = g.integer(-9, 9)
    bounds = (start, start + step * g.real(-1, 12), step)
    if g.version == 1:
        return g.op(*(g.operand(bound, output_type) for bound in bounds))
    types = (g.choice(("f32", "i32", "i64")), g.choice(("f32", output_type)), output_type)
    return g.op(*map(g.operand, bounds, types), output_type=output_type)


@generator("OneHot", 1, 16)
def one_hot(g: Case) -> Outputs:
    shape, depth, type_name = g.shape(0, 3), g.integer(1, 6), g.choice(NUMBERS)
    return g.op(
        g.parameter(positions(g, shape, depth + 1, True)),
        g.setting(depth, g.choice(INDEX_TYPES)),
        g.operand(g.array([], type_name)),
        g.operand(g.array([], type_name)),
        axis=g.integer(-len(shape) - 1, len(shape)),
        negative_indices_mode=g.choice(("ignore_negative", "normalize")) if g.version > 1 else None,
    )


@generator("Eye", 9)
def eye(g: Case) -> Outputs:
    index_type = g.choice(INDEX_TYPES)
    numbers = (g.integer(1, 5), g.integer(1, 5), g.integer(-5, 5))
    operands = [g.operand([n] if g.chance() else n, index_type, static=True) for n in numbers]
    batch = g.setting(g.shape(1, 2), index_type) if g.chance() else None
    return g.op(*operands, batch, output_type=g.choice(("f32", "f16", "i32", "i64", "i8", "u8")))


@generator("ExtractImagePatches", 3)
def extract_image_patches(g: Case) -> Outputs:
    sizes, strides, rates = (g.integers(2, 1, 3) for _ in range(3))
    space = [(size - 1) * rate + g.integer(1, 6) for size, rate in zip(sizes, rates, strict=True)]
    image = g.tensor(g.shape(2, 2, 3) + space, g.choice(NUMBERS))
    auto_pad = g.choice(("valid", "same_upper", "same_lower"))
    return g.op(image, sizes=sizes, strides=strides, rates=rates, auto_pad=auto_pad)


@generator("Col2Im", 15)
def col2im(g: Case) -> Outputs:
    kernel, strides, dilations = (g.array([2], "i64", 1, 3) for _ in range(3))
    begin, end = (g.array([2], "i64", 0, 2) for _ in range(2))
    span = (kernel - 1) * dilations + 1
    size = span + g.array([2], "i64", 0, 5)
    places = (size + begin + end - span) // strides + 1
    shape = [*g.shape(0, 1, 3), g.integer(1, 3) * math.prod(kernel), math.prod(places)]
    patches = g.tensor(shape, g.choice(("f32", "f32", "i32")))
    attributes = {"strides": strides, "dilations": dilations, "pads_begin": begin, "pads_end": end}
    return g.op(patches, g.setting(size), g.setting(kernel), **attributes)


@generator("EmbeddingBagPackedSum EmbeddingBagOffsetsSum EmbeddingSegmentsSum", 3)
@generator("EmbeddingBagPacked EmbeddingBagOffsets", 15)
def embedding(g: Case) -> Outputs:
    table, bags, index_type = g.shape(2, 3), g.integer(1, 4), g.choice(INDEX_TYPES)
    type_name = g.choice(("f32", "f32", "i32"))
    g.dynamic = False  # OpenVINO refuses most dynamic shapes here
    picks = [bags, g.integer(1, 4)] if "Packed" in g.name else [g.integer(1, 8)]
    required = [g.array(table, type_name), g.array(picks, index_type, 0, table[0] - 1)]
    optional = [g.array(picks, type_name)]
    if "Offsets" in g.name:
        required.append(np.sort(g.array([bags], index_type, 0, picks[0] - 1)))
    if "Segments" in g.name:
        required.append(np.sort(g.array(picks, index_type, 0, bags - 1)))
        required.append(g.array([], index_type, bags, bags))
    if "Packed" not in g.name:
        optional.insert(0, g.array([], index_type, -(g.version == 15), table[0] - 1))
    reduction = g.choice(("sum", "mean")) if g.version == 15 else None
    given = required + optional[: g.integer(0, len(optional) - (reduction == "mean"))]
    operands = [g.parameter(array) if i == 1 else g.operand(array) for i, array in enumerate(given)]
    return g.op(*operands, reduction=reduction)


@generator("SegmentMax", 16)
def segment_max(g: Case) -> Outputs:
    shape = g.shape(1, 3, 7)
    data = g.tensor(shape, g.choice(("f32", "i32", "i8", "u8")))
    ids = g.operand(np.sort(g.array(shape[:1], g.choice(INDEX_TYPES), 0, 4)))
    count = g.operand(g.integer(1, 7)) if g.chance() else None
    return g.op(data, ids, count, fill_mode=g.choice(("zero", "lowest")))


@generator("SparseFillEmptyRows", 16)
def sparse_fill_empty_rows(g: Case) -> Outputs:
    dense, index_type = g.shape(2, 2), g.choice(INDEX_TYPES)
    count, type_name = g.integer(1, min(math.prod(dense), 6)), g.choice(("f32", "i32"))
    indices = np.stack(np.unravel_index(g.sample(math.prod(dense), count), dense), axis=-1)
    values = g.tensor([count], type_name)
    operands = g.operand(dense, index_type), g.operand(indices, index_type)
    return g.ops(3, values, *operands, g.operand(g.array([], type_name)))


@generator("StringTensorPack StringTensorUnpack", 15)
def strings(g: Case) -> Outputs:
    """A .npy file of numbers goes in and comes out, with strings in between."""
    shape, size = g.shape(1, 2), g.integer(1, 12)
    begins, ends = np.sort(g.array([2, *shape], g.choice(INDEX_TYPES), 0, size), axis=0)
    characters = g.array([size], "u8", 97, 122)
    packed = g.layer("StringTensorPack-15", *map(g.parameter, (begins, ends, characters)))
    picks = g.integers(3, 0, shape[0] - 1) if g.chance() else None
    if picks:
        packed = g.layer("Gather-8", packed, picks, 0)
        begins, ends = begins[picks], ends[picks]
    if picks or g.dynamic or len(shape) > 1:  # OpenVINO gives garbage or crashes
        lengths = (ends - begins).astype(np.int32)
        new_ends = np.cumsum(lengths, dtype=np.int32).reshape(lengths.shape)
        texts = [characters[begin:end] for begin, end in zip(begins.flat, ends.flat, strict=True)]
        g.expected = [new_ends - lengths, new_ends, np.concatenate(texts)]
    return g.layers("StringTensorUnpack-15", 3, packed)
