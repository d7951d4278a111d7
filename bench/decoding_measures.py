"""What decoding.py measures."""

import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import openvino as ov
import ovrun
import processes
import timing
from tables import CACHED, DEFAULT, OURS, REFERENCE, Row, Table, markdown, save_json

# By default, OpenVINO also rounds activations and the cache to 8 bits.
ALL_F32 = {
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": "0",
    "KV_CACHE_PRECISION": "f32",
}
SHORT_PROMPT = 32
MIB = 2**20


def made_up_prompt(length: int) -> list[int]:
    """Within any vocabulary."""
    return [int(token) for token in np.random.default_rng(0).integers(40, 250, length)]


class Decoder:
    """Either runtime's compiled model, as their Python interfaces are alike."""

    def __init__(self, compiled: Any) -> None:
        self.names = [port.any_name for port in compiled.inputs]
        self.request = compiled.create_infer_request()
        self.length = 0

    def feed(self, tokens: list[int]) -> tuple[np.ndarray, float]:
        """The last token's logits, and the seconds that the run took."""
        seen, self.length = self.length, self.length + len(tokens)
        inputs = {
            "input_ids": np.array([tokens]),
            "position_ids": np.arange(seen, self.length)[None],
            "attention_mask": np.ones((1, self.length), np.int64),
            "beam_idx": np.zeros(1, np.int32),
        }
        inputs = {name: inputs[name] for name in self.names}
        start = time.perf_counter()
        results = self.request.infer(inputs, share_inputs=True, share_outputs=True)
        seconds = time.perf_counter() - start
        return results[0][0, -1].copy(), seconds

    def generate(self, prompt: list[int], count: int) -> tuple[np.ndarray, list[float]]:
        """Greedily: the logits and the seconds of the prompt and of each token after it."""
        self.request.reset_state()
        self.length = 0
        runs = [self.feed(prompt)]
        for _ in range(count):
            runs.append(self.feed([int(runs[-1][0].argmax())]))
        return np.stack([logits for logits, _ in runs]), [seconds for _, seconds in runs]

    def cache_bytes_per_token(self) -> float:
        return float(sum(state.state.nbytes for state in self.request.query_state()) / self.length)


class Bench:
    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options = options
        self.threads = ovrun.available_threads()
        self.programs = processes.Programs(options.build, scratch, self.threads)
        self.tables: dict[str, Table] = {}
        self.failed = False

    def table(self, title: str, unit: str, aside: str = "") -> Table:
        fresh = Table(title, unit, higher_is_better=unit.endswith("/s"), aside=aside)
        return self.tables.setdefault(title, fresh)

    def decoders(self, xml: Path, precision: str) -> dict[str, Decoder]:
        peer, settings = (REFERENCE, ALL_F32) if precision == "f32" else (DEFAULT, {})
        theirs = ov.Core().compile_model(
            xml, "CPU", {"INFERENCE_NUM_THREADS": str(self.threads), **settings}
        )
        return {OURS: Decoder(ovrun.compile_model(xml, precision=precision)), peer: Decoder(theirs)}

    def medians(self, turns: Mapping[str, Callable[[], Sequence[float]]]) -> list[dict[str, float]]:
        """For each of the figures that a turn gives, every contender's median."""
        results = timing.alternate(turns, self.options.rounds)
        figures = {name: np.median(runs, axis=0) for name, runs in results.items()}
        return [
            dict(zip(figures, map(float, values), strict=True))
            for values in zip(*figures.values(), strict=True)
        ]

    def check_tokens(self, name: str, field: Mapping[str, Decoder]) -> None:
        count = self.options.tokens
        notes = self.table(f"{count} greedy tokens", "against OpenVINO at f32").notes
        prompt = made_up_prompt(SHORT_PROMPT)
        ours, theirs = (decoder.generate(prompt, count - 1)[0] for decoder in field.values())
        if differing := np.flatnonzero(ours.argmax(1) != theirs.argmax(1)).tolist():
            self.failed = True
            notes.append(f"FAILED: {name}: token {differing[0] + 1} differs")
        else:
            error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
            notes.append(f"{name}: all equal; the logits' relative error is {error:.0e}")

    def race(self, name: str, field: Mapping[str, Decoder], precision: str, weights: int) -> None:
        count, length = self.options.tokens, self.options.prompt

        def turn(decoder: Decoder) -> list[float]:
            short = decoder.generate(made_up_prompt(SHORT_PROMPT), count)[1]
            long = decoder.generate(made_up_prompt(length), count)[1]
            return [1 / median(short[1:]), 1 / median(long[1:]), length / long[0]]

        for decoder in field.values():
            decoder.generate(made_up_prompt(length), 1)
        rates = self.medians({key: partial(turn, decoder) for key, decoder in field.items()})
        for prompt, rate in zip((SHORT_PROMPT, length), rates, strict=False):
            table = self.table(f"Decoding after {prompt} tokens, {precision}", "tokens/s")
            table.rows.append(Row(name, rate))
            read = weights + field[OURS].cache_bytes_per_token() * (prompt + count / 2)
            timing.wait_until_idle()
            bandwidth = self.programs.read_gigabytes_per_second(int(read))
            table.notes.append(
                f"{name}: a token reads {read / 1e6:.0f} MB, so ovrun runs at "
                f"{read * rate[OURS] / bandwidth / 1e9:.0%} of the {bandwidth:.1f} GB/s "
                "that reading alone reaches at that size"
            )
        table = self.table(f"A prompt of {length} tokens, {precision}", "tokens/s")
        table.rows.append(Row(name, rates[-1]))

    def startup(self, name: str, xml: Path, weights: int) -> None:
        count, prompt = self.options.tokens, made_up_prompt(SHORT_PROMPT)
        arguments: list[str | Path] = [xml, str(count), *map(str, prompt)]
        with tempfile.TemporaryDirectory(dir=self.programs.scratch) as cache:
            commands = {
                OURS: [self.programs.bin / "continue_tokens", *arguments],
                REFERENCE: [*self.programs.openvino_tokens(""), *arguments],
                CACHED: [*self.programs.openvino_tokens(cache), *arguments],
            }
            turns = {key: partial(self.programs.first_result, c) for key, c in commands.items()}
            turns[CACHED]()  # fills that cache, and the system's
            milliseconds, memory = self.medians(turns)
        self.table("Process start to first token", "ms", CACHED).rows.append(
            Row(name, milliseconds)
        )
        table = self.table(f"Peak memory of that process, to {count} tokens", "MiB", CACHED)
        table.rows.append(Row(name, memory))
        decoder = Decoder(ovrun.compile_model(xml))
        outputs = decoder.feed(prompt)[0].nbytes * len(prompt)
        rest = decoder.cache_bytes_per_token() * (len(prompt) + count) + outputs
        table.notes.append(
            f"{name}: ovrun takes {(memory[OURS] * MIB - rest) / weights:.2f} times the weights "
            f"file, beside {rest / MIB:.0f} MiB for the cache and the outputs"
        )

    def measure(self, folder: Path, measures: Sequence[str]) -> None:
        name, xml = folder.resolve().name, folder / "openvino_model.xml"
        weights = xml.with_suffix(".bin").stat().st_size
        print(name, file=sys.stderr, flush=True)
        exact = self.decoders(xml, "f32") if {"tokens", "f32"} & set(measures) else {}
        if "tokens" in measures:
            self.check_tokens(name, exact)
        if "f32" in measures:
            self.race(name, exact, "f32", weights)
        if "fast" in measures:
            self.race(name, self.decoders(xml, "fast"), "fast", weights)
        if "startup" in measures:
            self.startup(name, xml, weights)


def run(options: Namespace, measures: Sequence[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for folder in options.models:
            bench.measure(folder, measures)
    setup = (
        f"{processes.processor_name()}, {bench.threads} threads; "
        f"ovrun {ovrun.__version__}, OpenVINO {ov.__version__.split('-')[0]}"
    )
    print(setup, *map(markdown, bench.tables.values()), sep="\n\n")
    if options.json:
        save_json(bench.tables.values(), setup, options.json)
    return int(bench.failed)
