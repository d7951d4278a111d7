"""What compare.py measures. Each measure makes one or more tables."""

import math
import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
import openvino as ov
import ovrun
import processes
import runners
import timing
from cases import Case, Skipped, load_cases
from runners import Runner
from tables import CACHED, DEFAULT, OURS, REFERENCE, Row, Table, markdown, save_json, svg

F32 = {"INFERENCE_PRECISION_HINT": "f32"}
BATCH = 8
SMALL, LARGE = 0.5, 1.75
CHANGING = (0.5, 0.75, 1.25)
# A quantised model may be this many times further from REF than OpenVINO is, within these bounds.
QUANTISED_FACTOR, QUANTISED_LEAST, QUANTISED_MOST = 3, 0.01, 0.3
AVX2_CAPS = {"OVRUN_MAX_ISA": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}


class Bench:
    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.library_path: Path = options.build / "lib" / "libovrun.so"
        self.threads: int = options.threads or ovrun.available_threads()
        self.failed = False
        self.uncapped = get_context("spawn").Pool(1) if options.avx2 else None
        if options.avx2:
            os.environ.update(AVX2_CAPS)
        self.aside = "" if options.f32_only or options.avx2 else DEFAULT

    @cached_property
    def cases(self) -> list[Case]:
        folder = self.options.model_dir or self.options.build / "bench" / "models"
        return load_cases(self.options.models, folder)

    @cached_property
    def programs(self) -> processes.Programs:
        return processes.Programs(self.options.build, self.scratch, self.threads)

    def description(self) -> str:
        return (
            f"{processes.processor_name()}, {self.threads} threads"
            f"{', held to AVX2' if self.uncapped else ''}; "
            f"ovrun {ovrun.__version__}, OpenVINO {ov.__version__.split('-')[0]}, "
            f"ONNX Runtime {onnxruntime.__version__}"
        )

    def fail(self, table: Table, note: str) -> None:
        self.failed = True
        table.notes.append(f"FAILED: {note}")

    def for_each_case(self, table: Table, measure: Callable[[Case], None]) -> None:
        for case in self.cases:
            print(f"{table.title}: {case.name}", file=sys.stderr, flush=True)
            try:
                measure(case)
            except Skipped as reason:
                table.notes.append(f"{case.name} is left out: {reason}")
            except RuntimeError as error:
                self.fail(table, f"{case.name}: {error}")

    def contenders(self, case: Case, precision: str, throughput: bool) -> dict[str, Runner]:
        hint = {"PERFORMANCE_HINT": "THROUGHPUT" if throughput else "LATENCY"}
        streams = self.threads if throughput else 1
        settings = {REFERENCE: hint | F32} | ({DEFAULT: hint} if self.aside else {})
        if throughput:
            settings["OpenVINO f32, all streams"] = F32 | {"NUM_STREAMS": str(streams)}
        try:
            peers = {name: runners.openvino(case, self.threads, s) for name, s in settings.items()}
        except RuntimeError as error:
            raise Skipped(f"OpenVINO says: {str(error).strip().splitlines()[-1]}") from error
        if case.onnx and not self.uncapped:  # ONNX Runtime has no such cap
            peers["ONNX Runtime"] = runners.onnx_runtime(case, self.threads, streams)
        return {OURS: runners.ovrun(case, self.threads, streams, precision), **peers}

    def expected(self, case: Case, reference: Runner) -> list[np.ndarray]:
        """Some releases of OpenVINO give wrong outputs under the cap."""
        if not self.uncapped:
            return reference.outputs
        return self.uncapped.apply(runners.openvino_outputs, (case, self.threads, F32))

    def judge(self, table: Table, case: Case, errors: dict[str, float]) -> None:
        for name, error in errors.items():
            if not error <= self.options.tolerance:
                self.fail(table, f"{case.name}: {name} is {error:.1e} from {REFERENCE}")

    def judge_quantised(
        self, table: Table, case: Case, ours: list[np.ndarray], theirs: list[np.ndarray]
    ) -> None:
        """Near ties round either way, so no two runtimes agree. OpenVINO shows by how much."""
        literal = runners.reference_outputs(case, self.threads)
        error, peer_error = (runners.relative_error(side, literal) for side in (ours, theirs))
        allowed = min(max(QUANTISED_FACTOR * peer_error, QUANTISED_LEAST), QUANTISED_MOST)
        distances = f"ovrun is {error:.1e} from REF, and OpenVINO {peer_error:.1e}"
        if math.isinf(error + peer_error) and runners.has_open_outputs(case):
            table.notes.append(f"{case.name} is not checked: rounding changes its outputs' shapes")
        elif error <= max(allowed, self.options.tolerance):
            table.notes.append(f"{case.name} is quantised: {distances}")
        else:
            self.fail(table, f"{case.name}: {distances}")

    def race(
        self,
        table: Table,
        turn: Callable[[Runner, float], float],
        precision: str = "f32",
        throughput: bool = False,
        vary: Callable[[Case], Case] = lambda case: case,
    ) -> list[Table]:
        """Times every runtime on every model, in this process."""

        def measure(case: Case) -> None:
            if self.uncapped and case.name == "mobilevit":
                raise Skipped("OpenVINO crashes on it under the cap")
            case = vary(case)
            field = self.contenders(case, precision, throughput)
            expected = self.expected(case, field[REFERENCE])
            errors = {name: runners.relative_error(field[name].outputs, expected) for name in field}
            if runners.is_quantised(case):
                self.judge_quantised(table, case, field[OURS].outputs, expected)
            else:
                exact = [n for n in field if n != DEFAULT and (n != OURS or precision == "f32")]
                self.judge(table, case, {name: errors[name] for name in exact})
            turns = {name: partial(turn, field[name], self.options.seconds) for name in field}
            shown = (OURS,) if precision == "f32" or not self.aside else (OURS, DEFAULT)
            comparable = {name: errors[name] for name in shown if not math.isinf(errors[name])}
            table.rows.append(Row(case.name, self.medians(turns), comparable))

        self.for_each_case(table, measure)
        return [table]

    def medians(self, turns: Mapping[str, Callable[[], float]]) -> dict[str, float]:
        results = timing.alternate(turns, self.options.rounds)
        return {name: median(values) for name, values in results.items()}

    def latency(self) -> list[Table]:
        return self.race(Table("Latency at f32", "ms", aside=self.aside), timing.latency_ms)

    def small(self) -> list[Table]:
        table = Table(f"Latency at {SMALL} times the sides", "ms", aside=self.aside)
        return self.race(table, timing.latency_ms, vary=lambda case: case.resized(SMALL))

    def large(self) -> list[Table]:
        table = Table(f"Latency at {LARGE} times the sides", "ms", aside=self.aside)
        return self.race(table, timing.latency_ms, vary=lambda case: case.resized(LARGE))

    def shapes(self) -> list[Table]:
        table = Table(
            f"A dynamic model on {len(CHANGING) + 1} sizes in turn", "ms", aside=self.aside
        )
        return self.race(table, timing.latency_ms, vary=lambda case: case.changing(CHANGING))

    def peak(self) -> list[Table]:
        table = Table("Direct arithmetic against the f32 peak", "GFLOP/s", higher_is_better=True)
        seconds = self.options.seconds

        def measure(case: Case) -> None:
            runner = runners.ovrun(case, self.threads, 1, "f32")
            work = self.programs.megaflops(case)
            turns: dict[str, Callable[[], float]] = {
                OURS: lambda: work / timing.latency_ms(runner, seconds),
                "multiply-adds alone": partial(self.programs.peak_gigaflops, seconds),
            }
            table.rows.append(Row(case.name, self.medians(turns)))

        self.for_each_case(table, measure)
        return [table]

    def fast(self) -> list[Table]:
        table = Table("Latency with --precision fast", "ms")
        return self.race(table, timing.latency_ms, precision="fast")

    def throughput(self) -> list[Table]:
        table = Table(
            "Throughput of parallel requests", "FPS", higher_is_better=True, aside=self.aside
        )
        return self.race(table, timing.runs_per_second, throughput=True)

    def batch(self) -> list[Table]:
        def frames_per_second(runner: Runner, seconds: float) -> float:
            return 1000 * BATCH / timing.latency_ms(runner, seconds)

        table = Table(
            f"Throughput at batch {BATCH}", "FPS", higher_is_better=True, aside=self.aside
        )
        return self.race(table, frames_per_second, vary=lambda case: case.batched(BATCH))

    def from_c(self) -> list[Table]:
        table = Table("Latency from C", "µs")
        programs = self.programs

        def measure(case: Case) -> None:
            try:
                once = programs.openvino_call_us(case.xml, 1)
            except RuntimeError as error:
                raise Skipped(error) from error
            calls = 2 + int(1e6 * self.options.seconds / once)
            turns = {
                OURS: partial(programs.ovrun_call_us, case.xml, calls),
                REFERENCE: partial(programs.openvino_call_us, case.xml, calls),
            }
            table.rows.append(Row(case.name, self.medians(turns)))

        self.for_each_case(table, measure)
        return [table]

    def startup(self) -> list[Table]:
        tables = [
            Table("Process start to first result", "ms", aside=CACHED),
            Table("Peak memory of that process", "MiB", aside=CACHED),
        ]
        programs = self.programs

        def measure(case: Case) -> None:
            with tempfile.TemporaryDirectory(dir=self.scratch) as cache:
                commands = {
                    OURS: programs.ovrun(case),
                    REFERENCE: programs.openvino(case.xml),
                    CACHED: programs.openvino(case.xml, cache),
                }
                turns = {name: partial(programs.first_result, c) for name, c in commands.items()}
                try:
                    turns[CACHED]()  # fills that cache, and the system's
                except RuntimeError as error:
                    raise Skipped(error) from error
                results = timing.alternate(turns, self.options.rounds)
            for index, table in enumerate(tables):
                values = {name: median(run[index] for run in results[name]) for name in results}
                table.rows.append(Row(case.name, values))

        self.for_each_case(tables[0], measure)
        return tables

    def call(self) -> list[Table]:
        xml = self.programs.one_op_model()
        turns = {
            OURS: partial(self.programs.ovrun_call_us, xml, 1_000_000),
            REFERENCE: partial(self.programs.openvino_call_us, xml, 50_000),
        }
        rows = [Row("C, with the input bound", self.medians(turns))]
        for name, calls in runners.python_calls(xml, self.threads).items():
            turns = {
                who: partial(timing.call_us, call, self.options.seconds)
                for who, call in zip((OURS, REFERENCE), calls, strict=True)
            }
            rows.append(Row(f"Python, {name}", self.medians(turns)))
        return [Table("One call of an Add of two elements", "µs", rows=rows)]

    def size(self) -> list[Table]:
        libraries = {
            OURS: [self.library_path],
            "OpenVINO": processes.openvino_libraries(),
            "ONNX Runtime": list(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so*")),
        }
        sizes = {
            n: processes.stripped_mb(paths, self.scratch) for n, paths in libraries.items() if paths
        }
        return [Table("Size of the libraries", "MB", rows=[Row("stripped", sizes)])]


def run(options: Namespace) -> int:
    tables: list[Table] = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        print(f"{bench.description()}\n", flush=True)
        for name in options.measure:
            for table in getattr(bench, name)():
                print(markdown(table), flush=True)
                tables.append(table)
    if options.json:
        save_json(tables, bench.description(), options.json)
    if options.svg and tables[0].rows:
        options.svg.write_text(svg(tables[0], bench.description()), encoding="utf-8")
    return int(bench.failed)
