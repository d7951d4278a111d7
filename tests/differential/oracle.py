"""OpenVINO's answers, from a process of its own, since it can crash or hang."""

from __future__ import annotations

import importlib
import multiprocessing
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from case import Arrays

# Without this module, importing OpenVINO sends no usage statistics.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
ov = importlib.import_module("openvino")

SECONDS_ALLOWED = 60


def on_cpu(core: Any, model: Any, inputs: Arrays) -> Arrays:
    config = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    config |= {"DYNAMIC_QUANTIZATION_GROUP_SIZE": 0, "ENABLE_CPU_PINNING": False}
    request = core.compile_model(model, "CPU", config).create_infer_request()
    for index, array in enumerate(inputs):
        request.set_input_tensor(index, ov.Tensor(array))
    request.infer()
    return [np.array(tensor.data) for tensor in request.output_tensors]


def by_reference(core: Any, model: Any, inputs: Arrays) -> Arrays:
    """Runs the plain implementations that OpenVINO folds constants with."""
    for parameter, array in zip(model.get_parameters(), inputs, strict=True):
        parameter.set_partial_shape(ov.PartialShape(array.shape))
    model.validate_nodes_and_infer_types()
    outputs = [
        ov.Tensor(port.element_type, port.shape if port.partial_shape.is_static else [0])
        for port in model.outputs
    ]
    if not model.evaluate(outputs, [ov.Tensor(array) for array in inputs]):
        raise RuntimeError("there is no reference implementation")
    return [np.array(tensor.data) for tensor in outputs]


Method = Callable[[Any, Any, Arrays], Arrays]


def serve(connection: Connection, other_end: Connection) -> None:
    other_end.close()  # or this process would outlive a parent that was killed
    core = ov.Core()
    while True:
        try:
            method, path, inputs = connection.recv()
        except EOFError:
            return
        try:
            connection.send(method(core, core.read_model(path), inputs))
        except Exception as error:
            connection.send(" ".join(str(error).split())[-200:])


class Oracle:
    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("fork")  # so that a restart need not import again
        self._connection, theirs = context.Pipe()
        self._worker = context.Process(target=serve, args=(theirs, self._connection), daemon=True)
        self._worker.start()
        theirs.close()

    def ask(self, method: Method, model: Path, inputs: Arrays) -> Arrays | str:
        """The model's outputs, or why there are none."""
        try:
            self._connection.send((method, model, inputs))
            if self._connection.poll(SECONDS_ALLOWED):
                return self._connection.recv()
        except (EOFError, OSError):
            pass
        self._worker.kill()
        self._worker.join()
        self._start()
        return "it crashed or hung"
