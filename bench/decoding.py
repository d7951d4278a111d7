#!/usr/bin/env python3
"""Times stateful language models on ovrun and OpenVINO side by side, on every available processor.

Exits with 1 if, at f32, the two do not choose the same greedy tokens.
"""

import argparse
import sys
from pathlib import Path

from launch import BUILD, make_runtimes_importable, positive, python_build

MEASURES = ("tokens", "f32", "fast", "startup")
EXAMPLES = """examples:
  bench/decoding.py smollm2-f16 smollm2-int8 smollm2-int4
  taskset -c 0-3 bench/decoding.py gpt2 --measure tokens --measure f32 --prompt 128
"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=EXAMPLES, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("models", nargs="+", type=Path, help="folders that `optimum-cli export openvino` wrote")
    add("--measure", action="append", choices=MEASURES, help="may repeat; default: all")
    add("--prompt", type=positive, default=512, help="tokens in the long prompt; default: 512")
    add("--tokens", type=positive, default=64, help="how many to decode; default: 64")
    add("--rounds", type=positive, default=3, help="turns that each runtime gets; default: 3")
    add("--build", type=python_build, default=str(BUILD), help="ovrun's build folder")
    add("--json", type=Path, metavar="FILE", help="also save the tables as JSON")
    arguments = parser.parse_args()
    for folder in arguments.models:
        if not (folder / "openvino_model.xml").exists():
            parser.error(f"{folder} has no openvino_model.xml")
    return arguments


if __name__ == "__main__":
    options = parse_arguments()
    make_runtimes_importable(options.build)
    import decoding_measures

    sys.exit(decoding_measures.run(options, options.measure or MEASURES))
