"""Builds a case folder for each op: python bench/op_models.py FOLDER NAME ..."""

import sys
from pathlib import Path

from cases import save_case
from single_ops import build

if __name__ == "__main__":
    for name in sys.argv[2:]:
        save_case(Path(sys.argv[1]) / name, *build(name))
