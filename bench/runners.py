"""Each runtime behind one interface, with its inputs bound beforehand and no outputs copied."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import openvino as ov
from cases import Case
from ovrun import compile_model, read_model


@dataclass
class Runner:
    lanes: list[Callable[[], object]]  # each runs the model once; they may run at the same time
    outputs: list[np.ndarray]  # of the first run


def _cycling(
    infer: Callable[[list[np.ndarray]], object], case: Case, outputs: list[np.ndarray]
) -> Runner:
    def run() -> None:
        for inputs in (*case.others, case.inputs):
            infer(inputs)

    run()
    return Runner([run], outputs)


def ovrun(case: Case, threads: int, streams: int, precision: str) -> Runner:
    model = read_model(case.xml)
    if case.shapes:
        model.reshape(case.shapes)
    compiled = compile_model(model, precision=precision, threads=threads // streams)
    requests = [compiled.create_infer_request() for _ in range(streams)]
    outputs = [list(request.infer(case.inputs).to_tuple()) for request in requests]
    if case.others:
        return _cycling(requests[0].infer, case, outputs[0])
    return Runner([request.infer for request in requests], outputs[0])


def _run_on_stream(request: ov.InferRequest) -> None:
    request.start_async()
    request.wait()


def is_quantised(case: Case) -> bool:
    rounding = ("Convolution", "MatMul", "NV12to", "I420to")
    return any(
        op.get_type_name() == "FakeQuantize"
        or (op.get_type_name().startswith(rounding) and op.get_element_type().is_integral())
        for op in ov.Core().read_model(case.xml).get_ops()
    )


def has_open_outputs(case: Case) -> bool:
    """Whether their shapes depend on the data, as a number of detections does."""
    model = ov.Core().read_model(case.xml)
    model.reshape({index: list(array.shape) for index, array in enumerate(case.inputs)})
    return any(port.partial_shape.is_dynamic for port in model.outputs)


def reference_outputs(case: Case, threads: int) -> list[np.ndarray]:
    """What the graph gives when it is taken literally, by ovrun's REF device."""
    model = read_model(case.xml)
    if case.shapes:
        model.reshape(case.shapes)
    return list(compile_model(model, "REF", threads=threads)(case.inputs).to_tuple())


def openvino(case: Case, threads: int, settings: dict[str, str]) -> Runner:
    core = ov.Core()
    model = core.read_model(case.xml)
    if case.shapes:
        model.reshape({index: list(shape) for index, shape in enumerate(case.shapes)})
    compiled = core.compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": threads, **settings})
    count = compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
    requests = [compiled.create_infer_request() for _ in range(count)]
    outputs = [list(request.infer(case.inputs).to_tuple()) for request in requests]
    if case.others:
        return _cycling(partial(requests[0].infer, share_inputs=True), case, outputs[0])
    if count == 1:
        return Runner([partial(requests[0].infer, share_outputs=True)], outputs[0])
    return Runner([partial(_run_on_stream, request) for request in requests], outputs[0])


def openvino_outputs(case: Case, threads: int, settings: dict[str, str]) -> list[np.ndarray]:
    return openvino(case, threads, settings).outputs


def python_calls(xml: Path, threads: int) -> dict[str, list[Callable[[], object]]]:
    """Ways to call a model of one input, each in ovrun and in OpenVINO with no copies."""
    ours = compile_model(xml, threads=threads)
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
    peer = ov.Core().compile_model(xml, "CPU", settings)
    array = np.ones(peer.input().shape, np.float32)
    shared = {"share_inputs": True, "share_outputs": True}
    infer, peer_infer = ours.create_infer_request().infer, peer.create_infer_request().infer
    return {
        "model(x)": [partial(ours, array), partial(peer, array, **shared)],
        "request.infer(dict)": [
            partial(infer, {0: array}),
            partial(peer_infer, {0: array}, **shared),
        ],
    }


def onnx_runtime(case: Case, threads: int, streams: int) -> Runner:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads // streams
    options.log_severity_level = 3
    # Fixing the open dimensions lets it optimise as it would a file with static shapes.
    for name, size in _open_dimensions(case).items():
        options.add_free_dimension_override_by_name(name, size)
    session = onnxruntime.InferenceSession(case.onnx, options, ["CPUExecutionProvider"])
    bindings = [session.io_binding() for _ in range(streams)]
    for binding in bindings:
        for port, array in zip(session.get_inputs(), case.inputs, strict=True):
            binding.bind_cpu_input(port.name, array)
        for port in session.get_outputs():
            binding.bind_output(port.name)
        session.run_with_iobinding(binding)
    return Runner(
        [partial(session.run_with_iobinding, binding) for binding in bindings],
        bindings[0].copy_outputs_to_cpu(),
    )


def _open_dimensions(case: Case) -> dict[str, int]:
    graph = onnx.load(str(case.onnx), load_external_data=False).graph
    return {
        dimension.dim_param: size
        for port, array in zip(graph.input, case.inputs, strict=False)
        for dimension, size in zip(port.type.tensor_type.shape.dim, array.shape, strict=True)
        if dimension.dim_param
    }


def _comparable(output: np.ndarray) -> np.ndarray:
    """DetectionOutput's boxes come in any order where they nearly tie, so each column is sorted."""
    if output.ndim != 4 or output.shape[:2] != (1, 1) or output.shape[3] != 7:
        return output.astype(float)
    rows: np.ndarray = output[0, 0].astype(float)
    confident = (np.cumsum(rows[:, 0] < 0) == 0) & (rows[:, 2] >= 0.1)
    return np.sort(np.where(confident[:, None], rows, 0), axis=0)


def relative_error(outputs: list[np.ndarray], expected: list[np.ndarray]) -> float:
    """The largest relative L2 error of any output; NaN if any holds one."""
    errors = [0.0]
    for got, wanted in zip(outputs, expected, strict=True):
        if got.shape != wanted.shape:
            return float("inf")
        got, wanted = _comparable(got), _comparable(wanted)
        errors.append(float(np.linalg.norm(got - wanted) / (np.linalg.norm(wanted) or 1)))
    return float(np.max(errors))
