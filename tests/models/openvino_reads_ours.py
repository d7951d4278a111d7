"""Checks that OpenVINO loads what ovconvert writes, and runs it with the same results.

usage: openvino_reads_ours.py OVCONVERT FOLDER... [--data-type FP16|FP32]

Every model.xml under the folders is rewritten. OpenVINO then reads both files, whose inputs and
outputs must agree in names, order, types, shapes and layouts, and runs both on the input_N.npy
beside the original. Without --data-type the outputs must be identical.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics

import numpy as np
import openvino as ov

SETTINGS = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
# Relative L2 error. FP32 changes no value, but OpenVINO folds f16 constants in f16.
TOLERANCES = {None: 0.0, "FP32": 1e-2, "FP16": 1e-2}


def ports(model: ov.Model) -> list[tuple]:
    layouts = [str(node.layout) for node in [*model.get_parameters(), *model.get_results()]]
    return [
        (sorted(port.names), str(port.element_type), str(port.partial_shape), layout)
        for port, layout in zip([*model.inputs, *model.outputs], layouts, strict=True)
    ]


def run(core: ov.Core, model: ov.Model, folder: Path) -> list[np.ndarray]:
    folder = folder / "step_0" if (folder / "step_0").is_dir() else folder
    inputs = [np.load(folder / f"input_{i}.npy") for i in range(len(model.inputs))]
    return list(core.compile_model(model, "CPU", SETTINGS)(inputs).to_tuple())


def relative_error(got: np.ndarray, want: np.ndarray) -> float:
    if got.shape != want.shape:
        return np.inf
    if want.dtype.kind in "US":
        return 0.0 if np.array_equal(got, want) else np.inf
    differs = (got != want) & ~(np.isnan(got) & np.isnan(want))
    if not differs.any():
        return 0.0
    error = np.linalg.norm(got[differs].astype(float) - want[differs])
    return float(error / max(float(np.linalg.norm(want[np.isfinite(want)].astype(float))), 1e-30))


def failure(core: ov.Core, ovconvert: str, source: Path, data_type: str | None) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        written = Path(scratch, "model.xml")
        options = ["--data-type", data_type] if data_type else []
        done = subprocess.run(
            [ovconvert, source, written, *options], capture_output=True, text=True
        )
        if done.returncode != 0:
            return done.stderr.strip()
        try:
            theirs, ours = core.read_model(source), core.read_model(written)
            if ports(ours) != ports(theirs):
                return f"ports are {ports(ours)}, but were {ports(theirs)}"
            outputs = [run(core, model, source.parent) for model in (ours, theirs)]
        except RuntimeError as problem:
            return " ".join(str(problem).split())[-300:]
    for index, (got, want) in enumerate(zip(*outputs, strict=True)):
        error = relative_error(got, want)
        if not error <= TOLERANCES[data_type]:
            return f"output {index} has a relative error of {error:.3g}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ovconvert")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--data-type", choices=["FP16", "FP32"])
    arguments = parser.parse_args()
    core = ov.Core()
    sources = [path for folder in arguments.folders for path in sorted(folder.rglob("model.xml"))]
    failed = 0
    for source in sources:
        if problem := failure(core, arguments.ovconvert, source, arguments.data_type):
            failed += 1
            print(f"FAIL {source.parent.name}: {problem}", flush=True)
    print(f"{len(sources) - failed} passed, {failed} failed")
    return int(failed > 0 or not sources)


if __name__ == "__main__":
    sys.exit(main())
