#!/usr/bin/env python3
"""Times ovrun and nnet3-compute on a whole ark file, as whole processes that take turns."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

# Kaldi's default, and larger ones that recompute less context.
CHUNKS = (50, 150, 600)


def commands(folder: Path, scratch: Path, options: argparse.Namespace) -> dict[str, list[str]]:
    features, ivectors, scores = scratch / "feats.ark", folder / "ivectors.ark", scratch / "out.ark"
    features.write_bytes((folder / "feats.ark").read_bytes() * options.copies)
    ours = [str(options.bin / "ovrun"), str(folder / "model.xml"), f"--input={features}"]
    ours += [f"--output={scores}", f"--threads={options.threads}"]
    theirs = [str(options.kaldi / "nnet3-compute"), "--use-gpu=no"]
    if ivectors.exists():
        ours.append(f"--input=ivector={ivectors}")
        theirs.append(f"--ivectors=ark:{ivectors}")
    files = [str(folder / "model.raw"), f"ark:{features}", f"ark:{scores}"]
    return {"ovrun": ours} | {
        f"nnet3-compute, chunks of {chunk}": [*theirs, f"--frames-per-chunk={chunk}", *files]
        for chunk in CHUNKS
    }


def seconds(command: list[str], threads: int) -> float:
    limits = {f"{library}_NUM_THREADS": str(threads) for library in ("OMP", "OPENBLAS", "MKL")}
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | limits, capture_output=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="from tests/models/nnet3.py --keep")
    parser.add_argument("--kaldi", type=Path, required=True, help="the folder of Kaldi's programs")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build/bin")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--copies", type=int, default=10, help="of the utterances in the file")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as scratch:
            named = commands(folder, Path(scratch), options)
            rounds = [
                {name: seconds(command, options.threads) for name, command in named.items()}
                for _ in range(options.rounds)
            ]
        medians = {name: statistics.median(times[name] for times in rounds) for name in named}
        for name, median in medians.items():
            print(f"{folder.name:8} {name:30} {median:7.3f} s {median / medians['ovrun']:6.2f}x")


if __name__ == "__main__":
    main()
