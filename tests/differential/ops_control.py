"""Generators for the ops with bodies or state."""

from __future__ import annotations

from typing import Any
from xml.etree.ElementTree import Element

from case import INDEX_TYPES, Case, Outputs, generator
from ir import Graph, Value, element


class Body(Graph):
    """A body, with the map between its ports and those of the layer that owns it."""

    def __init__(self, outer: Graph, kind: str, leading: list[Value]) -> None:
        super().__init__(outer)
        self.outer, self.kind = outer, kind
        self.operands = leading
        self.port_map: list[Element] = []
        self.back_edges: list[Element] = []
        self.yields: list[tuple[int, dict[str, int]]] = []

    def take(self, operand: Value, shape: list[Any], **slicing: int) -> Value:
        if operand not in self.operands or slicing:
            self.operands.append(operand)
        port = len(self.operands) - 1 if slicing else self.operands.index(operand)
        inner = self.declare("f32", shape)
        self.link("input", port, inner.layer, **slicing)
        return inner

    def link(self, tag: str, port: int, layer: int, **more: Any) -> None:
        self.port_map.append(element(tag, external_port_id=port, internal_layer_id=layer, **more))

    def carry(self, value: Value, parameter: Value) -> None:
        """Feeds the value back to the parameter, and gives its last value as an output."""
        result = self.result(value)
        ends: dict[str, Any] = {"from-layer": result, "to-layer": parameter.layer}
        self.back_edges.append(element("edge", **ends))
        self.yields.append((result, {}))

    def give(self, value: Value, **slicing: int) -> None:
        self.yields.append((self.result(value), slicing))

    def parts(self, prefix: str = "") -> list[Element]:
        for index, (result, slicing) in enumerate(self.yields):
            self.link("output", len(self.operands) + index, result, **slicing)
        edges = [] if prefix else [element("back_edges", *self.back_edges)]
        return [element(f"{prefix}port_map", *self.port_map), *edges, self.xml(f"{prefix}body")]

    def close(self) -> list[Value]:
        return self.outer.layers(self.kind, len(self.yields), *self.operands, xml=self.parts())


def slicing(g: Case, axis: int, part_size: int) -> dict[str, int]:
    start, end, sign = g.choice(((0, -1, 1), (-1, 0, -1)))
    stride = sign * part_size
    return {"axis": axis, "start": start, "end": end, "stride": stride, "part_size": part_size}


def transform(g: Case, graph: Body, x: Value, shape: list[int], depth: int) -> Value:
    """Some function that keeps the shape, and may itself be a loop or a branch."""
    if depth < 2 and g.chance(0.3):
        # OpenVINO refuses a TensorIterator directly within another.
        builders = (loop, branch) if graph.kind == "TensorIterator-1" else (iterate, loop, branch)
        return g.choice(builders)(g, graph, x, shape, depth + 1)[0]
    if g.chance():
        x = graph.layer("MatMul-1", x, g.array([shape[-1]] * 2, "f32", -0.5, 0.5))
    return graph.layer("Tanh-1", graph.layer("Add-1", x, g.array(g.broadcastable(shape))))


def source(g: Case, graph: Graph, values: Any, type_name: str | None = None) -> Value:
    """A model input or a constant at the top level, and a constant within a body."""
    return g.operand(values, type_name, True) if graph is g else graph.const(values, type_name)


def iterate(g: Case, graph: Graph, x: Value, shape: list[int], depth: int) -> list[Value]:
    body = Body(graph, "TensorIterator-1", [])
    axis, passes = g.integer(0, len(shape) - 1), g.integer(1, 4)
    whole = [dim * passes if i == axis else dim for i, dim in enumerate(shape)]
    part = body.take(source(g, graph, g.array(whole)), shape, **slicing(g, axis, shape[axis]))
    state = body.take(x, shape)
    total = body.layer("Add-1", state, part)
    if g.chance():
        total = body.layer("Multiply-1", total, body.take(source(g, graph, g.array(shape)), shape))
    new_state = transform(g, body, total, shape, depth)
    body.carry(new_state, state)
    body.give(g.choice((total, new_state)), **slicing(g, axis, shape[axis]))
    return body.close()


def loop(g: Case, graph: Graph, x: Value, shape: list[int], depth: int) -> list[Value]:
    index_type, passes = g.choice(INDEX_TYPES), g.integer(depth > 0, 4)
    unlimited = g.chance(0.2)
    trip_count = source(g, graph, -1 if unlimited else passes, index_type)
    body = Body(graph, "Loop-5", [trip_count, source(g, graph, True)])
    number = body.declare(index_type, [])
    body.link("input", -1, number.layer, purpose="current_iteration")
    stops = unlimited or g.chance(0.3)
    more = body.layer("Less-1", number, body.const(2, index_type)) if stops else body.const(True)
    body.link("output", -1, body.result(more), purpose="execution_condition")

    state = body.take(x, shape)
    total = body.layer("Subtract-1", state, body.layer("Convert-1", number, destination_type="f32"))
    new_state = transform(g, body, total, shape, depth)
    body.carry(new_state, state)
    if g.chance(0.3):  # two values that trade places on each pass
        first, second = (body.take(source(g, graph, g.array(shape)), shape) for _ in range(2))
        body.carry(body.layer("Add-1", second, state), first)
        body.carry(body.layer("Relu-1", first), second)
    if depth == 0 and g.chance(0.3):  # one that grows
        log = body.take(source(g, graph, g.array(shape)), ["?", *shape[1:]])
        body.carry(body.layer("Concat-1", log, new_state, axis=0), log)
    if g.chance():
        row = body.layer("Unsqueeze-1", new_state, [0])
        body.give(row, axis=0, start=0, end=-1, stride=1, part_size=1)
    return body.close()


def branch(g: Case, graph: Graph, x: Value, shape: list[int], depth: int) -> list[Value]:
    mean = graph.layer("ReduceMean-1", x, list(range(len(shape))), keep_dims=False)
    condition = g.choice((graph.layer("Greater-1", mean, 0.1), source(g, graph, g.chance())))
    operands = [condition, x, source(g, graph, g.array(shape))]
    parts = []
    for prefix in ("then_", "else_"):
        body = Body(graph, "If-8", operands)
        value = body.take(x, shape)
        if g.chance():
            value = body.layer("Add-1", value, body.take(operands[2], shape))
        body.give(transform(g, body, value, shape, depth))
        # The branches may disagree on the shape of this one.
        body.give(body.layer("Concat-1", *[value] * g.integer(1, 2), axis=0))
        parts += body.parts(prefix)
    return graph.layers("If-8", 2, *operands, xml=parts)


@generator("TensorIterator", 1)
@generator("Loop", 5)
@generator("If", 8)
def control(g: Case) -> Outputs:
    shape = g.shape(2, 3, 4)
    build = {"TensorIterator": iterate, "Loop": loop, "If": branch}[g.name]
    return build(g, g, g.parameter(g.array(shape), static=g.name == "TensorIterator"), shape, 0)


@generator("ReadValue Assign", 3, 6)
def state(g: Case) -> Outputs:
    """The first run, in which the variable has its initial value."""
    shape = g.shape(1, 3)
    x = g.parameter(g.array(shape), static=True)
    initial = g.choice((x, g.const(g.array(shape)), *[None] * (g.version == 6)))
    declared: dict[str, Any] = {"variable_type": "f32", "variable_shape": shape}
    attributes = declared if g.version == 6 else {}
    value = g.layer(f"ReadValue-{g.version}", initial, variable_id="memory", **attributes)
    total = g.layer("Add-1", value, x)
    g.layer(f"Assign-{g.version}", total, variable_id="memory")
    return [g.layer("Tanh-1", total), value]
