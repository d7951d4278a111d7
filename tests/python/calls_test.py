"""Inputs, results, types, options and errors."""

import gc
import weakref

import ml_dtypes
import numpy as np
import ovrun
import pytest
import small_models as models
from numpy.testing import assert_array_equal

A, B = np.float32([5, 7]), np.float32([1, 2])


@pytest.fixture
def pair(tmp_path):
    return ovrun.compile_model(models.sum_and_difference(tmp_path))


@pytest.fixture
def double(tmp_path):
    return ovrun.compile_model(models.scale(tmp_path))


def test_inputs_go_by_position_name_list_or_dict(pair):
    for results in (
        pair(A, B),
        pair([A, B]),
        pair(([5, 7], [1, 2])),
        pair(A, b=B),
        pair(b=B, first=A),
        pair({"b": B, 0: A}),
        pair({pair.input(1): B, pair.input("a"): A}, share_inputs=True, share_outputs=True),
    ):
        assert_array_equal(results["difference"], [4, 5])


def test_a_list_of_numbers_is_the_only_input(double):
    assert_array_equal(double([1, 2, 3])[0], [2, 4, 6])
    assert_array_equal(double([np.float32(4)])[0], [8])
    assert_array_equal(double([B])[0], [2, 4])
    assert double([])[0].shape == (0,)


def test_results_go_by_position_name_or_port(pair):
    results = pair(A, B)
    assert results[0] is results["sum"] is results[pair.output("sum")] is results[-2]
    assert list(results) == pair.outputs == list(results.to_dict())
    assert_array_equal(results.to_tuple(), [[6, 9], [4, 5]])
    assert "a" not in results and pair.input(0) not in results
    with pytest.raises(KeyError, match=r"^there is no output 'x'; the model has 0 'sum', 1 'diff"):
        results["x"]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (A, "got 1 input"),
        ([A, B, A], "got 3 input"),
        ({"a": A}, 'input 1 "b" is missing'),
        ({"a": A, "first": A, "b": B}, "'first' is given twice"),
        ({"c": A}, "no input 'c'"),
        ([A, [[1.0]]], r'input 1 "b": the model takes shape \[\?\], not \[1,1\]'),
        ([A, ["1", "2"]], "'b' takes numbers"),
        ([A, [1j, 2]], "'b' takes numbers"),
        ([A, [1.0, 2.0, 3.0]], "Add|Subtract"),
    ],
)
def test_bad_inputs_are_named_and_never_taken_from_an_earlier_call(pair, inputs, message):
    pair(A, B)
    with pytest.raises(ovrun.InvalidError, match=message):
        pair(inputs)
    assert_array_equal(pair(A, B)[0], [6, 9])


def test_any_layout_of_an_array_is_read_rightly(double):
    unaligned = np.frombuffer(b"\0" + B.tobytes(), np.float32, offset=1)
    for array in (np.float32([2, 0, 1])[::-2], unaligned, B.astype(">f4"), B.astype(">i8")):
        assert_array_equal(double(array)[0], [2, 4])


@pytest.mark.parametrize(
    ("type_name", "values", "refused"),
    [
        ("i32", [-3.0, 2.0**31 - 1], 0.5),
        ("u8", [0, 255], -1),
        ("i64", np.uint64([2**62]), np.uint64(2**63)),
        ("f32", [2**24], 2**24 + 1),
        ("f64", [2**53], 2**53 + 1),
        ("bf16", np.int16([256]), np.int16(257)),
        ("boolean", [0, 1], 2),
        ("i4", [-8, 7, 1], 8),
        ("u1", [1, 0, 1], 2),
    ],
)
def test_a_conversion_loses_nothing(tmp_path, type_name, values, refused):
    model = ovrun.compile_model(models.convert(tmp_path, type_name, "f64"))
    assert_array_equal(model(values)[0], values)
    with pytest.raises(ValueError, match=f'"x" was given .*{type_name} cannot hold the value'):
        model([refused])


def test_types_that_numpy_lacks_come_in_wider_ones(tmp_path):
    model = ovrun.compile_model(models.convert(tmp_path, "bf16", "u4"))
    assert (model.input().element_type, model.input().dtype) == ("bf16", np.float32)
    for dtype in (np.float32, ml_dtypes.bfloat16):
        assert_array_equal(model(np.array([1, 15, 3], dtype))[0], np.uint8([1, 15, 3]), strict=True)


def test_strings_keep_every_byte(tmp_path):
    model = ovrun.compile_model(models.reverse_strings(tmp_path))
    assert model(["é\0", ""])[0].tolist() == ["", "é\0"]
    assert model(np.array(["a", "bc"]))[0].tolist() == ["bc", "a"]
    assert model([b"\xff", b"a"])[0][1].encode(errors="surrogateescape") == b"\xff"
    with pytest.raises(ovrun.InvalidError, match="takes strings, not int"):
        model([1, 2])


@pytest.mark.parametrize("device", ["CPU", "REF"])
def test_results_outlive_later_calls_and_the_model(tmp_path, device):
    model = ovrun.compile_model(models.scale(tmp_path), device)
    sizes = [3, 2**20, 2**20, 2**20, 3, 2**20, 3, 3, 3]
    views = [model(np.full(size, n, np.float32))[0][1:] for n, size in enumerate(sizes)]
    del model
    gc.collect()
    assert [(view.min(), view.max()) for view in views] == [(2 * n, 2 * n) for n in range(9)]


def test_a_result_can_be_changed_and_fed_back(double):
    x = B
    for _ in range(5):
        x = double(x)[0]
        x += 1
    assert_array_equal(x, [63, 95])


def test_the_memory_of_dropped_results_is_used_again(double):
    x = np.ones(2**20, np.float32)
    addresses, spoilers = set(), []
    for _ in range(10):
        y = double(x)[0]
        addresses.add(y.ctypes.data)
        spoilers.append(np.empty(2**21, np.float32))  # which would take any freed address
    assert len(addresses) == 2 and not y.flags.owndata


def test_a_small_result_does_not_hold_a_large_buffer(double):
    large = double(np.ones(2**20, np.float32))[0].ctypes.data
    assert double(B)[0].ctypes.data != large


def test_a_request_reads_its_inputs_in_place_unless_told_to_copy(pair):
    request, b = pair.create_infer_request(), B.copy()
    request.infer(A, b)
    b += 1
    assert_array_equal(request.infer(a=A)[0], [7, 10])
    request.infer(A, b, share_inputs=False)
    b += 1
    assert_array_equal(request.infer()[0], [7, 10])


def test_only_a_request_keeps_its_inputs_alive(double):
    request = double.create_infer_request()
    for run, is_kept in ((double, False), (request.infer, True)):
        x = B.copy()
        watcher = weakref.ref(x)
        run(x)
        del x
        assert (watcher() is not None) == is_kept


def test_reshaping_leaves_compiled_models_alone(tmp_path):
    model = ovrun.Core().read_model(models.scale(tmp_path, shape=[1, 2]))
    before = ovrun.compile_model(model)
    model.reshape({"x": [None, 3]})
    assert model.output().shape == (-1, 3) and before.output().shape == (1, 2)
    assert ovrun.compile_model(model)(np.ones((5, 3)))[0].shape == (5, 3)
    assert before([[1, 2]])[0].tolist() == [[2, 4]]
    model.reshape([4, 4])
    model.set_batch(7)
    with pytest.raises(ovrun.InvalidError):
        model.reshape([[-5, 1]])
    assert model.input().shape == (7, 4)


def test_a_model_from_memory_keeps_its_weights_alive(tmp_path):
    xml = models.scale(tmp_path, 3.0)
    model = ovrun.compile_model(ovrun.read_model(xml.read_bytes(), np.float32([5])), "REF")
    spoilers = [np.float32([0]) for _ in range(100)]
    assert model(B)[0].tolist() == [5, 10] and spoilers


def test_options_and_openvinos_names_for_them(tmp_path):
    xml = models.scale(tmp_path)
    assert ovrun.Core().available_devices == ["CPU", "GNA", "REF"]
    assert (
        "f64, 3 threads" in ovrun.compile_model(xml, "REF", precision="f64", threads=3).description
    )
    settings = {"CPU_MAX_ISA": "portable", "CPU_WINOGRAD": False, "INFERENCE_NUM_THREADS": 5}
    assert (
        ovrun.compile_model(xml, "AUTO", settings).description == "CPU (portable), f32, 5 threads"
    )
    hinted = ovrun.compile_model(xml, config={"PERFORMANCE_HINT": "THROUGHPUT"})
    assert hinted.description.endswith(" 1 thread")


def test_errors_carry_the_librarys_message(tmp_path):
    xml = models.scale(tmp_path)
    with pytest.raises(OSError, match=r"cannot open .*absent\.xml"):
        ovrun.read_model(tmp_path / "absent.xml")
    with pytest.raises(ValueError, match="not an OpenVINO IR"):
        ovrun.read_model(b"<html2/>")
    with pytest.raises(NotImplementedError, match='no device "GPU"'):
        ovrun.compile_model(xml, "GPU")
    with pytest.raises(ovrun.Error, match='CPU has no setting "CACHE_DIR"'):
        ovrun.compile_model(xml, config={"CACHE_DIR": "."})
    with pytest.raises(ovrun.UnsupportedError, match="rank of 13"):
        ovrun.compile_model(xml)(np.ones([1] * 13, np.float32))


def test_a_profile_lists_the_steps_of_the_last_run(tmp_path):
    xml, x = models.product(tmp_path, 8), np.ones((8, 8))
    request = ovrun.compile_model(xml, config={"PERF_COUNT": "YES"}).create_infer_request()
    request.infer(x)
    request.infer(x)
    assert [s.flops for s in request.profiling_info if s.node_type == "MatMul"] == [2 * 8**3]
    with pytest.raises(ovrun.Error, match="profile=True"):
        _ = ovrun.compile_model(xml).create_infer_request().profiling_info


def test_gna_takes_calibration_and_warns_when_it_clips(tmp_path):
    x = np.full((8, 8), 100, np.float32)
    model = ovrun.compile_model(models.product(tmp_path, 8), "GNA", calibration=[x])
    np.testing.assert_allclose(model(x)[0], 200, rtol=1e-2)
    assert ("MatMul", "GNA") in [(op, device) for _, op, device in model.assignments]
    with pytest.warns(RuntimeWarning, match="values saturated in layer"):
        model(100 * x)
