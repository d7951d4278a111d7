#!/usr/bin/env python3
"""Runs seeded random models through ovrun's devices and OpenVINO, and compares the outputs.

The outputs must match those of OpenVINO's CPU plugin or, failing that, those of its reference
implementation. Where OpenVINO runs neither, the devices must match each other.

example: run.py --only 'Gather*' ops_graphs --count 100 --keep failures
"""

from __future__ import annotations

import argparse
import importlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

import numpy as np
from case import GENERATORS, Arrays, Case, Generator
from oracle import SECONDS_ALLOWED, Oracle, by_reference, on_cpu

HERE = Path(__file__).resolve().parent
BAD_INPUT = "exit 2"
MOST_OPSETS = 32


class Outcome(Enum):
    AGREED = "agreed with OpenVINO's CPU plugin"
    AGREED_WITH_REFERENCE = "agreed with OpenVINO's reference, where its CPU plugin did not run"
    PLUGIN_DIFFERS = "agreed with OpenVINO's reference, and not with its CPU plugin"
    AGREED_WITH_SPEC = "agreed with values that the generator computed"
    REFUSED = "were refused by OpenVINO"
    MISMATCH = "did not match"


@dataclass
class Verdict:
    outcome: Outcome
    detail: str = ""
    expected: Arrays | None = None


def array_difference(case: Case, got: np.ndarray, want: np.ndarray) -> str | None:
    if got.shape != want.shape or got.dtype != want.dtype:
        return f"{got.dtype}{list(got.shape)}, expected {want.dtype}{list(want.shape)}"
    if want.dtype.kind == "f":
        rounding = 2 * float(np.finfo(want.dtype).eps)
        rtol, atol = max(case.rtol, rounding), max(case.atol, rounding)
        same = np.isclose(got.astype(float), want.astype(float), rtol, atol, equal_nan=True)
    else:
        same = got == want
    if np.all(same):
        return None
    first = tuple(int(i) for i in np.unravel_index(np.argmin(same), want.shape))
    wrong = want.size - np.count_nonzero(same)
    return f"{wrong} of {want.size} differ; at {list(first)} {got[first]}, expected {want[first]}"


def difference(case: Case, got: Arrays | str, want: Arrays) -> str | None:
    if isinstance(got, str):
        return got
    if len(got) != len(want):
        return f"{len(got)} outputs, expected {len(want)}"
    for index, pair in enumerate(zip(case.canonical(got), case.canonical(want), strict=True)):
        if problem := array_difference(case, *pair):
            return f"output {index}: {problem}"
    return None


def differences(case: Case, ours: dict[str, Arrays | str], want: Arrays) -> str:
    problems = {device: difference(case, got, want) for device, got in ours.items()}
    if len(set(problems.values())) == 1:
        problems = {" and ".join(problems): problems.popitem()[1]}
    return "; ".join(f"{device}: {problem}" for device, problem in problems.items() if problem)


def save_arrays(folder: Path, stem: str, arrays: Arrays) -> None:
    for index, array in enumerate(arrays):
        np.save(folder / f"{stem}_{index}.npy", array)


def run_ovrun(ovrun: Path, device: str, folder: Path, input_count: int) -> Arrays | str:
    with tempfile.TemporaryDirectory() as outputs:
        command = [str(ovrun), "model.xml", "--device", device, "--output-dir", outputs]
        for index in range(input_count):
            command += ["--input", f"input_{index}.npy"]
        try:
            run = subprocess.run(command, cwd=folder, capture_output=True, timeout=SECONDS_ALLOWED)
        except subprocess.TimeoutExpired:
            return f"no answer in {SECONDS_ALLOWED} s"
        if run.returncode:
            return f"exit {run.returncode}: {run.stderr.decode(errors='replace').strip()[:400]}"
        count = len(list(Path(outputs).glob("output_*.npy")))
        return [np.load(Path(outputs, f"output_{index}.npy")) for index in range(count)]


def judge_alone(case: Case, ours: dict[str, Arrays | str], refusal: str) -> Verdict:
    answers = list(ours.values())
    if all(isinstance(answer, str) and answer.startswith(BAD_INPUT) for answer in answers):
        return Verdict(Outcome.REFUSED, f"{refusal} (and by ovrun, {answers[0]})")
    want = next((answer for answer in answers if not isinstance(answer, str)), [])
    if problem := differences(case, ours, want):
        return Verdict(Outcome.MISMATCH, f"between devices, {problem}")
    return Verdict(Outcome.REFUSED, refusal)


def judge(case: Case, ours: dict[str, Arrays | str], oracle: Oracle, model: Path) -> Verdict:
    if case.expected is not None:
        problem = differences(case, ours, case.expected)
        outcome = Outcome.MISMATCH if problem else Outcome.AGREED_WITH_SPEC
        return Verdict(outcome, problem, case.expected)
    plugin = oracle.ask(on_cpu, model, case.inputs)
    against_plugin = plugin if isinstance(plugin, str) else differences(case, ours, plugin)
    if not against_plugin:
        return Verdict(Outcome.AGREED)
    reference = oracle.ask(by_reference, model, case.inputs)
    if not isinstance(reference, str) and not differences(case, ours, reference):
        if isinstance(plugin, str):
            return Verdict(Outcome.AGREED_WITH_REFERENCE)
        return Verdict(Outcome.PLUGIN_DIFFERS, against_plugin)
    if not isinstance(plugin, str):
        return Verdict(Outcome.MISMATCH, against_plugin, plugin)
    if not isinstance(reference, str):
        return Verdict(Outcome.MISMATCH, differences(case, ours, reference), reference)
    return judge_alone(case, ours, plugin)


def try_case(case: Case, name: str, oracle: Oracle, options: argparse.Namespace) -> Verdict:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        case.save(folder / "model.xml")
        save_arrays(folder, "input", case.inputs)
        ovrun = options.ovrun.resolve()
        ours = {name: run_ovrun(ovrun, name, folder, len(case.inputs)) for name in options.devices}
        verdict = judge(case, ours, oracle, folder / "model.xml")
        if (
            options.keep
            and verdict.detail
            and (options.verbose or verdict.outcome is Outcome.MISMATCH)
        ):
            save_arrays(folder, "output", verdict.expected or [])
            rule = {"rule": "close", "rtol": case.rtol, "atol": case.atol}
            (folder / "rules.json").write_text(json.dumps([rule] * len(verdict.expected or [])))
            shutil.copytree(folder, options.keep / name, dirs_exist_ok=True)
    return verdict


def select_generators(patterns: list[str]) -> list[Generator]:
    for path in sorted(HERE.glob("ops_*.py")):
        importlib.import_module(path.stem)
    return [
        source
        for source in GENERATORS
        if any(
            fnmatchcase(name, pattern)
            for name in (source.name, source.label, source.build.__module__)
            for pattern in patterns
        )
    ]


def uncovered(ovrun: Path, covered: set[str]) -> list[str]:
    """The versions of ovrun's ops that were in no graph with an independent answer."""
    listing = subprocess.run([ovrun, "--list-ops", "--json"], capture_output=True, check=True)
    seen = {kind.lower() for kind in covered}
    missing = []
    for op in json.loads(listing.stdout):
        # A version serves every opset until the next version.
        for version, end in pairwise([*op["versions"], MOST_OPSETS]):
            for name in op["spellings"]:
                if not any(f"{name}-{opset}".lower() in seen for opset in range(version, end)):
                    missing.append(f"{name}-{version}")
    return missing


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--ovrun", type=Path, default=HERE.parents[1] / "build/bin/ovrun", help="the program")
    add("--devices", nargs="+", default=["REF", "CPU"], metavar="DEVICE", help="default: REF CPU")
    add("--seed", type=int, default=0, help="the seed of each generator's first graph (default: 0)")
    add("--count", type=int, default=10, help="graphs from each generator (default: 10)")
    add("--only", nargs="+", metavar="PATTERN", help="such as Pad, Pad-12, 'Reduce*' or ops_graphs")
    add("--keep", type=Path, metavar="DIR", help="save each graph that is listed as a case folder")
    add("--verbose", action="store_true", help="list OpenVINO's refusals and self-contradictions")
    options = parser.parse_args()
    if not options.ovrun.is_file():
        parser.error(f"{options.ovrun} does not exist")
    options.generators = select_generators(options.only or ["*"])
    if not options.generators:
        parser.error("no generator matches")
    return options


def main() -> int:
    options = parse_options()
    oracle = Oracle()
    tally: Counter[Outcome] = Counter()
    covered: set[str] = set()
    for source in options.generators:
        for seed in range(options.seed, options.seed + options.count):
            case = source.make(seed)
            name = f"{source.label}.{source.build.__name__}.{seed}"
            verdict = try_case(case, name, oracle, options)
            tally[verdict.outcome] += 1
            if verdict.outcome is not Outcome.REFUSED:
                covered |= case.layer_kinds
            if verdict.detail and (options.verbose or verdict.outcome is Outcome.MISMATCH):
                print(f"{verdict.outcome.name} {source.label} seed {seed}: {verdict.detail}")
                sys.stdout.flush()
    print(f"{tally.total()} graphs from {len(options.generators)} generators")
    for outcome in Outcome:
        print(f"{tally[outcome]:7} {outcome.value}")
    if options.only:
        missing = sorted({s.label for s in options.generators if s.version} - covered)
    else:
        missing = uncovered(options.ovrun, covered)
    print("not covered:", " ".join(missing) or "nothing")
    return int(tally[Outcome.MISMATCH] > 0)


if __name__ == "__main__":
    sys.exit(main())
