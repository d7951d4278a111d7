"""The models to measure, each with its inputs."""

import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import openvino as ov

STANDARD = (
    "resnet18",
    "resnet50",
    "mobilenet_v2",
    "mobilenet_v3_large",
    "efficientnet_b0",
    "minilm_l6",
    "bert_base",
    "vit_b16",
    "whisper_tiny_encoder",
)


@dataclass(frozen=True)
class Case:
    name: str
    xml: Path
    onnx: Path | None
    inputs: list[np.ndarray]
    batch: int | None = None  # set where the model must be reshaped to the inputs

    def batched(self, batch: int) -> "Case":
        inputs = [np.concatenate([array] * batch) for array in self.inputs]
        return replace(self, inputs=inputs, batch=batch)


def random_inputs(xml: Path) -> list[np.ndarray]:
    """Integers are 0 or 1, since they tend to be indices or masks."""
    model = ov.Core().read_model(xml)
    if any(port.partial_shape.is_dynamic for port in model.inputs):
        sys.exit(f"{xml} has dynamic inputs; put it in a case folder, with input_0.npy and so on")
    random = np.random.default_rng(0)
    inputs = []
    for port in model.inputs:
        values = random.random(list(port.shape))
        values = values if port.element_type.is_real() else np.round(values)
        inputs.append(np.asarray(values, port.element_type.to_dtype()))
    return inputs


def load_folder(folder: Path) -> Case:
    xml, onnx = folder / "model.xml", folder / "model.onnx"
    count = len(list(folder.glob("input_*.npy")))
    inputs = [np.load(folder / f"input_{index}.npy") for index in range(count)]
    name = folder.resolve().name
    return Case(name, xml, onnx if onnx.exists() else None, inputs or random_inputs(xml))


def load_path(path: Path) -> list[Case]:
    if path.is_file():
        return [Case(path.stem, path, None, random_inputs(path))]
    folders = sorted(xml.parent for xml in path.rglob("model.xml"))
    if not folders:
        sys.exit(f"{path} is not an IR, a case folder or one of: standard, {', '.join(STANDARD)}")
    return [load_folder(folder) for folder in folders]


def load_named(name: str, model_folder: Path) -> Case:
    if not (model_folder / name).exists():
        # In a process of its own, so that PyTorch's threads are gone before anything is timed.
        builder = Path(__file__).with_name("models.py")
        subprocess.run([sys.executable, builder, model_folder, name], stdout=sys.stderr, check=True)
    return load_folder(model_folder / name)


def load_cases(arguments: list[str], model_folder: Path) -> list[Case]:
    cases: list[Case] = []
    for argument in arguments:
        if argument == "standard" or argument in STANDARD:
            names = STANDARD if argument == "standard" else [argument]
            cases += [load_named(name, model_folder) for name in names]
        else:
            cases += load_path(Path(argument))
    return cases
