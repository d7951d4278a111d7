#!/usr/bin/env python3
"""Gives IR files that lack a .bin random weights, and compares ovrun with OpenVINO at f32.

An output agrees if it differs by at most 1e-4 of its largest magnitude. That cannot hold where
activations are quantised, since the last bit of a sum can move a value by a whole level. Such a
model is held to 1e-4 with its levels made very fine, and as written to twice the change that its
quantisation makes in OpenVINO.

example: weightless.py graphs/*.xml --keep filled
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from comparison import OpenVino, Table, add_common_options, relative_error
from ir_layers import DYNAMIC, read_layers
from random_weights import random_bin, random_input

FINE_LEVELS = 1 << 22
LENGTHS = (24, 61)  # for dynamic dimensions


def check(source: Path, folder: Path, table: Table, options: argparse.Namespace) -> None:
    tree = ElementTree.parse(source)
    net = tree.getroot()
    if int(net.get("version", "0")) < 10:
        table.skip(source.stem, f"OpenVINO does not read IR v{net.get('version')}")
        return
    rng = np.random.default_rng(options.seed)
    layers = read_layers(net)
    weights = random_bin(layers, rng)
    inputs = [layer for layer in layers if layer.type == "Parameter" and not layer.in_body]
    lengths = LENGTHS if any(DYNAMIC in layer.dims for layer in inputs) else LENGTHS[:1]
    runs = [[random_input(layer, length, rng) for layer in inputs] for length in lengths]

    def run_openvino(name: str) -> OpenVino:
        tree.write(folder / f"{name}.xml")
        (folder / f"{name}.bin").write_bytes(weights)
        oracle = OpenVino(folder / f"{name}.xml", options.threads)
        for run in runs:
            oracle.run(run)
        return oracle

    written = run_openvino(source.stem)
    quantisers = net.findall(".//layer[@type='FakeQuantize']/data")
    if not quantisers:
        table.compare(source.stem, written)
        return
    for data in quantisers:
        data.set("levels", str(FINE_LEVELS))
    fine = run_openvino(f"{source.stem}-fine")
    table.compare(fine.xml.stem, fine)
    noise = max(
        relative_error(*pair)
        for fine_run, run in zip(fine.runs, written.runs, strict=True)
        for pair in zip(fine_run.expected, run.expected, strict=True)
    )
    table.compare(source.stem, written, tolerance=2 * noise)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL.xml")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the models")
    add_common_options(parser)
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    table = Table(options)
    for source in options.models:
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.keep or Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            try:
                check(source, folder, table, options)
            except (OSError, ElementTree.ParseError, ValueError, RuntimeError) as failure:
                table.fail(source.stem, "", " ".join(str(failure).split()))
    return int(table.failed)


if __name__ == "__main__":
    sys.exit(main())
