#!/usr/bin/env python3
"""Checks models in IR v2 to v7 against PyTorch, and their conversions in today's OpenVINO.

A model without a .bin gets random weights, and one without input_N.npy beside it random inputs.
With --layers, OpenVINO also runs the conversion of each single layer that the C tests have.

example: old_ir.py face-detection/model.xml --layers
"""

from __future__ import annotations

import argparse
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics

import numpy as np
import openvino as ov
from old_layers import OldLayer, evaluate, read_layers

SETTINGS = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
LIMIT = 1e-4
LEAST_SCORE = 0.1  # of the detections that are compared


def random_blob(layer: OldLayer, name: str, count: int, rng: np.random.Generator) -> np.ndarray:
    if layer.type == "const":  # only sizes, which the ports give too
        return np.zeros(count)
    if name == "biases":
        return rng.normal(0, 0.1, count)
    if layer.type in ("convolution", "fullyconnected"):
        return rng.normal(0, math.sqrt(layer.dims[1] / count), count)
    return rng.uniform(0.5, 1, count)


def random_weights(net: ElementTree.Element, rng: np.random.Generator) -> bytes:
    weights = bytearray()
    for layer in read_layers(net, b"").values():
        for blob in layer.element.findall(".//*[@offset][@size]"):
            offset, size = int(blob.attrib["offset"]), int(blob.attrib["size"])
            dtype = np.dtype(layer.blob_type(blob))
            values = random_blob(layer, blob.tag, size // dtype.itemsize, rng)
            weights.extend(bytes(max(offset + size - len(weights), 0)))
            weights[offset : offset + size] = values.astype(dtype).tobytes()
    return bytes(weights)


def error_of(got: np.ndarray, want: np.ndarray) -> float:
    """The largest difference over the largest magnitude."""
    if got.shape != want.shape:
        return math.inf
    if got.ndim == 4 and got.shape[3] == 7:
        # Flat parts of an image give equal low scores, and rounding decides which of them stay.
        got, want = (rows[rows[..., 2] > LEAST_SCORE] for rows in (got, want))
        if len(got) != len(want) or len(got) == 0:
            return 0 if len(got) == len(want) else math.inf
        return float(np.abs(got[:, None] - want).max(2).min(0).max())
    return float(np.abs(got - want).max() / max(np.abs(want).max(), 1e-30))


def run_ovrun(build: Path, xml: Path, inputs: list[np.ndarray], device: str) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [str(build / "bin/ovrun"), str(xml), "--device", device, "--output-dir", scratch]
        for index, values in enumerate(inputs):
            np.save(f"{scratch}/input_{index}.npy", values)
            command += ["--input", f"{scratch}/input_{index}.npy"]
        subprocess.run(command, check=True, capture_output=True)
        count = len(list(Path(scratch).glob("output_*")))
        return [np.load(f"{scratch}/output_{index}.npy") for index in range(count)]


def upgrade(build: Path, xml: Path, folder: Path) -> ov.CompiledModel:
    written = folder / "upgraded.xml"
    subprocess.run([build / "bin/ovconvert", xml, written], check=True, capture_output=True)
    return ov.Core().compile_model(written, "CPU", SETTINGS)


def report(name: str, runner: str, got: list[np.ndarray], want: list[np.ndarray]) -> bool:
    error = float(np.max([error_of(*pair) for pair in zip(got, want, strict=True)]))
    print(f"{'ok  ' if error <= LIMIT else 'FAIL'} {name:52} {runner:9} {error:.1e}", flush=True)
    return error <= LIMIT


def check_model(source: Path, folder: Path, options: argparse.Namespace) -> list[bool]:
    rng = np.random.default_rng(0)
    net = ElementTree.parse(source).getroot()
    has_weights = source.with_suffix(".bin").exists()
    weights = source.with_suffix(".bin").read_bytes() if has_weights else random_weights(net, rng)
    xml = folder / "old.xml"
    xml.write_bytes(source.read_bytes())
    xml.with_suffix(".bin").write_bytes(weights)
    shapes = {i.name: i.dims for i in read_layers(net, b"").values() if i.type == "input"}
    inputs = {}
    for index, name in enumerate(sorted(shapes)):
        given = source.with_name(f"input_{index}.npy")
        drawn = rng.uniform(0, 255 if has_weights else 1, shapes[name])
        inputs[name] = (np.load(given) if given.exists() else drawn).astype(np.float32)
    want = evaluate(net, weights, inputs)
    results = {d: run_ovrun(options.build, xml, [*inputs.values()], d) for d in options.devices}
    results["OpenVINO"] = list(upgrade(options.build, xml, folder)(inputs).to_tuple())
    name = f"{source.parent.name}/{source.stem}"
    return [report(name, runner, got, want) for runner, got in results.items()]


def check_layer(xml: Path, build: Path) -> bool:
    try:
        upgraded = upgrade(build, xml, xml.parent)
        inputs = [
            np.fromfile(xml.with_suffix(f".input_{i}"), port.element_type.to_dtype()).reshape(
                port.shape
            )
            for i, port in enumerate(upgraded.inputs)
        ]
        got = list(upgraded(inputs).to_tuple())
    except RuntimeError as problem:
        print(f"FAIL {xml.stem}: {' '.join(str(problem).split())[-300:]}")
        return False
    return report(xml.stem, "OpenVINO", got, run_ovrun(build, xml, inputs, "CPU"))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL.xml")
    parser.add_argument("--layers", action="store_true", help="check the single layers too")
    parser.add_argument("--devices", nargs="+", default=["CPU", "REF"], help="default: CPU REF")
    parser.add_argument("--build", type=Path, default=Path("build"), help="default: build")
    options = parser.parse_args()
    passes = []
    with tempfile.TemporaryDirectory() as scratch:
        for source in options.models:
            try:
                passes += check_model(source, Path(scratch), options)
            except NotImplementedError as missing:
                print(f"skip {source}: old_layers.py lacks {missing}")
        if options.layers:
            layers = Path(scratch, "layers")
            subprocess.run(
                [options.build / "tests/ir_reader_legacy_layers_test", layers], check=True
            )
            passes += [check_layer(xml, options.build) for xml in sorted(layers.glob("*.xml"))]
    print(f"{sum(passes)} passed, {len(passes) - sum(passes)} failed")
    return int(not passes or not all(passes))


if __name__ == "__main__":
    sys.exit(main())
