"""A compiled model, and the ways to get one."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ovrun import _native
from ovrun._arrays import to_value
from ovrun._errors import Error
from ovrun._model import FilePath, Model, read_model
from ovrun._options import read_options
from ovrun._ports import HasPorts, Ports, Results
from ovrun._program import Program
from ovrun._request import InferRequest, VariableState

if TYPE_CHECKING:
    from ovrun._native import Value


class CompiledModel(HasPorts):
    """What compile_model gives. Any number of threads may share it.

    Its pickle holds the model and the options, but no state. A process that is sent it, however
    often, compiles it once.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._idle: list[InferRequest] = []  # as many as there have been calls at once
        self._stream: dict[str, Any] = {}  # the "request" and "thread" of calls that carry state

    def __call__(
        self, /, *inputs: Any, share_inputs: bool = True, share_outputs: bool = True, **named: Any
    ) -> Results:
        """Runs the model on all its inputs, by position or name, or in a list or a dict.

        OpenVINO's share_inputs and share_outputs change nothing: neither side is ever copied
        needlessly, and a result is never overwritten.
        """
        executable = self._program.executable()
        values = executable.inputs.values(inputs, named)
        if executable.has_state:
            return self._own_stream()._run(values, False)
        try:
            request = self._idle.pop()
        except IndexError:
            request = InferRequest(executable)
        results = request._run(values, False)
        self._idle.append(request)
        return results

    def create_infer_request(self) -> InferRequest:
        """A request with a state of its own."""
        return InferRequest(self._program.executable())

    def _own_stream(self) -> InferRequest:
        """Calls from two threads may be one stream or two, and either guess could be wrong."""
        thread = threading.current_thread()
        if self._stream.setdefault("thread", thread) is not thread:
            raise Error(
                "the model's state is another thread's; give each stream its own request with "
                "create_infer_request(), or start a new one with reset_state()"
            )
        return self._stream_request()

    def _stream_request(self) -> InferRequest:
        request: InferRequest = self._stream.get("request") or self._stream.setdefault(
            "request", self.create_infer_request()
        )
        return request

    def query_state(self) -> list[VariableState]:
        """The variables that calls of this object carry."""
        return self._stream_request().query_state()

    def reset_state(self) -> None:
        self._stream_request().reset_state()
        self._stream.pop("thread", None)

    @property
    def description(self) -> str:
        """What runs the model, such as "CPU (avx512), f32, 2 threads"."""
        return _native.compiled_description(self._program.executable().handle)

    @property
    def assignments(self) -> list[tuple[str, str, str]]:
        """The name, op and device of each layer, where a device leaves some to another."""
        return _native.compiled_assignments(self._program.executable().handle)

    def _ports(self) -> tuple[Ports, Ports]:
        executable = self._program.executable()
        return executable.inputs, executable.outputs

    def __repr__(self) -> str:
        return f"<CompiledModel for {self._program.options.device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledModel, (self._program,)


def compile_model(
    model: Model | FilePath,
    device_name: str = "CPU",
    config: Mapping[str, Any] | None = None,
    *,
    precision: str | None = None,
    threads: int | None = None,
    profile: bool = False,
    calibration: Iterable[Any] = (),
) -> CompiledModel:
    """Compiles a model, or the .xml file of one.

    device_name: "CPU", "GNA" or "REF".
    config: the device's settings.
    precision: "f32" by default, or "fast"; REF also takes "f16" and "f64".
    threads: for each call; by default, all that the process may use.
    profile: fills each request's profiling_info.
    calibration: the inputs of some typical runs, from which GNA chooses its scales.
    """
    if not isinstance(model, Model):
        model = read_model(model)
    options = read_options(device_name, config or {}, precision, threads, profile)
    samples = tuple(value for run in calibration for value in _sample(model, run))
    return CompiledModel(Program.compile(model, replace(options, calibration=samples)))


def _sample(model: Model, run: Any) -> list[Value]:
    """A copy, since the caller may fill one array for every run, or change it before a pickle."""
    items = zip(model.inputs, model._ports()[0].arrange_all(run), strict=True)
    return [copy(to_value(item, port.dtype, port.any_name)) for port, item in items]


class Core:
    """OpenVINO's starting point. It holds nothing, so the module's functions do as well."""

    read_model = staticmethod(read_model)
    compile_model = staticmethod(compile_model)

    @property
    def available_devices(self) -> list[str]:
        return _native.devices()
