"""How compare.py and decoding.py start, before anything but the standard library is at hand."""

import argparse
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def python_build(text: str) -> Path:
    if not any(Path(text).glob("python/ovrun/*.so")):
        raise argparse.ArgumentTypeError(f"build ovrun in {text} with -DOVRUN_PYTHON=ON first")
    return Path(text)


def ensure_peers(environment: Path) -> None:
    """Starts this script again in a virtual environment, unless this Python has what it needs."""
    requirements = HERE / "requirements.txt"
    if all(map(importlib.util.find_spec, requirements.read_text().split())):
        return
    if Path(sys.prefix).resolve() == environment.resolve():
        sys.exit(f"{environment} is incomplete; remove it and try again")
    python = environment / "bin" / "python"
    if not python.exists():
        venv.create(environment, with_pip=True, symlinks=True)
    subprocess.run([python, "-m", "pip", "install", "-qr", requirements], check=True)
    os.execv(python, [str(python), *sys.argv])


def make_runtimes_importable(build: Path) -> None:
    ensure_peers(build / "bench" / "venv")
    os.environ["CI"] = "true"  # stops OpenVINO from sending usage statistics
    sys.path.insert(0, str(build.resolve() / "python"))
