#!/usr/bin/env python3
"""Makes the golden cases beside this script again, each in FP32 and FP16.

usage: make.py [NAME...]

Needs openvino, torch, onnx and onnxruntime. The expected outputs are PyTorch's and ONNX Runtime's.
"""

import json
import os
import shutil
import sys
from pathlib import Path

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics

import numpy as np
import onnx_sources
import openvino as ov
import torch_sources
from source import Source, Step

# FP16 rounds every weight by up to 5e-4 of its value, and the errors of a few layers add up.
TOLERANCES = {"fp32": {"rtol": 1e-4, "atol": 1e-5}, "fp16": {"rtol": 5e-3, "atol": 5e-3}}


def write_step(folder: Path, step: Step) -> None:
    folder.mkdir(exist_ok=True)
    for stem, arrays in ("input", step.inputs), ("output", step.outputs):
        for index, array in enumerate(arrays):
            np.save(folder / f"{stem}_{index}.npy", array.copy(order="C"))


def write_case(source: Source, precision: str) -> Path:
    folder = Path(__file__).parent / f"{source.name}-{precision}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    source.model.set_friendly_name(source.name)
    ov.save_model(source.model, folder / "model.xml", compress_to_fp16=precision == "fp16")
    for index, step in enumerate(source.steps):
        write_step(folder / f"step_{index}" if len(source.steps) > 1 else folder, step)
    rule = json.dumps({"rule": "close", **TOLERANCES[precision]})
    rules = ",\n ".join([rule] * len(source.model.outputs))
    (folder / "rules.json").write_text(f"[{rules}]\n")
    return folder


def confirm_with_openvino(folder: Path, source: Source, precision: str) -> None:
    """A case that OpenVINO fails too would test the converter, not the runtime."""
    config = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    config |= {"KV_CACHE_PRECISION": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}
    request = ov.Core().compile_model(folder / "model.xml", "CPU", config).create_infer_request()
    rtol, atol = TOLERANCES[precision]["rtol"], TOLERANCES[precision]["atol"]
    for step in source.steps:
        outputs = request.infer(list(step.inputs)).to_tuple()
        for index, (got, want) in enumerate(zip(outputs, step.outputs, strict=True)):
            where = f"{folder.name}, output {index}"
            np.testing.assert_allclose(got, want, rtol, atol, err_msg=where, strict=True)


def main(names: list[str]) -> None:
    for source in [*onnx_sources.sources(), *torch_sources.sources()]:
        if names and source.name not in names:
            continue
        for precision in TOLERANCES:
            folder = write_case(source, precision)
            confirm_with_openvino(folder, source, precision)
            print(folder.name)


if __name__ == "__main__":
    main(sys.argv[1:])
