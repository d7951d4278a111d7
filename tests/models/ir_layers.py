"""The layers of an IR's XML, joined by their edges, with the dimensions that its ports state."""

from __future__ import annotations

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

import numpy as np
from ovrun._arrays import DTYPES

DYNAMIC = -1

Dims = tuple[int, ...]


def port_dims(port: Element) -> Dims:
    return tuple(int(dim.text or DYNAMIC) for dim in port.findall("dim"))


@dataclass(eq=False)
class Layer:
    name: str
    type: str
    data: dict[str, str]
    input_dims: list[Dims]
    dims: Dims  # of the first output
    in_body: bool
    sources: dict[int, Layer] = field(default_factory=dict)  # by input
    uses: list[tuple[Layer, int]] = field(default_factory=list)  # consumers and their inputs

    @property
    def dtype(self) -> np.dtype:
        """For a constant or a parameter."""
        return DTYPES[self.data["element_type"]]

    def flag(self, name: str) -> bool:
        return self.data.get(name, "").lower() in ("true", "1")

    def mask(self, name: str, index: int) -> bool:
        return self.data.get(name, "").replace(" ", "").split(",")[index : index + 1] == ["1"]

    def first_use(self, *passing: str) -> tuple[Layer, int]:
        """The first consumer and its input, looking through layers of the given types."""
        if not self.uses:
            raise ValueError(f"nothing uses layer {self.name}")
        consumer, _ = self.uses[0]
        return consumer.first_use(*passing) if consumer.type in passing else self.uses[0]


def read_layers(graph: Element) -> list[Layer]:
    """Those of bodies follow the layer that holds them."""
    layers, by_id, input_ids = [], {}, {}
    for xml in graph.findall("layers/layer"):
        data = xml.find("data")
        inputs, outputs = xml.findall("input/port"), xml.findall("output/port")
        layer = by_id[xml.get("id")] = Layer(
            xml.get("name", ""),
            xml.get("type", ""),
            {} if data is None else data.attrib,
            [port_dims(port) for port in inputs],
            port_dims(outputs[0]) if outputs else (),
            graph.tag != "net",
        )
        input_ids[layer] = [port.get("id") for port in inputs]
        layers.append(layer)
        for body in xml.findall("*/layers/.."):
            layers += read_layers(body)
    for edge in graph.findall("edges/edge"):
        source, consumer = by_id[edge.get("from-layer")], by_id[edge.get("to-layer")]
        index = input_ids[consumer].index(edge.get("to-port"))
        consumer.sources[index] = source
        source.uses.append((consumer, index))
    return layers
