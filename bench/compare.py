#!/usr/bin/env python3
"""Times ovrun, OpenVINO and ONNX Runtime side by side, and checks that their outputs agree.

If this Python lacks the peers, they are installed in BUILD/bench/venv. The named models are built
on first use. Exits with 1 if outputs disagree or ovrun fails on a model.
"""

import argparse
import sys
from pathlib import Path

from launch import BUILD, make_runtimes_importable, positive, python_build

MEASURES: tuple[str, ...] = ("latency", "peak", "throughput", "batch", "small", "large", "shapes")
MEASURES += ("fast", "from_c", "startup", "call", "size")
EXAMPLES = """examples:
  bench/compare.py
  bench/compare.py resnet50 my/model.xml --measure latency,startup --threads 4
  bench/compare.py standard cases/ --measure all --json results.json --svg latency.svg
  bench/compare.py wide --measure latency,batch,shapes --avx2
  bench/compare.py ops --f32-only --seconds 0.02
"""


def measure_list(text: str) -> list[str]:
    names = list(MEASURES) if text == "all" else text.split(",")
    if unknown := set(names) - set(MEASURES):
        raise argparse.ArgumentTypeError(f"there is no measure {', '.join(sorted(unknown))}")
    return names


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=EXAMPLES, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        default=["standard"],
        help="standard (default), wide, ops, one of their names, an IR file, or a folder of cases",
    )
    add("--measure", type=measure_list, default=["latency"], help=f"all, or {','.join(MEASURES)}")
    add("--threads", type=positive, help="default: every available processor")
    add("--rounds", type=positive, default=5, help="turns that each runtime gets; default: 5")
    add("--seconds", type=float, default=0.2, help="the length of a turn; default: 0.2")
    add("--tolerance", type=float, default=1e-4, help="relative L2 error; default: 1e-4")
    add("--f32-only", action="store_true", help="leave out OpenVINO's default precision")
    add("--avx2", action="store_true", help="hold ovrun and OpenVINO to AVX2")
    add("--build", type=python_build, default=str(BUILD), help="ovrun's build folder")
    add("--model-dir", type=Path, help="where named models are kept; default: BUILD/bench/models")
    add("--json", type=Path, metavar="FILE", help="also save the tables as JSON")
    add("--svg", type=Path, metavar="FILE", help="also save the first table as a bar chart")
    return parser.parse_args()


if __name__ == "__main__":
    options = parse_arguments()
    make_runtimes_importable(options.build)
    import measures

    sys.exit(measures.run(options))
