"""Plants faults in real models, and checks that ovcheck finds and names each one.

    python tests/models/planted_faults.py build/bin/ovcheck FOLDER [MODEL ...]

The models are converted once and kept in FOLDER. Each fault goes into the FP16 file, which is then
compared with the FP32 one, so that it must stand out from honest rounding. Needs the packages of
bench/requirements.txt.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics
sys.path.insert(0, str(Path(__file__).parents[2] / "bench"))

RESIZED = "resnet18_resized"  # behind a Resize by 4/3, whose output size is computed in the graph
RESIZED_SHAPE = "[1,3,168,168]"


def add_resize(model: Any) -> Any:
    import openvino as ov
    import openvino.opset13 as ops

    model.reshape([1, 3, -1, -1])
    picture = ops.parameter([1, 3, -1, -1], np.float32, name="picture")
    size = ops.convert(ops.gather(ops.shape_of(picture), [2, 3], 0), np.float32)
    scale = ops.constant(np.array([4 / 3 + 1e-5] * 2, np.float32), name="scale")
    new_size = ops.convert(ops.floor(ops.multiply(size, scale)), np.int64)
    resized = ops.interpolate(picture, new_size, "linear_onnx", "sizes", axes=[2, 3], name="resize")
    for use in model.get_parameters()[0].output(0).get_target_inputs():
        use.replace_source_output(resized.output(0))
    return ov.Model(model.get_results(), [picture])


def convert(name: str, folder: Path) -> None:
    import models
    import openvino as ov
    import torch

    torch.manual_seed(0)
    make, source = models.SOURCES[name.removesuffix("_resized")]
    with torch.no_grad():
        module, inputs = make(source)
        model = ov.convert_model(torch.export.export(module.eval(), tuple(inputs.values())))
    model.reshape({index: list(tensor.shape) for index, tensor in enumerate(inputs.values())})
    with tempfile.TemporaryDirectory() as scratch:
        for stem in "fp32", "fp16":
            path = (Path(scratch) if name == RESIZED else folder) / f"{stem}.xml"
            ov.save_model(model, path, compress_to_fp16=stem == "fp16")
            if name == RESIZED:  # added last, since OpenVINO would compress its scale too
                resized = add_resize(ov.Core().read_model(path))
                ov.save_model(resized, folder / path.name, compress_to_fp16=False)


class Ir:
    """An IR file that can be edited without OpenVINO tidying it up."""

    def __init__(self, path: Path) -> None:
        self.tree = ET.parse(path)
        self.weights = bytearray(path.with_suffix(".bin").read_bytes())
        self.layers = {layer.get("id"): layer for layer in self.tree.findall("layers/layer")}

    def of_type(self, kind: str) -> list[ET.Element]:
        return [layer for layer in self.layers.values() if layer.get("type") == kind]

    def edge_into(self, layer: ET.Element, port: int) -> ET.Element:
        return self.tree.findall(f"edges/edge[@to-layer='{layer.get('id')}'][@to-port='{port}']")[0]

    def source(self, layer: ET.Element, port: int) -> ET.Element:
        return self.layers[self.edge_into(layer, port).get("from-layer")]

    def f16_weights(self, layer: ET.Element) -> np.ndarray:
        """A writable view of the constant behind input 1 and its Convert."""
        data = attributes(self.source(self.source(layer, 1), 0))
        shape = [int(size) for size in data["shape"].split(",")]
        count, offset = int(data["size"]) // 2, int(data["offset"])
        return np.frombuffer(self.weights, np.float16, count, offset).reshape(shape)

    def save(self, path: Path) -> None:
        self.tree.write(path)
        path.with_suffix(".bin").write_bytes(self.weights)


def attributes(layer: ET.Element) -> dict[str, str]:
    return layer.findall("data")[0].attrib


def middle(layers: list[ET.Element]) -> ET.Element:
    return layers[len(layers) // 2]


def weighted_layers(ir: Ir) -> list[ET.Element]:
    layers = ir.of_type("Convolution") or ir.of_type("MatMul")
    return [layer for layer in layers if ir.source(layer, 1).get("type") == "Convert"]


# Each fault edits the file, and returns the guilty layer and words that the cause must contain.
Planted = tuple[ET.Element, str]


def noisy_weights(ir: Ir) -> Planted:
    layer = middle(weighted_layers(ir))
    weights = ir.f16_weights(layer)
    weights *= np.random.default_rng(0).normal(1, 0.003, weights.shape)
    return layer, "has other values"


def one_changed_filter(ir: Ir) -> Planted:
    layer = weighted_layers(ir)[-2]
    ir.f16_weights(layer)[5] *= 1.05
    return layer, "only at index 5 of axis 0"


def wrong_pad(ir: Ir) -> Planted:
    layers = ir.of_type("GroupConvolution") or ir.of_type("Convolution")
    layer = middle([layer for layer in layers if attributes(layer)["pads_begin"] == "1, 1"])
    attributes(layer).update(pads_begin="0, 0", pads_end="2, 2")
    return layer, "attribute pads_begin"


def wrong_epsilon(ir: Ir) -> Planted:
    layer = middle(ir.of_type("MVN"))
    attributes(layer)["eps"] = "1e-05"  # PyTorch's default, where BERT has 1e-12
    return layer, "attribute eps"


def swapped_channels(ir: Ir) -> Planted:
    layer = ir.of_type("Convolution")[0]
    weights = ir.f16_weights(layer)
    weights[:] = weights[:, ::-1].copy()
    return layer, "RGB and BGR"


def f16_shape_path(ir: Ir) -> Planted:
    """Stores the Resize's scale as f16 behind a Convert, as a careless compression would."""
    constant = next(layer for layer in ir.of_type("Const") if layer.get("name") == "scale")
    scale = np.frombuffer(ir.weights, np.float32, 2, int(attributes(constant)["offset"])).copy()
    attributes(constant).update(element_type="f16", offset=str(len(ir.weights)), size="4")
    ir.weights += scale.astype(np.float16).tobytes()
    widen = """<layer id="99999" name="widen" type="Convert" version="opset1">
        <data destination_type="f32"/><input><port id="0"/></input>
        <output><port id="1" precision="FP32"><dim>2</dim></port></output></layer>"""
    ir.tree.findall("layers")[0].append(ET.fromstring(widen))
    edge = ir.tree.findall(f"edges/edge[@from-layer='{constant.get('id')}']")[0]
    into_widen = {**edge.attrib, "to-layer": "99999", "to-port": "0"}
    ET.SubElement(ir.tree.findall("edges")[0], "edge", into_widen)
    edge.attrib.update({"from-layer": "99999", "from-port": "1"})
    return ir.of_type("Interpolate")[0], "rounded to f16, on a path that computes a shape"


Fault = Callable[[Ir], Planted]
VISION_FAULTS: list[Fault] = [noisy_weights, one_changed_filter, wrong_pad, swapped_channels]
TEXT_FAULTS: list[Fault] = [noisy_weights, one_changed_filter, wrong_epsilon]
FAULTS: dict[str, list[Fault]] = {
    "resnet18": VISION_FAULTS,
    "resnet50": VISION_FAULTS,
    "mobilenet_v2": VISION_FAULTS,
    "minilm_l6": TEXT_FAULTS,
    "bert_base": TEXT_FAULTS,
    RESIZED: [f16_shape_path],
}


@dataclass
class Outcome:
    check: str
    passed: bool
    said: str


def ovcheck(program: str, *arguments: str | Path) -> tuple[int, dict[str, Any]]:
    run = subprocess.run([program, *arguments, "--json"], capture_output=True, text=True)
    if run.returncode not in (0, 1):
        sys.exit(run.stderr)
    return run.returncode, json.loads(run.stdout)


def check_diffs(program: str, name: str, folder: Path, scratch: Path) -> Iterator[Outcome]:
    fp32, fp16, faulty = folder / "fp32.xml", folder / "fp16.xml", scratch / "faulty.xml"
    shape = ["--shape", RESIZED_SHAPE] if name == RESIZED else []
    for check, models in ("FP32 against FP16", [fp32, fp16]), ("CPU against REF", [fp16]):
        start = time.perf_counter()
        status, report = ovcheck(program, "diff", *models, *shape)
        seconds = time.perf_counter() - start
        yield Outcome(check, status == 0, f"{report['summary']}, in {seconds:.1f} s")
    for plant in FAULTS[name]:
        ir = Ir(fp16)
        layer, words = plant(ir)
        ir.save(faulty)
        status, report = ovcheck(program, "diff", fp32, faulty, *shape)
        found = report["first_difference"] or {}
        causes = "; ".join(found.get("causes", [report["summary"]]))
        wrong_steps = [step for step in report["steps"] if step["verdict"] == "wrong"]
        named = found.get("layer") == layer.get("name") and words in causes
        yield Outcome(plant.__name__, status == 1 and named and len(wrong_steps) <= 1, causes)


def check_preprocessing(program: str, folder: Path, scratch: Path) -> Iterator[Outcome]:
    """Records a case from a prepared picture, then gives it the picture prepared wrongly."""
    mean = np.array([123.675, 116.28, 103.53], np.float32).reshape(3, 1, 1)
    scale = np.array([58.395, 57.12, 57.375], np.float32).reshape(3, 1, 1)
    pixels = np.random.default_rng(0).uniform(0, 255, (1, 3, 14, 14)).astype(np.float32)
    pixels = pixels.repeat(16, axis=2).repeat(16, axis=3)
    right = (pixels - mean) / scale
    case, given = scratch / "case", scratch / "right.npy"
    np.save(given, right)
    ovcheck(program, "golden", "--record", case, "--model", folder / "fp16.xml", "--input", given)
    for check, wrong, words in (
        ("BGR input", right[:, ::-1], "RGB and BGR"),
        ("raw pixels", pixels, "ImageNet's mean 123.675"),
    ):
        np.save(case / "input_0.npy", wrong)
        status, report = ovcheck(program, "golden", case)
        cause = report["cases"][0]["outputs"][0]["cause"] or ""
        yield Outcome(check, status == 1 and words in cause, cause)
    shutil.rmtree(case)


def main(arguments: list[str]) -> int:
    if len(arguments) < 2 or not set(arguments[2:]) <= set(FAULTS):
        sys.exit(f"{__doc__}\nThe models are {', '.join(FAULTS)}.")
    program, root, *names = arguments
    outcomes = []
    for name in names or FAULTS:
        folder = Path(root) / name
        if not (folder / "fp16.xml").exists():
            convert(name, folder)
        with tempfile.TemporaryDirectory() as scratch:
            checks = list(check_diffs(program, name, folder, Path(scratch)))
            if FAULTS[name] is VISION_FAULTS:
                checks += check_preprocessing(program, folder, Path(scratch))
        for outcome in checks:
            verdict = "ok  " if outcome.passed else "FAIL"
            print(f"{verdict} {name}, {outcome.check}: {outcome.said}", flush=True)
        outcomes += checks
    failed = sum(not outcome.passed for outcome in outcomes)
    print(f"{len(outcomes) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
