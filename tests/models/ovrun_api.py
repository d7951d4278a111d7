"""The parts of include/ovrun.h that the model checks use, over ctypes."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import POINTER, Structure, byref, c_char, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

MAX_RANK = 12
# By their names in IR. Strings are arrays of `String`.
DTYPES = {
    "boolean": np.dtype(bool),
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
}


class Error(Structure):
    _fields_ = (("message", c_char * 1024),)


class String(Structure):
    _fields_ = (("bytes", POINTER(c_char)), ("size", c_size_t))


class Shape(Structure):
    _fields_ = (("rank", c_int), ("dims", c_int64 * MAX_RANK))


class Tensor(Structure):
    _fields_ = (("type", c_int), ("shape", Shape), ("data", c_void_p))


class Port(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("names", POINTER(c_char_p)),
        ("name_count", c_int),
        ("type", c_int),
        ("shape", Shape),
        ("layout", c_char_p),
    )


class Options(Structure):
    _fields_ = (
        ("device", c_char_p),
        ("precision", c_char_p),
        ("threads", c_int),
        ("config", POINTER(c_char_p)),
        ("calibration", c_void_p),
        ("calibration_runs", c_int),
    )


class OvrunError(Exception):
    pass


class Library:
    def __init__(self, path: Path) -> None:
        self.c = ctypes.CDLL(str(path.resolve()))
        self.c.ovr_type_name.restype = c_char_p
        self.c.ovr_tensor_bytes.restype = c_size_t
        self.c.ovr_model_input.restype = Port
        self.c.ovr_request_output.restype = POINTER(Tensor)

    def call(self, function: str, *arguments: Any) -> None:
        """Calls a function that returns a status and takes an error last."""
        error = Error()
        if getattr(self.c, function)(*arguments, byref(error)):
            raise OvrunError(error.message.decode(errors="replace"))

    def type_name(self, number: int) -> str:
        return str(self.c.ovr_type_name(number).decode())

    @contextmanager
    def request(self, xml: Path, device: str, threads: int = 0) -> Iterator[Request]:
        """Reads and compiles a model, and makes a request on it."""
        model, compiled, request = c_void_p(), c_void_p(), c_void_p()
        with ExitStack() as stack:
            stack.callback(self.c.ovr_model_free, model)
            stack.callback(self.c.ovr_compiled_free, compiled)
            stack.callback(self.c.ovr_request_free, request)
            self.call("ovr_model_read", bytes(xml), None, byref(model))
            options = Options(device=device.encode(), threads=threads)
            self.call("ovr_compile", model, byref(options), byref(compiled))
            self.call("ovr_request_create", compiled, byref(request))
            yield Request(self, model, request)


class Request:
    def __init__(self, library: Library, model: c_void_p, request: c_void_p) -> None:
        self._library = library
        self._model = model
        self._request = request

    def run(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Takes the inputs in the model's order, and gives copies of the outputs."""
        bound = [self._bind(index, array) for index, array in enumerate(inputs)]
        self._library.call("ovr_request_run", self._request)
        count = self._library.c.ovr_model_output_count(self._model)
        outputs = [self._output(index) for index in range(count)]
        del bound  # an output may point into an input
        return outputs

    def _bind(self, index: int, array: np.ndarray) -> object:
        """Returns the memory that must outlive the run."""
        port = self._library.c.ovr_model_input(self._model, index)
        type_name = self._library.type_name(port.type)
        data: Any
        if type_name == "string":
            texts = [str(text).encode() for text in array.flat]
            strings = (String(ctypes.create_string_buffer(text), len(text)) for text in texts)
            data = (String * len(texts))(*strings)
            address = ctypes.addressof(data)
        else:
            data = np.ascontiguousarray(array, DTYPES[type_name])
            address = data.ctypes.data
        tensor = Tensor(port.type, Shape(array.ndim, array.shape), address)
        self._library.call("ovr_request_set_input", self._request, index, byref(tensor))
        return data

    def _output(self, index: int) -> np.ndarray:
        pointer = self._library.c.ovr_request_output(self._request, index)
        tensor = pointer.contents
        shape = tensor.shape.dims[: tensor.shape.rank]
        data = ctypes.string_at(tensor.data, self._library.c.ovr_tensor_bytes(pointer))
        type_name = self._library.type_name(tensor.type)
        if type_name != "string":
            return np.frombuffer(data, DTYPES[type_name]).reshape(shape)
        strings = (String * (len(data) // ctypes.sizeof(String))).from_buffer_copy(data)
        texts = [ctypes.string_at(string.bytes, string.size).decode() for string in strings]
        return np.array(texts, str).reshape(shape)
