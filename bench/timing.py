"""Timing in alternation, so that a machine's changing speed falls on every runtime alike."""

import time
import timeit
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import TypeVar

from runners import Runner

Result = TypeVar("Result")


def wait_until_idle() -> None:
    """Thread pools spin for a while after their work, which would slow the next runtime."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.001:
            return
    raise RuntimeError("a runtime's threads are still spinning after two seconds")


def alternate(turns: Mapping[str, Callable[[], Result]], rounds: int) -> dict[str, list[Result]]:
    """Gives each a turn in every round, with a different one going first."""
    names = list(turns)
    results: dict[str, list[Result]] = {name: [] for name in names}
    for start in range(rounds):
        for place in range(len(names)):
            name = names[(start + place) % len(names)]
            wait_until_idle()
            results[name].append(turns[name]())
    return results


def _time_lane(run: Callable[[], object], seconds: float) -> list[float]:
    """The first run wakes the threads and fills the caches. It counts only if it fills the turn."""
    times: list[float] = []
    start = now = time.perf_counter()
    while not times or now - start < seconds:
        run()
        before, now = now, time.perf_counter()
        times.append(now - before)
    return times[1:] or times


def latency_ms(runner: Runner, seconds: float) -> float:
    return 1000 * median(_time_lane(runner.lanes[0], seconds))


def call_us(call: Callable[[], object], seconds: float) -> float:
    """For calls so short that reading the clock at each would count."""
    batch = 100
    return 1e6 * median(_time_lane(partial(timeit.Timer(call).timeit, batch), seconds)) / batch


def runs_per_second(runner: Runner, seconds: float) -> float:
    """A lane that has finished keeps running, untimed, so that the others never run alone."""
    rates: list[float] = []
    started = len(runner.lanes)

    def work(run: Callable[[], object]) -> None:
        rate = float("nan")
        try:
            times = _time_lane(run, seconds)
            rate = len(times) / sum(times)
        finally:
            rates.append(rate)
        while len(rates) < started:
            run()

    with ThreadPoolExecutor(started) as pool:
        list(pool.map(work, runner.lanes))
    return sum(rates)
