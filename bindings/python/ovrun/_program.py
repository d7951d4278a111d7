"""A compilation that can be sent to other processes, and is made once in each."""

from __future__ import annotations

import os
import threading
import weakref
from collections import deque
from typing import TYPE_CHECKING, Any

from ovrun import _native
from ovrun._model import Model, Source
from ovrun._options import Options

if TYPE_CHECKING:
    from ovrun._native import CompiledHandle

KEPT_PROGRAMS = 8


class Executable:
    """The library's compiled model, and its ports."""

    def __init__(self, model: Model, options: Options) -> None:
        self.inputs, self.outputs = model._ports()
        self.profile = options.profile
        self.handle: CompiledHandle = _native.compiled_create(
            model._handle,
            options.device,
            options.precision,
            options.threads,
            options.config,
            options.calibration,
        )
        self.has_state = bool(_native.request_state_names(_native.request_create(self.handle)))


class Program:
    """One that was received is compiled on first use, so a scheduler only passes it on."""

    def __init__(
        self, identity: bytes, source: Source, options: Options, executable: Executable | None
    ) -> None:
        self._identity = identity
        self._source = source
        self.options = options
        self._executable = executable

    @classmethod
    def compile(cls, model: Model, options: Options) -> Program:
        return cls(os.urandom(16), model._source(), options, Executable(model, options))

    def executable(self) -> Executable:
        if self._executable is None:
            with _received.compiling:
                if self._executable is None:
                    self._executable = Executable(self._source.read(), self.options)
                    _received.kept.append(self)
        return self._executable

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (self._identity, self._source, self.options)


class _Received:
    """The programs that this process has unpickled."""

    def __init__(self) -> None:
        self.alive: weakref.WeakValueDictionary[bytes, Program] = weakref.WeakValueDictionary()
        # A worker may drop a model after each task, and be sent it again with the next.
        self.kept: deque[Program] = deque(maxlen=KEPT_PROGRAMS)
        self.make_locks()
        os.register_at_fork(after_in_child=self.make_locks)  # their holders are not in the child

    def make_locks(self) -> None:
        self.listing = threading.Lock()
        self.compiling = threading.Lock()


_received = _Received()


def _receive(identity: bytes, source: Source, options: Options) -> Program:
    with _received.listing:
        return _received.alive.setdefault(identity, Program(identity, source, options, None))
