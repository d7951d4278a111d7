"""Writes IR v11 directly, so that a layer can have any type, version and attributes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np

DTYPES = {
    "boolean": np.dtype(bool),
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
}
TYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


@dataclass(frozen=True)
class Value:
    """An output port of a layer."""

    layer: int
    port: int


def attribute_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(attribute_text(item) for item in value)
    return str(value)


def element(tag: str, *children: Element, **attributes: Any) -> Element:
    """An XML element. Attributes that are None are left out."""
    texts = {name: attribute_text(value) for name, value in attributes.items() if value is not None}
    result = Element(tag, texts)
    result.extend(children)
    return result


def as_array(values: Any, type_name: str | None = None) -> np.ndarray:
    """Arrays keep their type. Python's floats become f32, and its integers and [] become i64."""
    if type_name:
        return np.asarray(values).astype(DTYPES[type_name])
    array = np.asarray(values)
    if isinstance(values, np.ndarray | np.generic) or array.dtype != np.float64:
        return array
    return array.astype(np.float32 if array.size else np.int64)


class Graph:
    """A model, or the body of one of its layers."""

    def __init__(self, outer: Graph | None = None) -> None:
        self.weights: bytearray = outer.weights if outer else bytearray()
        self.layer_kinds: set[str] = outer.layer_kinds if outer else set()
        self._layers = Element("layers")
        self._edges = Element("edges")

    def layers(
        self, kind: str, count: int, /, *inputs: Any, xml: Sequence[Element] = (), **attributes: Any
    ) -> list[Value]:
        """Adds a layer with `count` outputs, of a kind such as "TopK-11".

        An input that is not a Value becomes a constant, and one that is None is left out. `xml`
        holds further children of the layer, such as a body.
        """
        sources = [x if isinstance(x, Value) else self.const(x) for x in inputs if x is not None]
        type_name, _, opset = kind.partition("-")
        number = len(self._layers)
        self.layer_kinds.add(kind)
        name = f"{type_name}{number}"
        layer = element("layer", id=number, name=name, type=type_name, version=f"opset{opset}")
        self._layers.append(layer)
        layer.append(element("data", **attributes))
        ports = range(len(sources) + count)
        for tag, ids in (("input", ports[: len(sources)]), ("output", ports[len(sources) :])):
            if ids:
                # Readers infer types and shapes, so the ports need not state them.
                listed = (element("port", id=port, precision="UNSPECIFIED") for port in ids)
                layer.append(element(tag, *listed))
        layer.extend(xml)
        for port, source in enumerate(sources):
            ends = {"from-layer": source.layer, "from-port": source.port}
            ends |= {"to-layer": number, "to-port": port}
            SubElement(self._edges, "edge", {key: str(end) for key, end in ends.items()})
        return [Value(number, port) for port in ports[len(sources) :]]

    def layer(self, kind: str, /, *inputs: Any, **attributes: Any) -> Value:
        """The same for a layer with one output."""
        return self.layers(kind, 1, *inputs, **attributes)[0]

    def const(self, values: Any, type_name: str | None = None) -> Value:
        array = as_array(values, type_name)
        return self.raw_const(TYPE_NAMES[array.dtype], array.shape, array.tobytes())

    def raw_const(self, type_name: str, shape: Sequence[int], data: bytes) -> Value:
        """A constant from its bytes, for the types that NumPy lacks."""
        offset = len(self.weights)
        self.weights += data
        return self.layer(
            "Const-1", element_type=type_name, shape=list(shape), offset=offset, size=len(data)
        )

    def declare(self, type_name: str, shape: Sequence[int | str]) -> Value:
        """A Parameter layer. A dimension may be "?"."""
        return self.layer("Parameter-1", element_type=type_name, shape=list(shape))

    def result(self, value: Value) -> int:
        """Adds a Result layer and gives its id."""
        self.layers("Result-1", 0, value)
        return len(self._layers) - 1

    def xml(self, tag: str, **attributes: Any) -> Element:
        return element(tag, self._layers, self._edges, **attributes)

    def save(self, path: Path) -> None:
        tree = ElementTree(self.xml("net", name="generated", version=11))
        indent(tree)
        tree.write(path, xml_declaration=True)
        path.with_suffix(".bin").write_bytes(self.weights or b"\0")
