"""Builds a case folder for each op: python bench/op_models.py FOLDER NAME ..."""

import os
import sys
from pathlib import Path

os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics

from cases import save_case
from single_ops import build

if __name__ == "__main__":
    for name in sys.argv[2:]:
        save_case(Path(sys.argv[1]) / name, *build(name))
