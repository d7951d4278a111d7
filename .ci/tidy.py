#!/usr/bin/env python3
"""Runs clang-tidy on every C file of a build, on all processors.

A kernel file is compiled once for each instruction set, and each of those is checked.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def findings(build: Path, source: str) -> str:
    run = subprocess.run(
        ["clang-tidy", "-p", str(build), "--quiet", source], capture_output=True, text=True
    )
    return run.stdout + run.stderr if run.returncode else ""


def main(build: Path) -> int:
    commands = json.loads((build / "compile_commands.json").read_text())
    sources = sorted({command["file"] for command in commands})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = [text for text in pool.map(lambda s: findings(build, s), sources) if text]
    print(*failures, f"clang-tidy: {len(sources)} files, {len(failures)} with findings", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
