"""The models to measure, each with its inputs."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import openvino as ov
from single_ops import OPS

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

# For each, the axes of its input that can be resized, and what their lengths are multiples of.
PICTURE, FIXED = {2: 32, 3: 32}, dict[int, int]()
WIDE = {
    "convnext": PICTURE,
    "densenet": PICTURE,
    "shufflenet": PICTURE,
    "squeezenet": PICTURE,
    "regnet": PICTURE,
    "resnext": PICTURE,
    "inception": PICTURE,
    "swin": FIXED,
    "mobilevit": FIXED,
    "segformer": PICTURE,
    "unet": PICTURE,
    "yolo": PICTURE,
    "deeplab": PICTURE,
    "super_resolution": PICTURE,
    "unet_3d": {3: 4, 4: 4},
    "wav2vec2": {1: 1},
    "piper": FIXED,
    "text_reader": {3: 4},
}
SETS = {"standard": STANDARD, "wide": tuple(WIDE), "ops": tuple(OPS)}
BUILDERS = (
    dict.fromkeys(STANDARD, "models.py")
    | dict.fromkeys(WIDE, "wide_models.py")
    | dict.fromkeys(OPS, "op_models.py")
)


class Skipped(Exception):
    """The measure does not apply to a model, through no fault of ovrun's."""


@dataclass(frozen=True)
class Case:
    name: str
    xml: Path
    onnx: Path | None
    inputs: list[np.ndarray]
    shapes: list[tuple[int, ...]] | None = None  # to reshape the model to; -1 is dynamic
    others: tuple[list[np.ndarray], ...] = ()  # more inputs, which each run also goes through

    def with_inputs(self, inputs: list[np.ndarray]) -> "Case":
        return replace(self, inputs=inputs, shapes=[array.shape for array in inputs])

    def batched(self, batch: int) -> "Case":
        if any(array.shape[:1] != (1,) for array in self.inputs):
            raise Skipped("its inputs do not have a batch of 1")
        return self.with_inputs([np.concatenate([array] * batch) for array in self.inputs])

    def resized(self, factor: float) -> "Case":
        if not (axes := WIDE.get(self.name)):
            raise Skipped("it is not known to take other sizes")
        shape = list(self.inputs[0].shape)
        for axis, step in axes.items():
            shape[axis] = round(shape[axis] * factor / step) * step
        return self.with_inputs([np.resize(self.inputs[0], shape)])

    def changing(self, factors: tuple[float, ...]) -> "Case":
        others = tuple(self.resized(factor).inputs for factor in factors)
        shape = tuple(-1 if i in WIDE[self.name] else n for i, n in enumerate(self.inputs[0].shape))
        return replace(self, shapes=[shape], others=others)


@contextmanager
def new_case_folder(folder: Path, inputs: list[np.ndarray]) -> Iterator[Path]:
    """The folder gets its name only once it is complete."""
    unfinished = folder.with_name(f".{folder.name}.tmp")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    for index, array in enumerate(inputs):
        np.save(unfinished / f"input_{index}.npy", array)
    yield unfinished
    unfinished.rename(folder)


def save_case(folder: Path, model: ov.Model, inputs: list[np.ndarray]) -> None:
    with new_case_folder(folder, inputs) as unfinished:
        ov.save_model(model, unfinished / "model.xml", compress_to_fp16=True)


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
        sys.exit(f"{path} is not an IR, a case folder or one of: {', '.join(SETS)}")
    return [load_folder(folder) for folder in folders]


def load_named(names: tuple[str, ...], model_folder: Path) -> list[Case]:
    if missing := [name for name in names if not (model_folder / name).exists()]:
        # In a process of its own, so that PyTorch's threads are gone before anything is timed.
        builder = Path(__file__).with_name(BUILDERS[missing[0]])
        command = [sys.executable, str(builder), str(model_folder), *missing]
        subprocess.run(command, stdout=sys.stderr, check=True)
    return [load_folder(model_folder / name) for name in names]


def load_cases(arguments: list[str], model_folder: Path) -> list[Case]:
    cases: list[Case] = []
    for argument in arguments:
        if argument in SETS or argument in BUILDERS:
            cases += load_named(SETS.get(argument, (argument,)), model_folder)
        else:
            cases += load_path(Path(argument))
    return cases
