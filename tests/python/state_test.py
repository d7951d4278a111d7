"""Variables, and whose they are."""

from concurrent.futures import ThreadPoolExecutor

import ovrun
import pytest
import small_models as models


@pytest.fixture
def model(tmp_path):
    return ovrun.compile_model(models.running_total(tmp_path))


def test_each_request_has_its_own_state(model):
    first, second = model.create_infer_request(), model.create_infer_request()
    totals = [
        run([1, 2])["total"] for run in (first.infer, second.infer, first.infer, model, model)
    ]
    assert [total[1] for total in totals] == [2, 2, 4, 2, 4]
    model.reset_state()
    assert model([1, 2])["total"][1] == 2 and first.infer()["total"][1] == 6


def test_a_variable_can_be_read_written_and_reset(model):
    model([1, 2])
    total, runs = sorted(model.query_state(), key=lambda variable: variable.name, reverse=True)
    snapshot = total.state
    total.state = [10, 20]
    runs.reset()
    assert [array.tolist() for array in model([1, 2]).values()] == [[11, 22], [1, 1]]
    assert snapshot.tolist() == [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        total.state[0] = 0
    with pytest.raises(ovrun.InvalidError, match='variable "total"'):
        total.state = [1, 2, 3]


def test_two_threads_never_share_a_stream_by_accident(model):
    model([1, 2])
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(ovrun.Error, match="create_infer_request"):
            pool.submit(model, [1, 2]).result()
        assert model([1, 2])["runs"][0] == 2
        model.reset_state()
        assert pool.submit(model, [1, 2]).result()["runs"][0] == 1
