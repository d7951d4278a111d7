"""Threads, signals, forks and pickles."""

import multiprocessing
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import ovrun
import pytest
import small_models as models
from ovrun import _native

FOR_EVER = 2**60


def test_threads_share_a_compiled_model(tmp_path):
    model = ovrun.compile_model(models.scale(tmp_path), threads=1)
    inputs = [np.full(1 + 997 * (n % 40), n, np.float32) for n in range(400)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(model, inputs))
    assert all(np.array_equal(y[0], 2 * x) for x, y in zip(inputs, results, strict=True))


def test_an_endless_run_frees_the_gil_guards_its_request_and_stops_at_ctrl_c(tmp_path):
    model = ovrun.compile_model(models.count_up(tmp_path), config={"LOOP_LIMIT": 2**62})
    request = model.create_infer_request()
    refusals = []

    def interrupt_once_it_runs():
        while not refusals:
            try:
                request.reset_state()
                time.sleep(0.001)
            except ovrun.Error as error:
                refusals.append(str(error))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    # A shell ignores the signal in a job that it puts in the background.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt_once_it_runs).start()
        with pytest.raises(KeyboardInterrupt):
            request.infer(FOR_EVER)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert "this request is running" in refusals[0]
    assert request.infer(3)[0] == 3


def test_a_forked_child_runs_a_model_that_has_used_threads(tmp_path):
    model = ovrun.compile_model(models.product(tmp_path, 256), threads=2)
    x = np.ones((256, 256), np.float32)
    model(x)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(model(3 * x)[0].max()), daemon=True)
    child.start()
    assert answers.get(timeout=120) == 6 and model(x)[0].min() == 2
    child.join()


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_pickle_needs_no_files_and_keeps_shapes_and_options(tmp_path, protocol):
    model = ovrun.read_model(models.scale(tmp_path, 3.0, shape=[1]))
    for path in tmp_path.iterdir():
        path.unlink()
    model.reshape([2])
    compiled = ovrun.compile_model(model, "REF", threads=3)
    model.reshape([4])
    model, compiled = pickle.loads(pickle.dumps((model, compiled), protocol))
    assert ovrun.compile_model(model)([1, 2, 3, 4])[0].tolist() == [3, 6, 9, 12]
    assert compiled([1, 2])[0].tolist() == [3, 6]
    assert compiled.description.startswith("REF") and compiled.description.endswith("3 threads")


def test_weights_can_travel_outside_the_pickle(tmp_path):
    model, buffers = ovrun.compile_model(models.product(tmp_path, 64)), []
    data = pickle.dumps(model, 5, buffer_callback=buffers.append)
    assert len(data) < 4 * 64 * 64 == buffers[0].raw().nbytes
    assert pickle.loads(data, buffers=buffers)(np.ones((64, 64)))[0].min() == 2


def test_copies_compile_once_on_first_use_and_share_no_state(tmp_path, monkeypatch):
    model = ovrun.compile_model(models.running_total(tmp_path))
    model([1, 1])
    data = pickle.dumps(model)
    compilations, create = [], _native.compiled_create
    monkeypatch.setattr(_native, "compiled_create", lambda *a: compilations.append(1) or create(*a))
    pickle.dumps(pickle.loads(data))
    assert not compilations
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: pickle.loads(data)([1, 1])["runs"][0], range(20)))
    assert runs == [1] * 20 and len(compilations) == 1


def test_results_and_errors_come_back_from_a_new_process(tmp_path):
    model = ovrun.compile_model(models.scale(tmp_path))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(model, ([1, 2],))["y"].tolist() == [2, 4]
        with pytest.raises(ovrun.InvalidError, match="no input 'z'"):
            pool.apply(model, ({"z": [1]},))
