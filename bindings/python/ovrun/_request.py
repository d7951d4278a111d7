"""A request: the memory and the state of one stream of runs."""

from __future__ import annotations

from copy import copy
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from ovrun import _native
from ovrun._arrays import DTYPES, Array, to_array, to_value
from ovrun._errors import Error
from ovrun._ports import Results
from ovrun._program import Executable

if TYPE_CHECKING:
    from ovrun._native import RequestHandle, Step, Value


class ProfilingInfo(NamedTuple):
    """One step of a run, which may be several fused layers."""

    node_name: str  # the last of them
    node_type: str  # the main op
    exec_type: str  # the kernel; "reference" where no tuned one applied
    seconds: float
    flops: float  # of the direct algorithm; 0 where it is not counted

    @property
    def real_time(self) -> timedelta:
        return timedelta(seconds=self.seconds)


class VariableState:
    """A variable that a model carries from one run to the next."""

    def __init__(self, request: RequestHandle, index: int, name: str) -> None:
        self._request = request
        self._index = index
        self.name = name

    @property
    def state(self) -> Array:
        """A read-only copy of the value. Assign to this property to change it."""
        shape, array_type, values = _native.request_get_state(self._request, self._index)
        array = to_array(shape, DTYPES[array_type], values)
        array.flags.writeable = False
        return array

    @state.setter
    def state(self, given: Any) -> None:
        dtype = DTYPES[_native.request_state_type(self._request, self._index)]
        _native.request_set_state(self._request, self._index, to_value(given, dtype, self.name))

    def reset(self) -> None:
        _native.request_reset_state(self._request, self._index)

    def __repr__(self) -> str:
        return f"<VariableState {self.name!r}>"


class InferRequest:
    """What CompiledModel.create_infer_request gives. It runs on one thread at a time."""

    def __init__(self, executable: Executable) -> None:
        self._handle = _native.request_create(executable.handle)
        self._inputs = executable.inputs
        self._outputs = executable.outputs
        self._dtypes = [port.dtype for port in executable.outputs.all]
        self._steps: list[Step] | None = [] if executable.profile else None

    def infer(
        self, /, *inputs: Any, share_inputs: bool = True, share_outputs: bool = True, **named: Any
    ) -> Results:
        """Runs the model, on inputs given as to a CompiledModel.

        An input that is left out is the one last given. The request still reads that array in
        place, unless it was given with share_inputs=False, which makes a copy.
        """
        values = self._inputs.values(inputs, named)
        return self._run(values if share_inputs else list(map(copy, values)), True)

    def _run(self, values: list[Value | None], keeps_inputs: bool) -> Results:
        steps: list[Step] | None = None if self._steps is None else []
        outputs = _native.request_run(self._handle, values, keeps_inputs, steps)
        self._steps = steps
        arrays: list[Array] = []
        for dtype in self._dtypes:
            shape, data = outputs[len(arrays)]
            arrays.append(to_array(shape, dtype, data))
        return Results(self._outputs, arrays)

    def query_state(self) -> list[VariableState]:
        names = _native.request_state_names(self._handle)
        return [VariableState(self._handle, index, name) for index, name in enumerate(names)]

    def reset_state(self) -> None:
        """Starts a new stream: each variable has its first value again."""
        _native.request_reset_state(self._handle)

    @property
    def profiling_info(self) -> list[ProfilingInfo]:
        """The steps of the last run, in order."""
        if self._steps is None:
            raise Error("compile the model with profile=True to time its steps")
        return [ProfilingInfo(*step) for step in self._steps]

    def __reduce__(self) -> NoReturn:
        raise TypeError("a request cannot be pickled or copied; its compiled model can")
