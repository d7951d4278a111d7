"""Builds the wide set: python bench/wide_models.py FOLDER NAME ...

Each becomes a case folder with an FP16-compressed IR and seeded inputs. All but the voice have
random weights.
"""

import os
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics

import architectures
import numpy as np
import openvino as ov
import torch
from cases import WIDE, save_case
from models import FirstOutput, calibrate_batch_norms
from torch import nn
from torchvision.models import get_model


def mobilevit() -> nn.Module:
    import timm

    return timm.create_model("mobilevit_xs")


def deeplab() -> nn.Module:
    return get_model("deeplabv3_mobilenet_v3_large", weights_backbone=None)


def segformer() -> nn.Module:
    from transformers import SegformerConfig, SegformerForSemanticSegmentation

    config = SegformerConfig()
    config.num_labels = 19
    return FirstOutput(SegformerForSemanticSegmentation(config), ["pixel_values"])


def wav2vec2() -> nn.Module:
    from transformers import Wav2Vec2Config, Wav2Vec2ForCTC

    return FirstOutput(Wav2Vec2ForCTC(Wav2Vec2Config(num_hidden_layers=2)), ["input_values"])


def picture(side: int) -> tuple[int, ...]:
    return 3, side, side


# What makes the network, and the shape of one item of its input.
NETWORKS: dict[str, tuple[Callable[[], nn.Module], tuple[int, ...]]] = {
    "convnext": (partial(get_model, "convnext_tiny", layer_scale=0.1), picture(128)),
    "densenet": (partial(get_model, "densenet121"), picture(192)),
    "shufflenet": (partial(get_model, "shufflenet_v2_x1_0"), picture(224)),
    "squeezenet": (partial(get_model, "squeezenet1_1"), picture(224)),
    "regnet": (partial(get_model, "regnet_y_400mf"), picture(224)),
    "resnext": (partial(get_model, "resnext50_32x4d"), picture(128)),
    "inception": (
        partial(get_model, "inception_v3", aux_logits=False, init_weights=False),
        picture(192),
    ),
    "swin": (partial(get_model, "swin_t"), picture(224)),
    "mobilevit": (mobilevit, picture(256)),
    "segformer": (segformer, picture(256)),
    "unet": (partial(architectures.UNet, 2, 3, [16, 32, 64, 128, 256]), picture(192)),
    "yolo": (architectures.Yolo, picture(320)),
    "deeplab": (deeplab, picture(256)),
    "super_resolution": (architectures.SuperResolution, picture(128)),
    "unet_3d": (partial(architectures.UNet, 3, 1, [16, 32, 64]), (1, 32, 32, 32)),
    "wav2vec2": (wav2vec2, (16000,)),
    "text_reader": (architectures.TextReader, (1, 32, 256)),
}


@torch.no_grad()
def exported(name: str) -> tuple[ov.Model, list[np.ndarray]]:
    torch.manual_seed(0)
    make, item = NETWORKS[name]
    network = make()
    pair = torch.randn(2, *item)
    calibrate_batch_norms(network, pair)
    shapes = torch.export.ShapesCollection()
    shapes[pair] = dict.fromkeys([0, *WIDE[name]], torch.export.Dim.AUTO)
    model = ov.convert_model(torch.export.export(network.eval(), (pair,), dynamic_shapes=shapes))
    model.reshape([1, *item])
    return model, [pair[:1].numpy()]


def voice() -> tuple[ov.Model, list[np.ndarray]]:
    """With its two noise scales at zero, so that runtimes can be compared."""
    from huggingface_hub import hf_hub_download

    file = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    model = ov.convert_model(hf_hub_download("rhasspy/piper-voices", file))
    phonemes = np.random.default_rng(0).integers(14, 60, (1, 32))
    return model, [phonemes, np.array([phonemes.size]), np.array([0, 1, 0], np.float32)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the exporter warns of its own internals
    for argument in sys.argv[2:]:
        folder = Path(sys.argv[1]) / argument
        print(f"building {folder}", file=sys.stderr, flush=True)
        save_case(folder, *(voice() if argument == "piper" else exported(argument)))
