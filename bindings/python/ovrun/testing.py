"""Golden checks for tests. ovcheck judges each one, and looks for the cause of a mismatch.

>>> from ovrun.testing import assert_matches
>>> assert_matches("model.xml", x, torch_model(x))
"""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ovrun._arrays import STRING
from ovrun._errors import Error, InvalidError
from ovrun._model import FilePath, Model, read_model
from ovrun._options import setting_text
from ovrun._ports import Ports

__all__ = ["assert_golden", "assert_matches", "assert_steps_match"]

_OVCHECK = Path(__file__).with_name("ovcheck")


def assert_golden(
    cases: FilePath,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    outliers: float | None = None,
    max_l2: float | None = None,
    device: str | None = None,
    precision: str | None = None,
    config: Mapping[str, Any] | None = None,
) -> None:
    """Checks the stored cases in or under a folder. The keywords are those of `ovcheck golden`.

    A mismatch raises AssertionError with ovcheck's report. A case that cannot run raises Error.
    """
    __tracebackhide__ = True
    flags = {"rtol": rtol, "atol": atol, "outliers": outliers, "max-l2": max_l2}
    flags_given = [*flags.items(), ("device", device), ("precision", precision)]
    command = [os.fspath(_OVCHECK), "golden", "--quiet", os.path.abspath(cases)]
    command += [f"--{flag}={value}" for flag, value in flags_given if value is not None]
    command += [f"--config={key}={setting_text(value)}" for key, value in (config or {}).items()]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if run.returncode == 1:
        raise AssertionError(run.stdout.strip())
    if run.returncode != 0:
        raise Error(run.stderr.strip() or f"ovcheck ended with status {run.returncode}")


def assert_matches(model: Model | FilePath, inputs: Any, expected: Any, **options: Any) -> None:
    """Checks that a model turns `inputs` into `expected`, with the options of assert_golden.

    Each is an array, a list or tuple in the model's order, or a dict by name. PyTorch's tensors do
    as arrays.
    """
    __tracebackhide__ = True
    assert_steps_match(model, [(inputs, expected)], **options)


def assert_steps_match(
    model: Model | FilePath, steps: Sequence[tuple[Any, Any]], **options: Any
) -> None:
    """The same for a model with state, from the inputs and expected outputs of each run in turn."""
    __tracebackhide__ = True
    if not steps:
        raise InvalidError("there are no steps to check")
    if not isinstance(model, Model):
        model = read_model(model)
    with tempfile.TemporaryDirectory(prefix="ovrun-") as scratch:
        case = Path(scratch)
        _write_model(model, case)
        for number, step in enumerate(steps):
            folder = case / f"step_{number}" if len(steps) > 1 else case
            folder.mkdir(exist_ok=True)
            for ports, given in zip(model._ports(), step, strict=True):
                _write_arrays(ports, given, folder)
        assert_golden(case, **options)


def _write_model(model: Model, case: Path) -> None:
    source = model._source()
    if source.shapes is not None:
        raise InvalidError("a check is of the model in the file, so it must not be reshaped")
    (case / "model.xml").write_bytes(source.xml)
    (case / "model.bin").write_bytes(source.weights)


def _write_arrays(ports: Ports, given: Any, folder: Path) -> None:
    for port, item in zip(ports.all, ports.arrange_all(given), strict=True):
        array = np.asarray(item.detach().cpu() if hasattr(item, "detach") else item)
        if port.dtype is STRING:
            array = array.astype(str) if array.dtype == object else array
        elif array.dtype.kind == port.dtype.kind == "f":
            array = array.astype(port.dtype)  # the reference may have worked in f64
        np.save(folder / f"{ports.kind}_{port.index}.npy", array, allow_pickle=False)
