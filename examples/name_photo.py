"""Names what is in a photo: python examples/name_photo.py PHOTO [OVRUN OPTIONS]

Needs: pip install timm openvino

The first run fetches timm's ResNet-18 from Hugging Face and converts it to build/resnet18.xml,
with its labels and preprocessing in the rt_info. After that, ovrun needs only that model.
"""

import os
import subprocess
import sys
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
MODEL = BUILD / "resnet18.xml"
OVRUN = BUILD / "bin" / "ovrun"


def convert() -> None:
    os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics
    import openvino as ov
    import timm
    import torch

    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    config = timm.data.resolve_model_data_config(model)
    example = torch.zeros(1, *config["input_size"])
    converted = ov.convert_model(torch.export.export(model, (example,)), input=[example.shape])
    converted.input(0).set_names({"image"})
    converted.output(0).set_names({"logits"})
    classes = timm.data.ImageNetInfo()
    names = (classes.index_to_description(index) for index in range(classes.num_classes()))
    info = {
        "model_type": "Classification",
        "labels": " ".join(name.split(",")[0].replace(" ", "_") for name in names),
        "reverse_input_channels": "True",
        "mean_values": " ".join(f"{255 * value:g}" for value in config["mean"]),
        "scale_values": " ".join(f"{255 * value:g}" for value in config["std"]),
        "resize_type": "crop",
        "crop_fraction": str(config["crop_pct"]),
        "interpolation": config["interpolation"],
    }
    for key, value in info.items():
        converted.set_rt_info(value, ["model_info", key])
    ov.save_model(converted, MODEL, compress_to_fp16=True)


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0].startswith("-"):
        sys.exit(__doc__)
    if not OVRUN.exists():
        sys.exit("Build ovrun first: cmake -S . -B build && cmake --build build")
    if not MODEL.exists():
        convert()
    return subprocess.run([OVRUN, MODEL, "--input", *arguments], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
