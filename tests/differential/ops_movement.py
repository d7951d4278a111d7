"""Generators for the ops that reshape, rearrange, slice and pad."""

import math

import numpy as np
from case import ANY_TYPE, INDEX_TYPES, NUMBERS, Case, Outputs, generator
from ir import Value

EXTREMES = (-(2**31), 2**31 - 1)


def data(g: Case, shape: list[int]) -> Value:
    return g.tensor(shape, g.choice(ANY_TYPE))


def indices(g: Case, values: object) -> Value:
    return g.setting(values, g.choice(INDEX_TYPES))


def maybe_empty(g: Case, shape: list[int]) -> list[int]:
    return [0 if g.chance(0.03) else dim for dim in shape]


def some_axes(g: Case, rank: int, least: int = 1) -> list[int]:
    return g.sample(rank, g.integer(least, rank))


def signed(g: Case, axes: list[int], rank: int) -> list[int]:
    return [g.either_end(axis, rank) for axis in axes]


@generator("ShapeOf", 1, 3)
def shape_of(g: Case) -> Outputs:
    output_type = g.choice(INDEX_TYPES) if g.version == 3 else None
    return g.op(data(g, maybe_empty(g, g.shape(0, 6))), output_type=output_type)


@generator("Constant", 1)
def constant(g: Case) -> Outputs:
    """The less common spelling of Const, at an unaligned offset."""
    type_name = g.choice(NUMBERS)
    array = g.array(g.shape(), type_name)
    g.weights += b"\0" + array.tobytes()
    g.expected = [array]  # OpenVINO does not load the elements under this spelling
    return g.op(element_type=type_name, shape=array.shape, offset=1, size=array.nbytes)


@generator("Identity", 16)
def identity(g: Case) -> Outputs:
    return g.op(data(g, g.shape(0)))


@generator("Reshape", 1)
def reshape(g: Case) -> Outputs:
    shape = g.shape(0)
    kept = g.integer(0, len(shape))
    pattern = [shape[kept + axis] for axis in g.sample(len(shape) - kept, len(shape))]
    pattern = [math.prod(pattern[:2]), *pattern[2:]]
    if g.chance():
        pattern[g.integer(0, len(pattern) - 1)] = -1
    special_zero = g.chance()
    lead = [0] * kept if special_zero else shape[:kept]
    return g.op(data(g, shape), indices(g, lead + pattern), special_zero=special_zero)


@generator("Squeeze", 1, 15)
def squeeze(g: Case) -> Outputs:
    shape = g.shape(1, 5, 3)
    axes = some_axes(g, len(shape), 0)
    skips = g.version == 15 and g.chance()
    shape = [
        1 if axis in axes and not (skips and g.chance()) else d for axis, d in enumerate(shape)
    ]
    listed = indices(g, signed(g, axes, len(shape))) if axes or g.chance() else None
    return g.op(data(g, shape), listed, allow_axis_skip=skips if g.version == 15 else None)


@generator("Unsqueeze", 1)
def unsqueeze(g: Case) -> Outputs:
    shape = maybe_empty(g, g.shape(0, 3))
    added = g.integer(1, 3)
    axes = signed(g, g.sample(len(shape) + added, added), len(shape) + added)
    return g.op(data(g, shape), indices(g, axes[0] if added == 1 and g.chance() else axes))


@generator("Transpose", 1)
def transpose(g: Case) -> Outputs:
    shape = maybe_empty(g, g.shape(1, 6) if g.chance() else g.shape(2, 3, 40))
    order = g.sample(len(shape), len(shape) if g.chance(0.9) else 0)
    return g.op(data(g, shape), indices(g, order))


@generator("Broadcast", 1, 3)
def broadcast(g: Case) -> Outputs:
    target = g.shape()
    mode = g.choice(["numpy", "explicit"] + ["bidirectional"] * (g.version == 3))
    if mode == "explicit":
        axes = sorted(some_axes(g, len(target)))
        shape = [target[axis] for axis in axes]
        return g.op(data(g, shape), indices(g, target), indices(g, axes), mode=mode)
    shape = g.broadcastable(target)
    if mode == "bidirectional" and g.chance():
        shape, target = target, [1, *shape][-len(target) :]
    unused_axes = np.uint8(0) if g.version == 1 else None
    return g.op(data(g, shape), indices(g, target), unused_axes, mode=mode)


@generator("Tile", 1)
def tile(g: Case) -> Outputs:
    return g.op(data(g, g.shape()), indices(g, maybe_empty(g, g.shape(1, 5, 3))))


@generator("Reverse", 1)
def reverse(g: Case) -> Outputs:
    shape = g.shape()
    if g.chance():
        return g.op(data(g, shape), g.setting(g.array([len(shape)], "boolean")), mode="mask")
    return g.op(data(g, shape), indices(g, some_axes(g, len(shape))), mode="index")


@generator("ShuffleChannels", 1)
def shuffle_channels(g: Case) -> Outputs:
    shape, group = g.shape(1, 5), g.integer(1, 4)
    axis = g.integer(-len(shape), len(shape) - 1)
    shape[axis] *= group
    return g.op(data(g, shape), axis=axis, group=group)


@generator("Concat", 1)
def concat(g: Case) -> Outputs:
    shape, type_name = g.shape(), g.choice(ANY_TYPE)
    axis = g.integer(-len(shape), len(shape) - 1)
    parts: list[Value] = []
    for _ in range(g.integer(1, 4)):
        shape[axis] = g.integer(0, 5)
        parts.append((g.operand if parts else g.parameter)(g.array(shape, type_name)))
    return g.op(*parts, axis=axis)


@generator("Split", 1)
def split(g: Case) -> Outputs:
    shape, parts = g.shape(), g.integer(1, 4)
    axis = g.integer(-len(shape), len(shape) - 1)
    shape[axis] *= parts
    return g.ops(parts, data(g, shape), indices(g, axis), num_splits=parts)


@generator("VariadicSplit", 1)
def variadic_split(g: Case) -> Outputs:
    shape, lengths = g.shape(), maybe_empty(g, g.shape())
    axis = g.integer(-len(shape), len(shape) - 1)
    shape[axis] = sum(lengths)
    if g.chance():
        lengths[g.integer(0, len(lengths) - 1)] = -1
    return g.ops(len(lengths), data(g, shape), indices(g, axis), indices(g, lengths))


def random_slice(g: Case, extent: int) -> slice:
    step = g.choice((1, 1, 1, 2, 3, -1, -2))
    # Python and IR differ on a backward slice that starts before the first element.
    start = g.integer(-extent - 2 * (step > 0), extent + 2)
    stop = g.choice(EXTREMES) if g.chance(0.3) else g.integer(-extent - 2, extent + 2)
    if not range(extent)[start:stop:step] and g.chance(0.8):
        return random_slice(g, extent)
    return slice(start, stop, step)


def slice_bounds(g: Case, slices: list[slice], type_name: str) -> list[Value]:
    fields = ("start", "stop", "step")
    return [g.setting([getattr(s, field) for s in slices], type_name) for field in fields]


@generator("Slice", 8)
@generator("SliceScatter", 15)
def slice_or_scatter(g: Case) -> Outputs:
    shape, type_name, index_type = g.shape(1, 4, 7), g.choice(ANY_TYPE), g.choice(INDEX_TYPES)
    axes = some_axes(g, len(shape))
    listed = g.chance(0.7)
    axes = axes if listed else list(range(len(axes)))
    slices = {axis: random_slice(g, shape[axis]) for axis in axes}
    part = tuple(slices.get(axis, slice(None)) for axis in range(len(shape)))
    array = g.array(shape, type_name)
    updates = g.array(array[part].shape, type_name)
    operands = [g.parameter(array), g.operand(updates) if g.name == "SliceScatter" else None]
    data_inputs = len(g.inputs)
    operands += slice_bounds(g, list(slices.values()), index_type)
    operands.append(g.setting(signed(g, axes, len(shape)), index_type) if listed else None)
    if g.name == "SliceScatter" and len(g.inputs) > data_inputs:
        # OpenVINO misplaces the updates or crashes unless the bounds are constants.
        g.expected = [array.copy()]
        g.expected[0][part] = updates
    return g.op(*operands)


@generator("StridedSlice", 1)
def strided_slice(g: Case) -> Outputs:
    shape = g.shape(1, 5, 6)
    entries = [(g.choice(("slice", "slice", "shrink")), extent) for extent in shape]
    first, end = sorted(g.integers(2, 0, len(shape)))
    if g.chance(0.3):
        entries[first:end] = [("ellipsis", 1)]
    else:
        del entries[max(end, 1) :]
    if g.chance(0.3):
        entries.insert(g.integer(0, len(entries)), ("new", 1))
    slices = []
    for kind, extent in entries:
        index = g.integer(-extent, extent - 1)
        slices.append(random_slice(g, extent) if kind == "slice" else slice(index, index + 1, 1))

    def mask(wanted: str, probability: float = 1) -> list[int]:
        return [int(kind == wanted and g.chance(probability)) for kind, _ in entries]

    return g.op(
        data(g, shape),
        *slice_bounds(g, slices, g.choice(INDEX_TYPES)),
        begin_mask=mask("slice", 0.3),
        end_mask=mask("slice", 0.3),
        new_axis_mask=mask("new"),
        shrink_axis_mask=mask("shrink"),
        ellipsis_mask=mask("ellipsis"),
    )


@generator("Pad", 1, 12)
def pad(g: Case) -> Outputs:
    shape, type_name = [dim + 1 for dim in g.shape()], g.choice(NUMBERS)
    mode = g.choice(("constant", "edge", "reflect", "symmetric"))

    def amount(extent: int) -> int:
        widest = {"reflect": extent - 1, "symmetric": extent}.get(mode, 3)
        return g.choice((0, g.integer(-((extent - 1) // 2) if g.version == 12 else 0, widest)))

    begin, end = (indices(g, [amount(extent) for extent in shape]) for _ in range(2))
    value = g.operand(g.array([], type_name)) if mode == "constant" and g.chance(0.7) else None
    return g.op(g.tensor(shape, type_name), begin, end, value, pad_mode=mode)


@generator("Roll", 7)
def roll(g: Case) -> Outputs:
    shape = g.shape()
    axes = g.integers(g.integer(1, 4), -len(shape), len(shape) - 1)
    array = g.array(shape, g.choice(ANY_TYPE))
    shifts = g.array([len(axes)] if g.chance(0.7) else [], "i64")
    if shifts.size < len(axes):  # OpenVINO refuses one shift for several axes
        g.expected = [np.roll(array, shifts, axes)]
    return g.op(g.parameter(array), indices(g, shifts), indices(g, axes))


@generator("ReverseSequence", 1)
def reverse_sequence(g: Case) -> Outputs:
    shape = g.shape(2)
    batch, sequence = signed(g, g.sample(len(shape), 2), len(shape))
    lengths = g.operand(g.array([shape[batch]], g.choice(INDEX_TYPES), 1, shape[sequence]))
    return g.op(g.tensor(shape, g.choice(NUMBERS)), lengths, batch_axis=batch, seq_axis=sequence)


@generator("DepthToSpace SpaceToDepth", 1)
def depth_blocks(g: Case) -> Outputs:
    (batch, depth, *space), size = g.shape(3, 5, 3), g.integer(1, 3)
    if g.name == "DepthToSpace":
        depth *= size ** len(space)
    else:
        space = [extent * size for extent in space]
    mode = g.choice(("blocks_first", "depth_first"))
    return g.op(data(g, [batch, depth, *space]), block_size=size, mode=mode)


@generator("ReorgYolo", 2)
def reorg_yolo(g: Case) -> Outputs:
    (batch, depth, height, width), size = g.shape(4, 4, 3), g.integer(1, 3)
    shape = [batch, depth * size * size, height * size, width * size]
    return g.op(g.tensor(shape), stride=[size, size])


def space_to_batch(array: np.ndarray, block: list[int], pads: list[tuple[int, int]]) -> np.ndarray:
    padded = np.pad(array, pads)
    phases = (tuple(map(slice, start, padded.shape, block)) for start in np.ndindex(*block))
    return np.concatenate([padded[phase] for phase in phases])


@generator("SpaceToBatch BatchToSpace", 2)
def batch_blocks(g: Case) -> Outputs:
    space = g.array(g.shape(2, 5), g.choice(NUMBERS))
    block = [1, *g.integers(space.ndim - 1, 1, 3)]
    begin = [0, *g.integers(space.ndim - 1, 0, 3)]
    end = (-np.add(space.shape, begin) % block).tolist()
    batched = space_to_batch(space, block, list(zip(begin, end, strict=True)))
    if g.name == "SpaceToBatch" and space.ndim == 5:  # OpenVINO misplaces some padding
        g.expected = [batched]
    index_type = g.choice(INDEX_TYPES)
    lists = [g.setting(values, index_type) for values in (block, begin, end)]
    return g.op(g.parameter(space if g.name == "SpaceToBatch" else batched), *lists)
