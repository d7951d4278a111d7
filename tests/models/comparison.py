"""Runs a model through OpenVINO and ovrun's devices, and prints how far apart they are."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# Stops OpenVINO from sending usage statistics, in child processes too.
os.environ["CI"] = "true"

import numpy as np
import openvino as ov
import ovrun

Arrays = list[np.ndarray]

TOLERANCE = 1e-4
ROW = "{:<36} {:<6} {:>4} {:>8} {:>8}  {}"


@dataclass
class Run:
    inputs: Arrays
    expected: Arrays


class OpenVino:
    """One request on OpenVINO's CPU plugin at f32, which records its runs."""

    def __init__(self, xml: Path, threads: int) -> None:
        config = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
        # By default it would also round activations and the attention cache to 8 bits.
        config |= {"DYNAMIC_QUANTIZATION_GROUP_SIZE": 0, "KV_CACHE_PRECISION": "f32"}
        config |= {"ENABLE_CPU_PINNING": False}
        self.xml = xml
        self.model = ov.Core().compile_model(xml, "CPU", config)
        self.runs: list[Run] = []
        self._request = self.model.create_infer_request()

    def run(self, inputs: Sequence[np.ndarray]) -> Arrays:
        results = self._request.infer(dict(enumerate(inputs)))
        outputs = [np.array(results[index]) for index in range(len(self.model.outputs))]
        self.runs.append(Run(list(inputs), outputs))
        return outputs

    def run_named(self, **inputs: np.ndarray) -> Arrays:
        """Passes over the arrays that the model has no input for."""
        return self.run([inputs[port.any_name] for port in self.model.inputs])


def relative_error(got: np.ndarray, want: np.ndarray) -> float:
    """The largest difference over the largest expected magnitude. Only floats may differ at all."""
    if got.shape != want.shape or got.dtype.kind != want.dtype.kind:
        return math.inf
    if np.array_equal(got, want):
        return 0
    if want.dtype.kind != "f" or not np.isfinite([got, want]).all() or not want.any():
        return math.inf
    return float(np.abs(got.astype(float) - want).max() / np.abs(want).max())


def _comparable(results: ovrun.Results) -> Arrays:
    """OpenVINO gives strings a fixed width."""
    return [array.astype(str) if array.dtype == object else array for array in results.values()]


Judge = Callable[[np.ndarray, np.ndarray], float]


def add_common_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--devices", nargs="+", default=["CPU", "REF"], metavar="DEVICE", help="default: CPU REF")
    add("--threads", type=int, default=0, help="for each runtime (default: all)")


class Table:
    """Prints a row for each model and device, as it goes."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self.failed = False
        print(ROW.format("model", "device", "runs", "error", "limit", "verdict"), flush=True)

    def fail(self, name: str, device: str, reason: str) -> None:
        self.failed = True
        print(ROW.format(name, device, "", "", "", f"FAILED: {reason}"), flush=True)

    def skip(self, name: str, reason: str) -> None:
        print(ROW.format(name, "", "", "", "", f"skipped: {reason}"), flush=True)

    def compare(
        self,
        name: str,
        oracle: OpenVino,
        judge: Judge = relative_error,
        tolerance: float = TOLERANCE,
    ) -> None:
        """Repeats OpenVINO's runs, in order, on one request of each device."""
        for device in self._options.devices:
            try:
                model = ovrun.compile_model(oracle.xml, device, threads=self._options.threads)
                error, run_index, output = max(
                    (judge(got, want), run_index, output)
                    for run_index, run in enumerate(oracle.runs)
                    for output, (got, want) in enumerate(
                        zip(_comparable(model(run.inputs)), run.expected, strict=True)
                    )
                )
            except ovrun.Error as failure:
                self.fail(name, device, str(failure))
                continue
            agrees = error <= tolerance < 1  # a limit of 1 would pass an output of zeros
            self.failed |= not agrees
            verdict = "ok" if agrees else f"DIFFERS: most in output {output} of run {run_index}"
            figures = len(oracle.runs), f"{error:.1e}", f"{tolerance:.1e}"
            print(ROW.format(name, device, *figures, verdict), flush=True)
