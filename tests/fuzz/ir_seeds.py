#!/usr/bin/env python3
"""Writes inputs for ir_fuzzer into FOLDER/ir/: the op cases, and every IR under the other folders.

usage: ir_seeds.py FOLDER [MODELS...]
"""

import re
import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

MOST_VALUES = 24
MOST_SEED_BYTES = 16000
STRUCT_CODES = {"f64": "d", "f32": "f", "f16": "e", "i64": "q", "i32": "i", "i8": "b", "u8": "B"}
STRUCT_CODES |= {"u64": "Q", "u32": "I", "boolean": "B"}
SOME_VALUES = "1,-0.5,2,0,0.25,3,1"


def ports(side: str, ids: range) -> str:
    return f"<{side}>" + "".join(f'<port id="{i}"/>' for i in ids) + f"</{side}>" if ids else ""


def layer(index: int, op: str, data: dict[str, str], inputs: int, outputs: int) -> str:
    """Outputs count from 20 in every layer, so that an edge can move to another source."""
    kind, _, opset = op.partition("-")
    attributes = "".join(f' {name}="{value}"' for name, value in data.items())
    return (
        f'\n<layer id="{index}" type="{kind}" version="opset{opset or 1}"><data{attributes}/>'
        f"{ports('input', range(inputs))}{ports('output', range(20, 20 + outputs))}</layer>"
    )


def edge(source: int, output: int, target: int, port: int) -> str:
    return (
        f'\n<edge from-layer="{source}" from-port="{20 + output}" '
        f'to-layer="{target}" to-port="{port}"/>'
    )


def tensor_data(text: str) -> dict[str, str]:
    element_type, shape, elements = re.split(r"[][]", text.strip(), maxsplit=2)
    values = ",".join(elements.replace('"', "").split())
    if values == "iota" or values.startswith("random"):
        values = SOME_VALUES
    return {"element_type": element_type, "shape": shape, "values": values}


def case_seed(case: str, parameters: int) -> bytes:
    """The first inputs are given at run time, and the rest are constants."""
    given, expected = case.split(" -> ")
    (op, *words), *tensors = (part.split() for part in given.split("|"))
    count, outputs = len(tensors), expected.count("|") + 1
    layers = edges = ""
    for i, tensor in enumerate(tensors):
        data = tensor_data(" ".join(tensor))
        is_given = i < parameters or data["element_type"] == "string"
        layers += layer(i, "Parameter" if is_given else "Const", data, 0, 1)
        edges += edge(i, 0, count, i)
    layers += layer(count, op, dict(word.split("=", 1) for word in words), count, outputs)
    for i in range(outputs):
        layers += layer(count + 1 + i, "Result", {}, 1, 0)
        edges += edge(count, i, count + 1 + i, 0)
    name = zlib.crc32(layers.encode())
    return (
        f'<net name="{name}" version="11"><layers>{layers}\n</layers><edges>{edges}\n</edges></net>'
    ).encode()


def case_seeds() -> Iterator[bytes]:
    for path in sorted((Path(__file__).parents[1] / "ops").glob("*.cases")):
        for case in path.read_text().replace("\n ", " ").splitlines():
            if " -> " in case and not case.startswith("#") and "-> error:" not in case:
                yield from (case_seed(case, 1), case_seed(case, case.count("|")))


def inline_values(data: ElementTree.Element, weights: bytes) -> None:
    """Replaces a place in the .bin with the first of its elements."""
    offset, size = int(data.attrib.pop("offset")), int(data.attrib.pop("size"))
    code = STRUCT_CODES.get(data.attrib["element_type"])
    data.set("values", SOME_VALUES)
    if code:
        elements = weights[offset : offset + min(size, MOST_VALUES * struct.calcsize(code))]
        numbers = (number for (number,) in struct.iter_unpack("<" + code, elements))
        data.set("values", ",".join(f"{x:.4g}" if code in "dfe" else str(x) for x in numbers))


def model_seed(path: Path) -> bytes:
    """Without what only makes it long. Blobs of the older versions stay in the .bin."""
    net = ElementTree.parse(path).getroot()
    weights = path.with_suffix(".bin").read_bytes() if path.with_suffix(".bin").exists() else b""
    is_old = net.get("version") != "11"
    for element in net.iter():
        element.text, element.tail = "", "\n" if element.tag in ("layer", "edge") else ""
        if element.tag == "port":
            element.attrib.pop("names", "")
            if is_old:
                element.set("port_shape", ",".join(dim.text or "" for dim in element.iter("dim")))
            else:
                element.attrib.pop("precision", "")
            del element[:]
        if element.tag == "layer" and not is_old:
            element.attrib.pop("name", "")
            element[:] = [child for child in element if child.tag != "rt_info"]
        if element.tag == "data" and {"offset", "size", "element_type"} <= element.attrib.keys():
            inline_values(element, weights)
    net.set("name", str(zlib.crc32(weights)))
    text = ElementTree.tostring(net).replace(b" />", b"/>")
    return text + b"\0" + weights if b" offset=" in text else text


def main(folder: Path, *models: Path) -> None:
    paths = sorted(path for root in models for path in root.rglob("*.xml"))
    (folder / "ir").mkdir(parents=True, exist_ok=True)
    for seed in {*case_seeds(), *map(model_seed, paths)}:
        if len(seed) <= MOST_SEED_BYTES:
            (folder / "ir" / f"seed-{zlib.crc32(seed):08x}").write_bytes(seed)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
