#!/usr/bin/env python3
"""Downloads published models, converts them to IR, and compares ovrun with OpenVINO at f32.

An output agrees if it differs by at most 1e-4 of its largest magnitude. Converting needs
optimum-intel, timm and a PyTorch that still has torch.jit.trace, such as 2.14.

example: published.py --cache ~/ir --only gpt2 whisper
"""

from __future__ import annotations

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from comparison import OpenVino, Table, add_common_options, ov, relative_error

GPT2_PROMPT = (464, 3139, 286, 4881, 318)  # "The capital of France is"
WHISPER_PROMPT = (50258, 50259, 50359, 50363)  # transcribe English, without timestamps

# Compiles one IR file of a converted model.
Opener = Callable[[str], OpenVino]


def normal(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def generate(
    decoder: OpenVino, prompt: tuple[int, ...], count: int, **others: np.ndarray
) -> OpenVino:
    """Decodes greedily. After the prompt, each run gets one token and the state holds the rest."""
    tokens, length = list(prompt), 0
    for _ in range(count):
        positions = np.arange(length, length + len(tokens))
        length += len(tokens)
        logits = decoder.run_named(
            input_ids=np.array([tokens]),
            attention_mask=np.ones((1, length), np.int64),
            position_ids=positions[None],
            cache_position=positions,
            beam_idx=np.zeros(1, np.int32),
            **others,
        )[0]
        tokens = [int(logits[0, -1].argmax())]
    return decoder


def run_vit(open_ir: Opener) -> Iterator[OpenVino]:
    model = open_ir("openvino_model.xml")
    model.run([normal(1, 3, 224, 224)])
    yield model


def run_detr(open_ir: Opener) -> Iterator[OpenVino]:
    model = open_ir("openvino_model.xml")
    model.run([normal(1, 3, 480, 640)])
    model.run([normal(2, 3, 225, 190)])
    yield model


def run_minilm(open_ir: Opener) -> Iterator[OpenVino]:
    model = open_ir("openvino_model.xml")
    rng = np.random.default_rng(0)
    for batch, length in ((1, 16), (3, 37), (1, 1), (2, 128), (8, 9), (1, 16)):
        lengths = rng.integers(1, length, (batch, 1), endpoint=True)
        model.run_named(
            input_ids=rng.integers(1000, 30000, (batch, length)),
            attention_mask=(np.arange(length) < lengths).astype(np.int64),
            token_type_ids=rng.integers(0, 2, (batch, length)),
        )
    yield model


def voice_spectrogram() -> np.ndarray:
    """Of a wavering, pulsing buzz. On random features, OpenVINO's own rounding passes 1e-4."""
    from transformers import WhisperFeatureExtractor

    rate = 16000
    time = np.arange(30 * rate) / rate
    phase = 2 * np.pi * (140 * time + 8 * np.sin(3 * time))
    buzz = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 20))
    sound = 0.1 * buzz * np.maximum(np.sin(9 * time), 0) + 0.003 * normal(time.size)
    return WhisperFeatureExtractor()(sound, sampling_rate=rate, return_tensors="np").input_features


def run_whisper(open_ir: Opener) -> Iterator[OpenVino]:
    encoder = open_ir("openvino_encoder_model.xml")
    encoded = encoder.run([voice_spectrogram()])
    yield encoder
    decoder = open_ir("openvino_decoder_model.xml")
    yield generate(decoder, WHISPER_PROMPT, 8, encoder_hidden_states=encoded[0])


def run_gpt2(open_ir: Opener) -> Iterator[OpenVino]:
    yield generate(open_ir("openvino_model.xml"), GPT2_PROMPT, 32)


@dataclass(frozen=True)
class Published:
    repository: str
    task: str | None  # for Optimum's exporter, or None where it has no recipe
    run: Callable[[Opener], Iterator[OpenVino]]
    picks_tokens: bool = False


MODELS = {
    "vit": Published("google/vit-base-patch16-224", "image-classification", run_vit),
    "detr": Published("facebook/detr-resnet-50", None, run_detr),
    "minilm": Published("sentence-transformers/all-MiniLM-L6-v2", "feature-extraction", run_minilm),
    "whisper": Published(
        "openai/whisper-tiny", "automatic-speech-recognition-with-past", run_whisper
    ),
    "gpt2": Published("openai-community/gpt2", "text-generation-with-past", run_gpt2, True),
}


def convert_detector(repository: str, folder: Path) -> None:
    import torch
    from transformers import AutoModelForObjectDetection

    class Detector(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModelForObjectDetection.from_pretrained(repository)

        def forward(self, pixel_values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            outputs = self.model(pixel_values)
            return outputs.logits, outputs.pred_boxes

    example = torch.zeros(2, 3, 256, 320)
    model = ov.convert_model(Detector().eval(), example_input=example, input=[-1, 3, -1, -1])
    ov.save_model(model, folder / "openvino_model.xml")


def convert(model: Published, folder: Path) -> None:
    """The folder appears only once it is complete."""
    partial = folder.with_suffix(".partial")
    partial.mkdir(parents=True, exist_ok=True)
    print(f"converting {model.repository}", file=sys.stderr)
    if model.task:
        command = [sys.executable, "-m", "optimum.commands.optimum_cli", "export", "openvino"]
        command += ["--model", model.repository, "--task", model.task]
        command += ["--library", "transformers", "--weight-format", "fp16"]
        command += ["--disable-convert-tokenizer", str(partial)]
        subprocess.run(command, check=True, stdout=sys.stderr)
    else:
        convert_detector(model.repository, partial)
    partial.rename(folder)


def logits_error(got: np.ndarray, want: np.ndarray) -> float:
    """Also requires the same choice of token, so that ovrun alone would write the same text."""
    error = relative_error(got, want)
    return error if np.isinf(error) or got[0, -1].argmax() == want[0, -1].argmax() else np.inf


def check(name: str, table: Table, options: argparse.Namespace) -> None:
    model, folder = MODELS[name], options.cache / name
    try:
        if not folder.exists():
            convert(model, folder)
    except (ImportError, OSError, subprocess.CalledProcessError) as failure:
        table.fail(name, "", f"not converted: {failure}")
        return
    for oracle in model.run(lambda file: OpenVino(folder / file, options.threads)):
        part = oracle.xml.stem.removeprefix("openvino").removesuffix("_model").replace("_", " ")
        table.compare(name + part, oracle, logits_error if model.picks_tokens else relative_error)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--cache", type=Path, required=True, metavar="DIR", help="where converted models are kept")
    add("--only", nargs="+", choices=MODELS, default=list(MODELS), help="default: all")
    add_common_options(parser)
    options = parser.parse_args()
    table = Table(options)
    for name in options.only:
        check(name, table, options)
    return int(table.failed)


if __name__ == "__main__":
    sys.exit(main())
