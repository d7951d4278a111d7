"""What only a process of its own can show: start-up, peak memory and the cost of a call from C."""

import json
import os
import platform
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import openvino as ov
from cases import Case

HERE = Path(__file__).parent
WHEEL = Path(ov.__file__).parent
Command = Sequence[str | Path]


def output_of(command: Command) -> str:
    run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if run.returncode != 0:
        raise RuntimeError(f"{Path(command[0]).name} failed: {run.stderr.strip()}")
    return run.stdout


def processor_name() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return named[1] if named else platform.machine()


class Programs:
    """ovrun's programs, and the C helpers, which are compiled into a scratch folder."""

    def __init__(self, build: Path, scratch: Path, threads: int) -> None:
        self.bin = build.resolve() / "bin"
        self.scratch = scratch
        self.threads = str(threads)
        libraries = WHEEL / "libs"
        with_openvino: Command = [
            f"-I{WHEEL / 'include'}",
            next(libraries.glob("libopenvino_c.so*")),
            f"-Wl,-rpath,{libraries},--disable-new-dtags",
        ]
        self.timer = self._compile("time_process")
        self.peak = self._compile("fma_peak", "-march=native", "-fopenmp")
        self.reader = self._compile("read_bandwidth", "-march=native", "-fopenmp")
        self.probe = self._compile("openvino_probe", *with_openvino)
        self.token_probe = self._compile("openvino_tokens", *with_openvino)

    def _compile(self, name: str, *flags: str | Path) -> Path:
        program = self.scratch / name
        output_of([os.environ.get("CC", "cc"), "-O2", HERE / f"{name}.c", "-o", program, *flags])
        return program

    def ovrun(self, case: Case) -> Command:
        command: list[str | Path] = [self.bin / "ovrun", case.xml, "--threads", self.threads]
        for index, array in enumerate(case.inputs):
            path = self.scratch / f"input_{index}.npy"
            np.save(path, array)
            command += ["--input", path]
        return command

    def openvino(self, xml: Path, cache: str = "", calls: int = 0) -> Command:
        return [self.probe, xml, self.threads, cache, str(calls)]

    def openvino_tokens(self, cache: str = "") -> Command:
        """To be followed by the arguments of examples/continue_tokens."""
        return [self.token_probe, self.threads, cache]

    def read_gigabytes_per_second(self, size: int) -> float:
        return float(output_of([self.reader, self.threads, str(size), "0.4"]))

    def first_result(self, command: Command) -> tuple[float, float]:
        """Milliseconds to the first result, and peak MiB."""
        milliseconds, memory = output_of([self.timer, *command]).split()
        return float(milliseconds), float(memory)

    def peak_gigaflops(self, seconds: float) -> float:
        return float(output_of([self.peak, self.threads, str(seconds)]))

    def megaflops(self, case: Case) -> float:
        """Of one run, as ovbench's profile counts them."""
        shapes = ",".join(f"[{','.join(map(str, array.shape))}]" for array in case.inputs)
        flags = ["-data_shape", shapes, "-niter", "1", "-pc", "--json"]
        steps = json.loads(output_of([self.bin / "ovbench", case.xml, *flags]))["steps"]
        return float(sum(step["ms"] * step["gflops"] for step in steps))

    def one_op_model(self) -> Path:
        operand = ov.opset13.parameter([2], np.float32)
        model = ov.Model([ov.opset13.add(operand, np.array([1, 2], np.float32))], [operand])
        ov.save_model(model, self.scratch / "add.xml", compress_to_fp16=False)
        return self.scratch / "add.xml"

    def ovrun_call_us(self, xml: Path, calls: int) -> float:
        """Includes ovbench's own reading of the clock at every call."""
        flags = ["-nthreads", self.threads, "-niter", str(calls), "--json"]
        report = json.loads(output_of([self.bin / "ovbench", xml, *flags]))
        return 1000 * report["duration_ms"] / report["count"]

    def openvino_call_us(self, xml: Path, calls: int) -> float:
        return float(output_of(self.openvino(xml, calls=calls)).split()[-1])


def stripped_mb(libraries: Sequence[Path], scratch: Path) -> float:
    total = 0
    for library in libraries:
        output_of(["strip", "-o", scratch / "stripped", library])
        total += (scratch / "stripped").stat().st_size
    return total / 1e6


def openvino_libraries() -> list[Path]:
    """Those that running an IR on the CPU needs."""
    names = ("openvino", "openvino_intel_cpu_plugin", "openvino_ir_frontend", "tbb")
    return [next((WHEEL / "libs").glob(f"lib{name}.so*")) for name in names]
