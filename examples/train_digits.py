"""Trains digits.xml, and saves seven.png, a picture that it was not trained on.

Needs: pip install torch openvino scikit-learn pillow

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits", by E. Alpaydin
(UCI Machine Learning Repository, 1998).
"""

import os
from pathlib import Path

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics

import openvino as ov
import torch
from PIL import Image
from sklearn.datasets import load_digits
from torch import nn
from torch.nn import functional

HERE = Path(__file__).parent
LABELS = "zero one two three four five six seven eight nine"
SIDE = 16
HELD_OUT = 360
STEPS = 1500


def block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
        nn.MaxPool2d(2),
    )


def enlarge(ink: torch.Tensor, side: int) -> torch.Tensor:
    return functional.interpolate(ink, side, mode="bicubic").clamp(0, 1)


def distort(ink: torch.Tensor) -> torch.Tensor:
    """Moves, slants and shrinks the digits, varies their strokes, and makes half dark on light."""
    count = len(ink)
    zoom = torch.empty(count, 1, 1).uniform_(0.9, 1.5)
    warp = torch.eye(2, 3) * zoom + 0.12 * torch.randn(count, 2, 3)
    grid = functional.affine_grid(warp, list(ink.shape), align_corners=False)
    ink = functional.grid_sample(ink, grid, align_corners=False)
    ink = ink ** torch.empty(count, 1, 1, 1).uniform_(0.6, 3)
    return torch.where(torch.rand(count, 1, 1, 1) < 0.5, ink, 1 - ink)


def train(ink: torch.Tensor, digits: torch.Tensor) -> nn.Module:
    model = nn.Sequential(
        block(1, 16), block(16, 32), block(32, 64), nn.Flatten(), nn.Linear(256, 10)
    )
    optimiser = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=STEPS)
    for _ in range(STEPS):
        batch = torch.randint(len(ink), (64,))
        optimiser.zero_grad()
        functional.cross_entropy(model(2 * distort(ink[batch]) - 1), digits[batch]).backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def save(model: nn.Module) -> None:
    example = torch.zeros(1, 1, SIDE, SIDE)
    converted = ov.convert_model(torch.export.export(model, (example,)), input=[example.shape])
    converted.set_friendly_name("digits")
    converted.input(0).set_names({"image"})
    converted.output(0).set_names({"logits"})
    info = {
        "model_type": "Classification",
        "labels": LABELS,
        "mean_values": "127.5",
        "scale_values": "127.5",
        "resize_type": "standard",
    }
    for key, value in info.items():
        converted.set_rt_info(value, ["model_info", key])
    ov.save_model(converted, HERE / "digits.xml", compress_to_fp16=True)


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    data = load_digits()
    ink = torch.tensor(data.images, dtype=torch.float32)[:, None] / 16
    digits = torch.tensor(data.target)
    model = train(enlarge(ink[:-HELD_OUT], SIDE), digits[:-HELD_OUT])
    ink, digits = ink[-HELD_OUT:], digits[-HELD_OUT:]
    right = model(1 - 2 * enlarge(ink, SIDE)).argmax(1) == digits
    print(f"{right.sum()} of {HELD_OUT} held-out digits are read correctly")
    save(model)
    seven = 255 * (1 - enlarge(ink[digits == 7], 64)[0, 0])
    Image.fromarray(seven.round().byte().numpy()).save(HERE / "seven.png")


if __name__ == "__main__":
    main()
