"""Runs OpenVINO IR models on NumPy arrays.

>>> model = ovrun.compile_model("model.xml")
>>> scores = model(image)[0]
"""

from ovrun import _native
from ovrun._compiled import CompiledModel, Core, compile_model
from ovrun._errors import Error, FileError, InvalidError, OutOfMemoryError, UnsupportedError
from ovrun._model import Model, read_model
from ovrun._native import available_threads
from ovrun._ports import Port, Results
from ovrun._request import InferRequest, ProfilingInfo, VariableState

__version__ = _native.version()

__all__ = [
    "CompiledModel",
    "Core",
    "Error",
    "FileError",
    "InferRequest",
    "InvalidError",
    "Model",
    "OutOfMemoryError",
    "Port",
    "ProfilingInfo",
    "Results",
    "UnsupportedError",
    "VariableState",
    "available_threads",
    "compile_model",
    "read_model",
]
