"""Just enough of ovrun.h, through ctypes, to run and time a model from a script.

library = Library("build/lib/libovrun.so")
outputs = library.read("model.xml").compile(device="REF").request().infer([array])
"""

import ctypes
import math
import weakref
from collections.abc import Sequence
from ctypes import POINTER, Structure, byref, c_char, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

MAX_RANK = 12
# By the names that ovr_type_name gives.
DTYPES = {"boolean": np.dtype(bool)} | {
    f"{kind}{8 * size}": np.dtype(f"{kind}{size}")
    for kind, sizes in (("f", (2, 4, 8)), ("i", (1, 2, 4, 8)), ("u", (1, 2, 4, 8)))
    for size in sizes
}


class OvrunError(RuntimeError):
    """A call failed, with the library's message."""


def _dtype(name: str) -> np.dtype:
    if name not in DTYPES:
        raise OvrunError(f"{name} has no NumPy type")
    return DTYPES[name]


class _Shape(Structure):
    _fields_ = (("rank", c_int), ("dims", c_int64 * MAX_RANK))

    @classmethod
    def of(cls, dims: Sequence[int]) -> "_Shape":
        return cls(len(dims), (c_int64 * MAX_RANK)(*dims))


class _Tensor(Structure):
    _fields_ = (("type", c_int), ("shape", _Shape), ("data", c_void_p))


class _String(Structure):
    _fields_ = (("bytes", POINTER(c_char)), ("size", c_size_t))


class _Port(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("names", POINTER(c_char_p)),
        ("name_count", c_int),
        ("type", c_int),
        ("shape", _Shape),
        ("layout", c_char_p),
    )


class _Options(Structure):
    _fields_ = (
        ("device", c_char_p),
        ("precision", c_char_p),
        ("threads", c_int),
        ("config", POINTER(c_char_p)),
        ("calibration", c_void_p),
        ("calibration_runs", c_int),
    )


class Library:
    def __init__(self, path: str | Path) -> None:
        self.c = ctypes.CDLL(str(Path(path).resolve()))
        for function in ("ovr_version", "ovr_type_name", "ovr_compiled_description"):
            getattr(self.c, function).restype = c_char_p
        self.c.ovr_model_input.restype = _Port
        self.c.ovr_request_output.restype = POINTER(_Tensor)
        self.version: str = self.c.ovr_version().decode()
        self.type_names: list[str] = []
        while "string" not in self.type_names:  # the last of them
            self.type_names.append(self.c.ovr_type_name(len(self.type_names)).decode())

    def call(self, function: str, *arguments: Any) -> None:
        """Calls a function whose last parameter is an ovr_error."""
        error = (c_char * 1024)()
        if getattr(self.c, function)(*arguments, error):
            raise OvrunError(error.value.decode(errors="replace"))

    def create(self, owner: object, function: str, free: str, *arguments: Any) -> c_void_p:
        """Makes an object that is freed with `owner`."""
        handle = c_void_p()
        self.call(function, *arguments, byref(handle))
        weakref.finalize(owner, getattr(self.c, free), handle)
        return handle

    def read(self, xml_path: str | Path) -> "Model":
        return Model(self, Path(xml_path))


class Model:
    def __init__(self, library: Library, xml_path: Path) -> None:
        self.library = library
        self.handle = library.create(
            self, "ovr_model_read", "ovr_model_free", bytes(xml_path), None
        )
        self.input_count: int = library.c.ovr_model_input_count(self.handle)
        self.output_count: int = library.c.ovr_model_output_count(self.handle)
        self.input_types: list[int] = [
            library.c.ovr_model_input(self.handle, index).type for index in range(self.input_count)
        ]

    def reshape(self, shapes: Sequence[Sequence[int]]) -> None:
        """Takes a shape for each input, with -1 for a dynamic dimension."""
        if len(shapes) != self.input_count:
            raise ValueError(f"{len(shapes)} shapes for {self.input_count} inputs")
        array = (_Shape * len(shapes))(*map(_Shape.of, shapes))
        self.library.call("ovr_model_reshape", self.handle, array)

    def compile(
        self,
        device: str = "CPU",
        precision: str = "f32",
        threads: int = 0,
        config: Sequence[str] = (),
    ) -> "Compiled":
        settings = (c_char_p * (len(config) + 1))(*(setting.encode() for setting in config))
        return Compiled(self, _Options(device.encode(), precision.encode(), threads, settings))


class Compiled:
    def __init__(self, model: Model, options: _Options) -> None:
        self.library = library = model.library
        self.input_types = model.input_types
        self.output_count = model.output_count
        self.handle = library.create(
            self, "ovr_compile", "ovr_compiled_free", model.handle, byref(options)
        )
        self.description: str = library.c.ovr_compiled_description(self.handle).decode()

    def request(self) -> "Request":
        return Request(self)


class Request:
    def __init__(self, compiled: Compiled) -> None:
        self.library = compiled.library
        self.input_types = compiled.input_types
        self.output_count = compiled.output_count
        self.handle = self.library.create(
            self, "ovr_request_create", "ovr_request_free", compiled.handle
        )
        self._bound: dict[int, object] = {}  # the library does not copy them

    def set_input(self, index: int, array: np.ndarray) -> None:
        """Converts the array to the input's type, where it has another."""
        code = self.input_types[index]
        name = self.library.type_names[code]
        data: Any
        if name == "string":
            texts = [str(text).encode() for text in array.flat]
            strings = (_String(ctypes.create_string_buffer(text), len(text)) for text in texts)
            data = (_String * len(texts))(*strings)
            address = ctypes.addressof(data)
        else:
            data = np.require(array, _dtype(name), ["C", "A"])
            address = data.ctypes.data
        tensor = _Tensor(code, _Shape.of(array.shape), address)
        self.library.call("ovr_request_set_input", self.handle, index, byref(tensor))
        self._bound[index] = data

    def run(self) -> None:
        self.library.call("ovr_request_run", self.handle)

    def reset_state(self) -> None:
        self.library.c.ovr_request_reset_state(self.handle)

    def output(self, index: int) -> np.ndarray:
        """A copy of an output of the last run."""
        pointer = self.library.c.ovr_request_output(self.handle, index)
        if not pointer:
            raise OvrunError(f"there is no output {index}")
        tensor = pointer.contents
        name = self.library.type_names[tensor.type]
        shape = tensor.shape.dims[: tensor.shape.rank]
        if name == "string":
            strings = ctypes.cast(tensor.data, POINTER(_String))[: math.prod(shape)]
            texts = [ctypes.string_at(string.bytes, string.size).decode() for string in strings]
            return np.array(texts, str).reshape(shape)
        array = np.empty(shape, _dtype(name))
        ctypes.memmove(array.ctypes.data, tensor.data, array.nbytes)
        return array

    def outputs(self) -> list[np.ndarray]:
        return [self.output(index) for index in range(self.output_count)]

    def infer(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        for index, array in enumerate(inputs):
            self.set_input(index, array)
        self.run()
        return self.outputs()
