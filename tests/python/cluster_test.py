"""The example of batch inference, on two worker processes."""

import filecmp
import shutil
import subprocess
import sys

import batch_inference
import numpy as np
import ovrun
import pytest
import small_models as models
from ovrun import _native

PICTURES = np.random.default_rng(0).uniform(-1, 1, (203, 1, 16, 16)).astype(np.float32)


@pytest.fixture(scope="module")
def client():
    with batch_inference.connect(scheduler=None, workers=2) as client:
        yield client


def in_this_process():
    model = ovrun.compile_model(models.DIGITS)
    return np.concatenate([model(picture[None])[0] for picture in PICTURES])


def test_workers_match_one_process_without_the_files_and_compile_once(client, tmp_path):
    def count_compilations():
        create, _native.compilations = _native.compiled_create, []
        _native.compiled_create = lambda *a: _native.compilations.append(1) or create(*a)

    for suffix in (".xml", ".bin"):
        shutil.copy(models.DIGITS.with_suffix(suffix), tmp_path)
    model = ovrun.compile_model(tmp_path / "digits.xml", threads=1)
    shutil.rmtree(tmp_path)
    client.run(count_compilations)
    chunks = list(batch_inference.infer_chunks(client, model, PICTURES, chunk_size=4))
    np.testing.assert_array_equal(np.concatenate(chunks), in_this_process())
    assert list(client.run(lambda: _native.compilations).values()) == [[1], [1]]


def test_no_state_passes_from_one_row_to_another(client, tmp_path):
    model = ovrun.compile_model(models.running_total(tmp_path, shape=[1, 2]), threads=1)
    rows = np.arange(20, dtype=np.float32).reshape(10, 2)
    chunks = list(batch_inference.infer_chunks(client, model, rows, chunk_size=3))
    np.testing.assert_array_equal(np.concatenate(chunks), rows)


def test_the_command_writes_its_file_whole_or_not_at_all(client, tmp_path):
    inputs, output = tmp_path / "pictures.npy", tmp_path / "scores.npy"
    command = [sys.executable, batch_inference.__file__, models.DIGITS, inputs, output]
    command += ["--scheduler", client.scheduler.address]
    np.save(inputs, PICTURES)
    subprocess.run(command, check=True)
    np.save(inputs, PICTURES[:, :, :8])
    failed = subprocess.run(command, capture_output=True, text=True)
    assert failed.returncode == 2 and "the model takes shape [1,1,16,16]" in failed.stderr
    np.testing.assert_array_equal(np.load(output), in_this_process())
    assert sorted(tmp_path.iterdir()) == [inputs, output]


def test_the_command_keeps_the_weights_that_it_reads(tmp_path):
    xml, weights = (shutil.copy(models.DIGITS.with_suffix(s), tmp_path) for s in (".xml", ".bin"))
    np.save(tmp_path / "pictures.npy", PICTURES)
    command = [sys.executable, batch_inference.__file__, xml, tmp_path / "pictures.npy", weights]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 2 and "would replace" in refused.stderr
    assert filecmp.cmp(weights, models.DIGITS.with_suffix(".bin"), shallow=False)
