#!/usr/bin/env python3
"""Runs a model on every row of an .npy file, on a Dask cluster, and saves its first output.

    pip install distributed
    python examples/batch_inference.py model.xml inputs.npy outputs.npy --workers 4

Only this process touches the files, and they need not fit in memory.
"""

import argparse
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import ovrun
from distributed import Client, Future


def infer_rows(model: ovrun.CompiledModel, rows: np.ndarray) -> np.ndarray:
    """One task, on a worker. Each row runs as a batch of one, so no result depends on the split."""
    request = model.create_infer_request()
    outputs = []
    for row in rows:
        request.reset_state()
        output = request.infer(row[np.newaxis])[0]
        outputs.append(output[0] if output.shape[:1] == (1,) else output)
    return np.stack(outputs)


def infer_chunks(
    client: Client, model: ovrun.CompiledModel, rows: np.ndarray, chunk_size: int
) -> Iterator[np.ndarray]:
    """The outputs in order, with only a few chunks under way for each of the cluster's threads."""
    client.wait_for_workers(1)
    sent_model = client.scatter(model, broadcast=True, hash=False)
    most_pending = 4 * sum(client.nthreads().values())
    pending: deque[Future] = deque()
    for start in range(0, len(rows), chunk_size):
        chunk = np.array(rows[start : start + chunk_size])
        pending.append(client.submit(infer_rows, sent_model, chunk, pure=False))
        if len(pending) == most_pending:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def save(chunks: Iterable[np.ndarray], row_count: int, path: Path) -> None:
    """Under another name until it is whole, so that a failure destroys no older file."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        partial = Path(scratch) / path.name
        done = 0
        for chunk in chunks:
            if done == 0:
                shape = (row_count, *chunk.shape[1:])
                outputs = np.lib.format.open_memmap(partial, "w+", chunk.dtype, shape)
            if chunk.shape[1:] != outputs.shape[1:]:
                raise ValueError(f"the output changes shape at row {done}")
            outputs[done : done + len(chunk)] = chunk
            done += len(chunk)
        outputs.flush()
        partial.replace(path)


def connect(scheduler: str | None, workers: int) -> Client:
    if scheduler:
        return Client(scheduler)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return Client(n_workers=workers, threads_per_worker=1, **loopback)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("model", type=Path, help="an .xml file with one input")
    add("inputs", type=Path, help="that input, with a row for each run in place of the batch")
    add("outputs", type=Path)
    add("--scheduler", metavar="ADDRESS", help="of a running cluster; default: start one here")
    add("--workers", type=int, default=ovrun.available_threads(), help="for a cluster started here")
    add("--chunk", type=int, default=32, help="rows in each task; default: 32")
    options = parser.parse_args()
    if options.workers < 1 or options.chunk < 1:
        parser.error("--workers and --chunk must be at least 1")
    try:
        rows = np.lib.format.open_memmap(options.inputs, "r")
        if rows.ndim == 0 or len(rows) == 0:
            raise ValueError(f"{options.inputs} has no rows")
        for source in (options.inputs, options.model, options.model.with_suffix(".bin")):
            if options.outputs.exists() and source.exists() and options.outputs.samefile(source):
                raise ValueError(f"the outputs would replace {source}")
        model = ovrun.compile_model(options.model, threads=1)  # Dask runs a task on each core
        with connect(options.scheduler, options.workers) as client:
            save(infer_chunks(client, model, rows, options.chunk), len(rows), options.outputs)
    except (ovrun.Error, OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
