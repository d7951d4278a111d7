"""The layers of IR v2 to v7 in PyTorch, from their definitions and sharing nothing with ovrun.

It has the layers that published networks use. tests/support/old_layer_cases.c has all of them.
"""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass
from functools import reduce
from graphlib import TopologicalSorter
from xml.etree.ElementTree import Element

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import nms

TYPES = {"FP32": "f4", "FP16": "f2", "I32": "i4", "I64": "i8", "U8": "u1"}


@dataclass
class OldLayer:
    element: Element
    weights: bytes

    def __post_init__(self) -> None:
        data = self.element.find("data")
        self.data = {} if data is None else {k: v for k, v in data.attrib.items() if v}
        self.name = self.element.attrib["name"]
        self.type = self.element.attrib["type"].lower()
        if self.type == "activation":
            self.type = self.data["type"]
        ports = sorted(self.element.findall("output/port"), key=lambda port: int(port.attrib["id"]))
        self.outputs = {p.attrib["id"]: [int(dim.text or 0) for dim in p] for p in ports}
        self.dims = next(iter(self.outputs.values()))

    def number(self, name: str, default: float = 0) -> float:
        return float(self.data.get(name, default))

    def numbers(self, name: str) -> list[float]:
        return [float(item) for item in self.data.get(name, "").split(",") if item]

    def flag(self, name: str, default: bool = False) -> bool:
        return self.data.get(name, str(default)).lower() in ("1", "true")

    def window(self, name: str, y: str, x: str, default: list[int]) -> list[int]:
        if "kernel" in self.data:
            return [int(value) for value in self.numbers(name)] or default
        return [int(self.number(y, default[0])), int(self.number(x, default[1]))]

    def blob_type(self, blob: Element) -> str:
        if self.type == "binaryconvolution":
            return "u1"
        return TYPES[blob.get("precision") or self.element.attrib["precision"]]

    def blob(self, name: str) -> Tensor:
        """Empty if there is none."""
        blob = self.element.find(f".//{name}")
        if blob is None:
            return torch.empty(0)
        offset, size = int(blob.attrib["offset"]), int(blob.attrib["size"])
        values = np.frombuffer(self.weights[offset : offset + size], self.blob_type(blob))
        return torch.from_numpy(values.astype(np.float32))

    def by_channel(self, name: str) -> Tensor:
        return self.blob(name).reshape(-1, *[1] * (len(self.dims) - 2))

    def biased(self, x: Tensor) -> Tensor:
        return x + self.by_channel("biases") if self.blob("biases").numel() else x


def geometry(layer: OldLayer, x: Tensor) -> tuple[list[int], list[int], list[int], list[int]]:
    """The kernel, strides and dilations, and the padding for functional.pad."""
    kernel = layer.window("kernel", "kernel-y", "kernel-x", [0, 0])
    strides = layer.window("strides", "stride-y", "stride-x", [1, 1])
    dilations = layer.window("dilations", "dilation-y", "dilation-x", [1, 1])
    begin = layer.window("pads_begin", "pad-y", "pad-x", [0, 0])
    pads = []
    for axis in (1, 0):
        covered = (layer.dims[2 + axis] - 1) * strides[axis] + (kernel[axis] - 1) * dilations[axis]
        total = covered + 1 - x.shape[2 + axis]
        first = max(total, 0) // 2 if layer.data.get("auto_pad") == "same_upper" else begin[axis]
        pads += [first, total - first]
    return kernel, strides, dilations, pads


def convolution(layer: OldLayer, x: Tensor) -> Tensor:
    kernel, strides, dilations, pads = geometry(layer, x)
    groups = int(layer.number("group", 1))
    shape = (layer.dims[1], x.shape[1] // groups, *kernel)
    weights = layer.blob("weights")
    if layer.type == "binaryconvolution":
        bits = np.unpackbits(weights.numpy().astype(np.uint8), bitorder="little")
        weights = torch.from_numpy(bits[: math.prod(shape)]) * 2.0 - 1
        x = (x > 0) * 2.0 - 1
    x = functional.pad(x, pads, value=layer.number("pad_value"))
    return layer.biased(
        functional.conv2d(x, weights.reshape(shape), None, strides, 0, dilations, groups)
    )


def pooling(layer: OldLayer, x: Tensor) -> Tensor:
    kernel, strides, _, pads = geometry(layer, x)
    if layer.data["pool-method"] == "max":
        return functional.max_pool2d(functional.pad(x, pads, value=-math.inf), kernel, strides)
    if any(pads[::2]) and not layer.flag("exclude-pad"):
        raise NotImplementedError("an average that counts the padding")
    sums, counts = (
        functional.avg_pool2d(functional.pad(part, pads), kernel, strides)
        for part in (x, torch.ones_like(x))
    )
    return sums / counts


def interp(layer: OldLayer, x: Tensor) -> Tensor:
    if layer.flag("align_corners", True):
        return functional.interpolate(x, layer.dims[2:], mode="bilinear", align_corners=True)
    for axis in (2, 3):
        at = torch.arange(layer.dims[axis]) * (x.shape[axis] / layer.dims[axis])
        low, high = at.long(), (at.long() + 1).clamp(max=x.shape[axis] - 1)
        share = (at - low).reshape(-1, *[1] * (3 - axis))
        x = torch.lerp(x.index_select(axis, low), x.index_select(axis, high), share)
    return x


def quantize(layer: OldLayer, x: Tensor, *limits: Tensor) -> Tensor:
    low, high, bottom, top = limits
    steps = layer.number("levels") - 1
    level = torch.round((x - low) / (high - low) * steps) / steps * (top - bottom) + bottom
    return torch.where(x <= low, bottom, torch.where(x > high, top, level))


def prior_sizes(layer: OldLayer) -> list[tuple[float, float]]:
    if layer.type == "priorboxclustered":
        return list(zip(layer.numbers("width"), layer.numbers("height"), strict=True))
    ratios = [1.0]
    for ratio in layer.numbers("aspect_ratio"):
        if all(abs(ratio - seen) > 1e-6 for seen in ratios):
            ratios += [ratio, 1 / ratio] if layer.flag("flip") else [ratio]
    sizes = []
    for index, size in enumerate(layer.numbers("min_size")):
        sizes.append((size, size))
        sizes += [(math.sqrt(size * most),) * 2 for most in layer.numbers("max_size")[index:][:1]]
        sizes += [(size * math.sqrt(ratio), size / math.sqrt(ratio)) for ratio in ratios[1:]]
    return sizes


def priors(layer: OldLayer, grid: Tensor, image: Tensor) -> Tensor:
    centres = [
        (torch.arange(grid.shape[axis]) + layer.number("offset"))
        * (layer.number(step) or layer.number("step") or image.shape[axis] / grid.shape[axis])
        for axis, step in ((3, "step_w"), (2, "step_h"))
    ]
    centre = torch.stack(torch.meshgrid(*centres, indexing="xy"), -1)[:, :, None]
    half = torch.tensor(prior_sizes(layer)) / 2
    extent = torch.tensor([image.shape[3], image.shape[2]] * 2)
    boxes = torch.cat([centre - half, centre + half], -1) / extent
    boxes = boxes.clamp(0, 1) if layer.flag("clip") else boxes
    variances = torch.tensor(layer.numbers("variance")).expand_as(boxes)
    return torch.stack([boxes, variances]).reshape(layer.dims)


def detection_output(layer: OldLayer, deltas: Tensor, scores: Tensor, prior: Tensor) -> Tensor:
    corners, variances = prior.reshape(2, -1, 4)
    deltas = deltas.reshape(-1, 4) * variances
    size = corners[:, 2:] - corners[:, :2]
    centre = corners[:, :2] + size / 2 + deltas[:, :2] * size
    half = size * deltas[:, 2:].exp() / 2
    boxes = torch.cat([centre - half, centre + half], 1)
    rows = []
    for label, column in enumerate(scores.reshape(len(boxes), -1).T):
        if label == layer.number("background_label_id"):
            continue
        best = column.argsort(descending=True, stable=True)[: int(layer.number("top_k"))]
        best = best[column[best] > layer.number("confidence_threshold")]
        kept = best[nms(boxes[best], column[best], layer.number("nms_threshold"))]
        rows += [[0, label, float(column[i]), *boxes[i].tolist()] for i in kept]
    rows = sorted(rows, key=lambda row: -row[2])[: layer.dims[2]]
    rows.sort(key=lambda row: row[1])
    rows += [[-1.0] + [0.0] * 6] + [[0.0] * 7] * layer.dims[2]
    return torch.tensor(rows[: layer.dims[2]], dtype=torch.float32).reshape(layer.dims)


def ctc_greedy_decoder(layer: OldLayer, scores: Tensor, goes_on: Tensor) -> Tensor:
    steps = 1 + int((goes_on[1:, 0] != 0).cumprod(0).sum())
    labels = scores[:steps, 0].argmax(1).unique_consecutive()
    labels = labels[labels != scores.shape[2] - 1].float()
    return functional.pad(labels, (0, len(scores) - len(labels)), value=-1).reshape(layer.dims)


def evaluate_layer(layer: OldLayer, inputs: list[Tensor]) -> Tensor:
    x = inputs[0] if inputs else torch.empty(0)
    axis = int(layer.number("axis", 1))
    match layer.type:
        case "const":
            return layer.blob("custom").reshape(layer.dims)
        case "convolution" | "binaryconvolution":
            return convolution(layer, x)
        case "pooling":
            return pooling(layer, x)
        case "interp":
            return interp(layer, x)
        case "fullyconnected":
            return layer.biased(x.flatten(1) @ layer.blob("weights").reshape(layer.dims[1], -1).T)
        case "scaleshift":
            return layer.biased(x * layer.by_channel("weights"))
        case "power":
            return (layer.number("scale") * x + layer.number("shift")) ** layer.number("power")
        case "eltwise":
            operations = {"sum": operator.add, "mul": operator.mul}
            return reduce(operations[layer.data["operation"]], inputs)
        case "relu":
            return functional.leaky_relu(x, layer.number("negative_slope"))
        case "prelu":
            return functional.prelu(x, layer.blob("weights"))
        case "elu":
            return functional.elu(x, layer.number("alpha", 1))
        case "clamp":
            return x.clamp(layer.number("min"), layer.number("max"))
        case "sigmoid":
            return x.sigmoid()
        case "softmax":
            return x.softmax(axis)
        case "quantize":
            return quantize(layer, *inputs)
        case "concat":
            return torch.cat(inputs, axis)
        case "permute":
            return x.permute([int(item) for item in layer.numbers("order")])
        case "reshape" | "flatten" | "squeeze":
            return x.reshape(layer.dims)
        case "tile":
            return torch.cat([x] * int(layer.number("tiles")), axis)
        case "argmax":
            return x.argmax(axis, keepdim=True).float()
        case "priorbox" | "priorboxclustered":
            return priors(layer, *inputs)
        case "detectionoutput":
            return detection_output(layer, *inputs)
        case "ctcgreedydecoder":
            return ctc_greedy_decoder(layer, *inputs)
    raise NotImplementedError(f"layer type {layer.type}")


def read_layers(net: Element, weights: bytes) -> dict[str, OldLayer]:
    return {layer.attrib["id"]: OldLayer(layer, weights) for layer in net.findall("layers/layer")}


def evaluate(net: Element, weights: bytes, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
    """The tensors that no layer takes, in the order of their names."""
    layers = read_layers(net, weights)
    sources: dict[str, list[str]] = {key: [] for key in layers}
    for edge in sorted(net.findall("edges/edge"), key=lambda edge: int(edge.attrib["to-port"])):
        sources[edge.attrib["to-layer"]].append(edge.attrib["from-layer"])
    values: dict[str, Tensor] = {}
    for key in TopologicalSorter(sources).static_order():
        layer = layers[key]
        if layer.type == "input":
            values[key] = torch.from_numpy(inputs[layer.name])
        else:
            values[key] = evaluate_layer(layer, [values[source] for source in sources[key]])
    unused = set(layers).difference(*sources.values())
    return [values[key].numpy() for key in sorted(unused, key=lambda key: layers[key].name)]
