"""Builds the benchmark models: python bench/models.py FOLDER [NAME ...]

Each becomes a case folder with an FP16-compressed IR from OpenVINO's converter, an ONNX file with
the same weights, seeded inputs and PyTorch's outputs.
"""

import json
import os
import sys
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics

import numpy as np
import openvino as ov
import torch
from cases import new_case_folder
from torch import nn

Inputs = dict[str, torch.Tensor]
TOKENS = 128


class FirstOutput(nn.Module):
    """Gives a Hugging Face model positional inputs and one plain output."""

    def __init__(self, model: nn.Module, input_names: list[str]) -> None:
        super().__init__()
        self.model = model
        self.input_names = input_names

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(self.input_names, inputs, strict=True)))[0]


def picture() -> Inputs:
    return {"pixel_values": torch.randn(1, 3, 224, 224)}


def timm_model(name: str) -> tuple[nn.Module, Inputs]:
    import timm

    return timm.create_model(name, pretrained=True), picture()


def calibrate_batch_norms(model: nn.Module, batch: torch.Tensor) -> None:
    """Gives them statistics that keep every layer's output well scaled, under random weights."""
    norms = [module for module in model.modules() if isinstance(module, nn.BatchNorm2d)]
    for norm in norms:
        norm.momentum = None
        norm.weight.uniform_(0.4, 1.0)
        norm.bias.normal_(0.3, 0.3)
    if norms:
        model.train()(batch)


def torchvision_model(name: str) -> tuple[nn.Module, Inputs]:
    import torchvision

    model = torchvision.models.get_model(name)
    calibrate_batch_norms(model, torch.randn(4, 3, 224, 224))
    return model, picture()


def text_encoder(name: str) -> tuple[nn.Module, Inputs]:
    from transformers import AutoModel

    inputs = {
        "input_ids": torch.randint(1000, 20000, (1, TOKENS)),
        "attention_mask": torch.ones(1, TOKENS, dtype=torch.int64),
        "token_type_ids": torch.zeros(1, TOKENS, dtype=torch.int64),
    }
    return FirstOutput(AutoModel.from_pretrained(name), list(inputs)), inputs


def vision_transformer(name: str) -> tuple[nn.Module, Inputs]:
    from transformers import AutoModelForImageClassification

    inputs = picture()
    return FirstOutput(AutoModelForImageClassification.from_pretrained(name), list(inputs)), inputs


def speech_encoder(name: str) -> tuple[nn.Module, Inputs]:
    from transformers import WhisperModel

    inputs = {"input_features": 0.5 * torch.randn(1, 80, 3000)}
    return FirstOutput(WhisperModel.from_pretrained(name).encoder, list(inputs)), inputs


SOURCES: dict[str, tuple[Callable[[str], tuple[nn.Module, Inputs]], str]] = {
    "resnet18": (timm_model, "resnet18.a1_in1k"),
    "resnet50": (timm_model, "resnet50.a1_in1k"),
    "mobilenet_v2": (torchvision_model, "mobilenet_v2"),
    "mobilenet_v3_large": (torchvision_model, "mobilenet_v3_large"),
    "efficientnet_b0": (torchvision_model, "efficientnet_b0"),
    "minilm_l6": (text_encoder, "sentence-transformers/all-MiniLM-L6-v2"),
    "bert_base": (text_encoder, "google-bert/bert-base-uncased"),
    "vit_b16": (vision_transformer, "google/vit-base-patch16-224"),
    "whisper_tiny_encoder": (speech_encoder, "openai/whisper-tiny"),
}


def round_weights(model: nn.Module) -> None:
    """Folds batch norm first, as the converter would, so that it finds nothing more to round."""
    for parent in list(model.modules()):
        for (first, convolution), (second, norm) in pairwise(list(parent.named_children())):
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, first, nn.utils.fuse_conv_bn_eval(convolution, norm))
                setattr(parent, second, nn.Identity())
    for weight in model.parameters():
        weight.copy_(weight.half().float())


def export(model: nn.Module, inputs: Inputs) -> torch.export.ExportedProgram:
    """Leaves the batch open, so that the files can also be timed at other batch sizes."""
    pairs = tuple(torch.cat([tensor, tensor]) for tensor in inputs.values())
    shapes = torch.export.ShapesCollection()
    batch = torch.export.Dim("batch", max=1024)
    for tensor in pairs:
        shapes[tensor] = {0: batch}
    return torch.export.export(model, pairs, dynamic_shapes=shapes)


def write_ir(program: torch.export.ExportedProgram, inputs: Inputs, path: Path) -> None:
    converted = ov.convert_model(program)
    for port, name in zip(converted.inputs, inputs, strict=True):
        port.set_names({name})
    converted.output(0).set_names({"output"})
    converted.reshape({name: list(tensor.shape) for name, tensor in inputs.items()})
    ov.save_model(converted, path, compress_to_fp16=True)


@torch.no_grad()
def build(name: str, folder: Path) -> None:
    torch.manual_seed(0)
    load, source = SOURCES[name]
    model, inputs = load(source)
    round_weights(model.float().eval())
    with new_case_folder(folder, [tensor.numpy() for tensor in inputs.values()]) as unfinished:
        np.save(unfinished / "output_0.npy", model(*inputs.values()).numpy())
        (unfinished / "rules.json").write_text(json.dumps([{"rule": "relative_l2", "max": 1e-4}]))
        program = export(model, inputs)
        write_ir(program, inputs, unfinished / "model.xml")
        torch.onnx.export(program, f=unfinished / "model.onnx", external_data=False, verbose=False)


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0].startswith("-") or not set(arguments[1:]) <= set(SOURCES):
        sys.exit(f"{__doc__}\nNames: {', '.join(SOURCES)}")
    warnings.simplefilter("ignore")  # the exporters warn of their own internals
    for name in arguments[1:] or SOURCES:
        folder = Path(arguments[0]) / name
        if not folder.exists():
            print(f"building {folder}", file=sys.stderr, flush=True)
            build(name, folder)


if __name__ == "__main__":
    main(sys.argv[1:])
