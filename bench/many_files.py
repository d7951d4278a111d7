#!/usr/bin/env python3
"""Photos a second: ovrun on a folder, against Python with Pillow and OpenVINO.

The model is an ImageNet classifier of 224 x 224. ovrun is timed as a whole process, and Python
only once its model is compiled. Needs numpy, pillow and openvino.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics

import numpy as np
import openvino as ov
from numpy.typing import NDArray
from PIL import Image, ImageOps

SIDE, RESIZED_SIDE = 224, 256
MEAN = np.array([123.675, 116.28, 103.53], np.float32).reshape(3, 1, 1)
SCALE = np.array([58.395, 57.12, 57.375], np.float32).reshape(3, 1, 1)

# Gives the best class of each file in a folder.
Classifier = Callable[[Path], list[int]]


def load(path: Path, draft: bool) -> NDArray[np.float32]:
    with Image.open(path) as file:
        if draft:
            file.draft("RGB", (2 * RESIZED_SIDE, 2 * RESIZED_SIDE))
        ImageOps.exif_transpose(file, in_place=True)
        image = file if file.mode == "RGB" else file.convert("RGB")
        width, height = (RESIZED_SIDE * side // min(image.size) for side in image.size)
        resized = image.resize((width, height), Image.Resampling.BILINEAR)
    left, top = round((width - SIDE) / 2), round((height - SIDE) / 2)
    pixels = np.asarray(resized.crop((left, top, left + SIDE, top + SIDE)))
    tensor = pixels.transpose(2, 0, 1).astype(np.float32, order="C")
    tensor -= MEAN
    tensor /= SCALE
    return tensor[None]


def with_python(model: Path, streams: int, f32: bool, draft: bool) -> Classifier:
    config = {"NUM_STREAMS": str(streams)} | ({"INFERENCE_PRECISION_HINT": "f32"} if f32 else {})
    compiled = ov.Core().compile_model(model, "CPU", config)
    requests = [compiled.create_infer_request() for _ in range(streams)]

    def classify(folder: Path) -> list[int]:
        paths = sorted(folder.iterdir())
        waiting = iter(paths)

        def work(request: ov.InferRequest) -> dict[Path, int]:
            return {
                path: int(request.infer([load(path, draft)], share_inputs=True)[0].argmax())
                for path in waiting
            }

        with ThreadPoolExecutor(streams) as pool:
            best = {path: top for part in pool.map(work, requests) for path, top in part.items()}
        return [best[path] for path in paths]

    return classify


def with_ovrun(command: list[str]) -> Classifier:
    def classify(folder: Path) -> list[int]:
        lines = subprocess.run([*command, str(folder)], capture_output=True, check=True).stdout
        return [
            json.loads(line)["outputs"][0]["classes"][0]["class"] for line in lines.splitlines()
        ]

    return classify


def compare(classifiers: dict[str, Classifier], folder: Path, rounds: int) -> None:
    rates: dict[str, list[float]] = {name: [] for name in classifiers}
    classes = {}
    for _ in range(rounds):
        for name, classify in classifiers.items():
            time.sleep(0.03)  # until the last one's threads are asleep
            start = time.perf_counter()
            classes[name] = classify(folder)
            rates[name].append(len(classes[name]) / (time.perf_counter() - start))
    print(folder)
    for name, measured in rates.items():
        agreement = np.mean(np.equal(classes[name], classes["loop"]))
        print(f"  {name:28}{statistics.median(measured):8.1f}/s  {agreement:.0%} as the loop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folders", type=Path, nargs="+", help="each holds only photos")
    parser.add_argument("--ovrun", default="build/bin/ovrun")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--draft", action="store_true", help="on both sides")
    options = parser.parse_args()
    threads = len(os.sched_getaffinity(0))
    command = [options.ovrun, str(options.model), "--preset", "imagenet"]
    command += ["--draft"] if options.draft else []
    classifiers = {
        "loop": with_python(options.model, 1, True, options.draft),
        "threads": with_python(options.model, threads, True, options.draft),
        "ovrun": with_ovrun(command),
        "threads, default precision": with_python(options.model, threads, False, options.draft),
        "ovrun, fast": with_ovrun([*command, "--precision", "fast"]),
    }
    for folder in options.folders:
        compare(classifiers, folder, options.rounds)


if __name__ == "__main__":
    main()
