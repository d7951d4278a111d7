"""Quantises case folders to INT8 with NNCF: python bench/quantize.py FOLDER CASE ...

Each case becomes FOLDER/NAME_int8, for compare.py. The calibration data is the case's own input and
shuffles of it, which is enough to time a model but not to deploy it.
"""

import os
import shutil
import sys
from pathlib import Path

os.environ["CI"] = "true"  # stops OpenVINO and NNCF from sending usage statistics

import nncf
import numpy as np
import openvino as ov

SAMPLES = 4


def quantize(case: Path, folder: Path) -> None:
    model = ov.Core().read_model(case / "model.xml")
    files = [case / f"input_{index}.npy" for index in range(len(model.inputs))]
    inputs = [np.load(file) for file in files]
    random = np.random.default_rng(0)
    shuffles = [[random.permuted(array, axis=-1) for array in inputs] for _ in range(SAMPLES - 1)]
    attends = any(op.get_type_name() in ("Gelu", "MVN") for op in model.get_ops())
    quantized = nncf.quantize(
        model,
        nncf.Dataset([dict(enumerate(sample)) for sample in [inputs, *shuffles]]),
        subset_size=SAMPLES,
        model_type=nncf.ModelType.TRANSFORMER if attends else None,
    )
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)
    ov.save_model(quantized, folder / "model.xml")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    for path in map(Path, sys.argv[2:]):
        quantize(path, Path(sys.argv[1]) / f"{path.resolve().name}_int8")
