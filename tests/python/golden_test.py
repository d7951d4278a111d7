"""ovrun.testing."""

import numpy as np
import ovrun
import pytest
import small_models as models
from ovrun.testing import assert_golden, assert_matches, assert_steps_match

X = np.linspace(1, 2, 50, dtype=np.float32)


def test_stored_cases():
    case = models.ROOT / "tests" / "golden" / "torch-transformer-fp16"
    assert_golden(case, device="REF")
    assert_golden(case, config={"CPU_WINOGRAD": False})
    with pytest.raises(AssertionError, match="FAIL  output 0"):
        assert_golden(case, max_l2=1e-12)


def test_a_match_passes_in_any_form(tmp_path):
    xml = models.sum_and_difference(tmp_path)
    assert_matches(xml, [X, X], (2 * X.astype(float), 0 * X))
    assert_matches(ovrun.read_model(xml), {"b": X, "a": 3 * X}, {"difference": 2 * X, "sum": 4 * X})
    assert_matches(models.reverse_strings(tmp_path), ["a", "é"], ["é", "a"])


def test_a_mismatch_fails_with_its_cause(tmp_path):
    xml = models.sum_and_difference(tmp_path)
    with pytest.raises(AssertionError, match=r"(?s)50 of 50 values differ.*cause: .*order"):
        assert_matches(xml, [3 * X, X], [2 * X, 4 * X])
    with pytest.raises(AssertionError):
        assert_matches(xml, [3 * X, X], [4.04 * X, 2 * X])
    assert_matches(xml, [3 * X, X], [4.04 * X, 2 * X], rtol=0.02)


def test_state_is_carried_between_steps(tmp_path):
    xml, ones = models.running_total(tmp_path), np.ones(2)
    assert_steps_match(xml, [(ones, [ones, ones]), (3 * ones, [4 * ones, 2 * ones])])
    with pytest.raises(AssertionError, match="step 1"):
        assert_steps_match(xml, [(ones, [ones, ones])] * 2)


def test_a_check_that_cannot_run_is_an_error_and_not_a_pass(tmp_path):
    with pytest.raises(ovrun.Error, match=r"no model\.xml"):
        assert_golden(tmp_path)
    xml = models.sum_and_difference(tmp_path)
    with pytest.raises(ovrun.InvalidError, match="output 1 'difference' is missing"):
        assert_matches(xml, [X, X], {"sum": 2 * X})
    with pytest.raises(ovrun.Error, match='no device "GPU"'):
        assert_matches(xml, [X, X], [2 * X, 0 * X], device="GPU")
