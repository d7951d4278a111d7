"""Recovers the constants that decide shapes from the dimensions that an IR's ports state.

Each element of a short integer tensor is an unknown, and each layer lists the combinations of
values that would give its stated output. Constants that share bytes share unknowns, so one layer's
needs narrow another's choice.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product

from ir_layers import DYNAMIC, Dims, Layer

MOST_ELEMENTS = 8
DETECTION_SIZE, DETECTION_SCORE = 7, 2
SMALL = sorted(range(-8, 9), key=abs)

# An offset in the .bin, or an element of a layer's output.
Unknown = int | tuple[Layer, int]
Rule = tuple[Sequence[Unknown], Iterable[Sequence[int]]]


def is_shape_constant(layer: Layer) -> bool:
    is_index = layer.type == "Const" and layer.data["element_type"] in ("i32", "i64")
    return is_index and math.prod(layer.dims) <= MOST_ELEMENTS


def elements(layer: Layer) -> list[Unknown]:
    count = math.prod(layer.dims)
    if layer.type == "Const":
        return [int(layer.data["offset"]) + i * layer.dtype.itemsize for i in range(count)]
    if layer.type in ("Convert", "Squeeze", "Unsqueeze", "Reshape"):
        return operand(layer, 0)
    if layer.type == "Concat":
        return [unknown for index in range(len(layer.sources)) for unknown in operand(layer, index)]
    return [(layer, i) for i in range(count)]


def operand(layer: Layer, index: int) -> list[Unknown]:
    """Nothing, for an input that is absent, long or of unknown length."""
    source = layer.sources.get(index)
    if source is None or DYNAMIC in source.dims or math.prod(source.dims) > MOST_ELEMENTS:
        return []
    return elements(source)


def exactly(unknowns: Sequence[Unknown], values: Sequence[int]) -> Iterator[Rule]:
    for unknown, value in zip(unknowns, values, strict=False):
        yield [unknown], [[value]]


def from_either_end(choices: Iterable[Sequence[int]], rank: int) -> Iterator[Sequence[int]]:
    for axes in choices:
        yield from product(*((axis, axis - rank) for axis in axes))


def without(dims: Dims, axes: Sequence[int]) -> Dims:
    return tuple(dim for axis, dim in enumerate(dims) if axis not in axes)


def changed_axes(layer: Layer, count: int) -> Iterator[Dims]:
    """The sets of axes, the last ones first, outside which the first input's dimensions stay."""
    for axes in reversed(list(combinations(range(len(layer.dims)), count))):
        if without(layer.input_dims[0], axes) == without(layer.dims, axes):
            yield axes


def axes_rules(layer: Layer) -> Iterator[Rule]:
    unknowns = operand(layer, 1)
    longer, shorter = sorted((layer.input_dims[0], layer.dims), key=len, reverse=True)
    choices: Iterable[Dims] = changed_axes(layer, len(unknowns))
    if len(longer) > len(shorter):
        every = combinations(range(len(longer)), len(unknowns))
        choices = [axes for axes in every if without(longer, axes) == shorter]
    yield unknowns, from_either_end(choices, len(longer))


def transpose_rules(layer: Layer) -> Iterator[Rule]:
    dims = layer.input_dims[0]
    orders = permutations(range(len(dims)))
    yield operand(layer, 1), (o for o in orders if tuple(dims[axis] for axis in o) == layer.dims)


def reshape_rules(layer: Layer) -> Iterator[Rule]:
    kept = layer.input_dims[0] if layer.flag("special_zero") else ()
    options = [
        (dim, -1, 0) if kept[axis : axis + 1] == (dim,) else (dim, -1)
        for axis, dim in enumerate(layer.dims)
    ]
    is_computed = layer.sources[1].type != "Const"  # then -1 also stands for a dynamic dimension
    yield operand(layer, 1), (p for p in product(*options) if is_computed or p.count(-1) <= 1)


def broadcast_rules(layer: Layer) -> Iterator[Rule]:
    yield from exactly(operand(layer, 1)[::-1], layer.dims[::-1])


def interpolate_rules(layer: Layer) -> Iterator[Rule]:
    axes = next(changed_axes(layer, math.prod(layer.input_dims[1])))
    if layer.sources[1].type != "Const" or is_shape_constant(layer.sources[1]):
        yield from exactly(operand(layer, 1), [layer.dims[axis] for axis in axes])
    if len(layer.sources) > 2:
        yield from exactly(operand(layer, len(layer.sources) - 1), axes)


def pad_rules(layer: Layer) -> Iterator[Rule]:
    ends = operand(layer, 1), operand(layer, 2)
    for before, after, old, new in zip(*ends, layer.input_dims[0], layer.dims, strict=False):
        yield [before, after], ((count, new - old - count) for count in range(new - old + 1))


def cuts(extent: int, size: int) -> Iterable[tuple[int, int]]:
    """The begins and ends that take `size` elements."""
    if size == DYNAMIC:
        return [(0, DYNAMIC)]
    begins = range(max(extent - size, 0) + 1)
    # One value of a detection is best its score, since the others tie and so have no one order.
    likely = [DETECTION_SCORE] if (extent, size) == (DETECTION_SIZE, 1) else []
    return ((begin, begin + size) for begin in (*likely, *begins))


def slice_rules(layer: Layer) -> Iterator[Rule]:
    begins, ends = operand(layer, 1), operand(layer, 2)
    axes = next(changed_axes(layer, len(begins))) if 4 in layer.sources else range(len(begins))
    yield from exactly(operand(layer, 3), [1] * len(begins))
    yield operand(layer, 4), from_either_end([axes], len(layer.dims))
    for begin, end, axis in zip(begins, ends, axes, strict=False):
        yield [begin, end], cuts(layer.input_dims[0][axis], layer.dims[axis])


def strided_slice_rules(layer: Layer) -> Iterator[Rule]:
    extents, sizes = list(layer.input_dims[0]), list(layer.dims)
    yield from exactly(operand(layer, 3), [1] * MOST_ELEMENTS)
    for i, (begin, end) in enumerate(zip(operand(layer, 1), operand(layer, 2), strict=False)):
        if layer.mask("new_axis_mask", i):
            sizes.pop(0)
            continue
        extent = extents.pop(0)
        size = 1 if layer.mask("shrink_axis_mask", i) else sizes.pop(0)
        # A bound that is masked is ignored, and the slice runs to that end.
        if not layer.mask("begin_mask", i) and not layer.mask("end_mask", i):
            yield [begin, end], cuts(extent, size)
        elif not layer.mask("begin_mask", i):
            yield [begin], [[extent - size]]
        elif not layer.mask("end_mask", i):
            yield [end], [[size]]


def gather_rules(layer: Layer) -> Iterator[Rule]:
    dims, index_dims = layer.input_dims[:2]
    axes = [a for a in range(len(dims)) if (*dims[:a], *index_dims, *dims[a + 1 :]) == layer.dims]
    yield operand(layer, 2), from_either_end([[axis] for axis in axes], len(dims))
    if layer.sources[0].type == "ShapeOf":
        shape = layer.sources[0].input_dims[0]
        for index, picked in zip(operand(layer, 1), elements(layer), strict=False):
            yield [index, picked], enumerate(shape)


def range_rules(layer: Layer) -> Iterator[Rule]:
    (count,), start = layer.dims, operand(layer, 0)
    yield from exactly(operand(layer, 2), [1])
    yield start + operand(layer, 1), cuts(count + MOST_ELEMENTS, count)
    for i, element in enumerate(elements(layer) if count <= MOST_ELEMENTS else []):
        yield [*start, element], ((first, first + i) for first in SMALL)


def add_rules(layer: Layer) -> Iterator[Rule]:
    if layer.dims == () and any(map(is_shape_constant, layer.sources.values())):
        unknowns = operand(layer, 0) + operand(layer, 1) + elements(layer)
        yield unknowns, ((a, b, a + b) for a in SMALL for b in SMALL)


def rules_of(layer: Layer) -> Iterable[Rule]:
    match layer.type:
        case "ShapeOf":
            return exactly(elements(layer), layer.input_dims[0])
        case "TopK":
            return exactly(operand(layer, 1), [layer.dims[int(layer.data["axis"])]])
        case "Mod" | "FloorMod" | "Divide" if is_shape_constant(layer.sources[1]):
            return [([divisor], [[d] for d in range(8, 0, -1)]) for divisor in operand(layer, 1)]
        case "Squeeze" | "Unsqueeze" | "Split" | "MVN":
            return axes_rules(layer)
        case name if name.startswith("Reduce"):
            return axes_rules(layer)
    return RULES[layer.type](layer) if layer.type in RULES else []


RULES = {
    "Add": add_rules,
    "Broadcast": broadcast_rules,
    "Gather": gather_rules,
    "Interpolate": interpolate_rules,
    "Pad": pad_rules,
    "Range": range_rules,
    "Reshape": reshape_rules,
    "Slice": slice_rules,
    "StridedSlice": strided_slice_rules,
    "Transpose": transpose_rules,
}


@dataclass(eq=False)
class Choice:
    layer: Layer
    options: list[dict[Unknown, int]]  # the likeliest first


def choices_of(layer: Layer) -> Iterator[Choice]:
    for unknowns, rows in rules_of(layer):
        if unknowns:
            pairs = (list(zip(unknowns, row, strict=False)) for row in rows)
            # An unknown that appears twice must have one value.
            yield Choice(layer, [dict(row) for row in pairs if len(set(row)) == len(dict(row))])


def narrow(changed: list[Choice], choices_with: dict[Unknown, list[Choice]]) -> None:
    """Removes the options that the changed choices rule out, and so on from there."""
    while changed:
        choice = changed.pop()
        for unknown in choice.options[0]:
            allowed = {option[unknown] for option in choice.options}
            for other in choices_with[unknown]:
                left = [option for option in other.options if option[unknown] in allowed]
                if not left:
                    raise ValueError(f"no constants give the shape of layer {other.layer.name}")
                if len(left) < len(other.options):
                    other.options = left
                    changed.append(other)


def recover(layers: Sequence[Layer]) -> dict[Unknown, int]:
    """The values of those unknowns that matter to a shape."""
    choices = [choice for layer in layers for choice in choices_of(layer)]
    choices_with = defaultdict(list)
    for choice in choices:
        if not choice.options:
            raise ValueError(f"no constants give the shape of layer {choice.layer.name}")
        for unknown in choice.options[0]:
            choices_with[unknown].append(choice)
    narrow(list(choices), choices_with)
    for choice in choices:
        del choice.options[1:]
        narrow([choice], choices_with)
    return {unknown: value for choice in choices for unknown, value in choice.options[0].items()}
