"""What a generator works with. A file ops_*.py holds generators such as this one:

    @generator("Gather", 1, 7, 8)
    def gather(g: Case) -> Outputs:
        shape = g.shape()
        axis = g.integer(0, len(shape) - 1)
        indices = g.array(g.shape(0, 2), "i32", 0, shape[axis] - 1)
        return g.op(g.tensor(shape, g.choice(NUMBERS)), g.operand(indices), axis)

Every range here includes both its ends.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from ir import DTYPES, TYPE_NAMES, Graph, Value, as_array

T = TypeVar("T")
Outputs = Value | Sequence[Value]
Arrays = list[np.ndarray]

# The common types are listed more than once, so that they are drawn more often.
FLOATS = ("f32", "f32", "f32", "f16")
INDEX_TYPES = ("i32", "i64")
INTEGERS = (*INDEX_TYPES, *INDEX_TYPES, "i8", "u8", "i16", "u16", "u32", "u64")
NUMBERS = (*FLOATS, *FLOATS, *FLOATS, *INTEGERS)
ANY_TYPE = (*NUMBERS, "boolean")


class Case(Graph):
    """One random model with its inputs, and how to judge its outputs."""

    def __init__(self, source: Generator, seed: int) -> None:
        super().__init__()
        self.name = source.name
        self.version = source.version
        self.rng = np.random.default_rng([seed, zlib.crc32(source.label.encode())])
        self.inputs: Arrays = []
        # A generator may change any of the following.
        self.dynamic = self.chance(0.3)  # whether parameters hide some of their dimensions
        self.rtol = 1e-4
        self.atol = 1e-5
        # Stands in for OpenVINO's outputs where it is known to contradict its spec.
        self.expected: Arrays | None = None
        # Applied to each runtime's outputs, to remove what the spec leaves open.
        self.canonical: Callable[[Arrays], Arrays] = lambda outputs: outputs

    def chance(self, probability: float = 0.5) -> bool:
        return bool(self.rng.random() < probability)

    def integer(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high, endpoint=True))

    def integers(self, count: int, low: int, high: int) -> list[int]:
        return [self.integer(low, high) for _ in range(count)]

    def real(self, low: float, high: float) -> float:
        """A number that f32 holds exactly."""
        return float(np.float32(self.rng.uniform(low, high)))

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def sample(self, size: int, count: int) -> list[int]:
        """`count` different numbers below `size`, in random order."""
        return [int(number) for number in self.rng.permutation(size)[:count]]

    def shape(self, min_rank: int = 1, max_rank: int = 4, largest: int = 5) -> list[int]:
        return self.integers(self.integer(min_rank, max_rank), 1, largest)

    def broadcastable(self, shape: Sequence[int]) -> list[int]:
        """A shape that broadcasts to the given one."""
        return [self.choice((dim, dim, 1)) for dim in shape[self.integer(0, len(shape)) :]]

    def either_end(self, axis: int, rank: int) -> int:
        """The axis, counted from the front or from the back."""
        return axis - rank if self.chance() else axis

    def array(
        self,
        shape: Sequence[int],
        type_name: str = "f32",
        low: float | None = None,
        high: float | None = None,
    ) -> np.ndarray:
        """Uniform values: by default, floats in -2 to 2 and integers in -9 (or 0) to 9."""
        dtype = DTYPES[type_name]
        default = {"f": (-2, 2), "i": (-9, 9), "u": (0, 9), "b": (0, 1)}[dtype.kind]
        low, high = default[0] if low is None else low, default[1] if high is None else high
        if dtype.kind == "f":
            return np.asarray(self.rng.uniform(low, high, tuple(shape)), dtype)
        return np.asarray(self.rng.integers(int(low), int(high), shape, dtype, endpoint=True))

    def parameter(self, values: Any, type_name: str | None = None, static: bool = False) -> Value:
        """A model input that will be given these values."""
        array = as_array(values, type_name)
        self.inputs.append(array)
        hides = self.dynamic and not static
        dims = ["?" if hides and self.chance() else dim for dim in array.shape]
        return self.declare(TYPE_NAMES[array.dtype], dims)

    def tensor(self, shape: Sequence[int], type_name: str = "f32", *bounds: float) -> Value:
        """A model input with random values."""
        return self.parameter(self.array(shape, type_name, *bounds))

    def operand(self, values: Any, type_name: str | None = None, static: bool = False) -> Value:
        """A constant or a model input."""
        if self.chance():
            return self.const(values, type_name)
        return self.parameter(values, type_name, static)

    def setting(self, values: Any, type_name: str | None = None) -> Value:
        """For axes, sizes and the like: mostly a constant, else an input of static shape."""
        if self.chance(0.8):
            return self.const(values, type_name)
        return self.parameter(values, type_name, static=True)

    def ops(self, count: int, /, *inputs: Any, **attributes: Any) -> list[Value]:
        """Adds the op under test, with `count` outputs."""
        return self.layers(f"{self.name}-{self.version}", count, *inputs, **attributes)

    def op(self, /, *inputs: Any, **attributes: Any) -> Value:
        return self.ops(1, *inputs, **attributes)[0]


Builder = Callable[[Case], Outputs]


@dataclass(frozen=True)
class Generator:
    name: str
    version: int  # 0 for a generator of whole graphs
    build: Builder

    @property
    def label(self) -> str:
        return f"{self.name}-{self.version}" if self.version else self.name

    def make(self, seed: int) -> Case:
        case = Case(self, seed)
        outputs = self.build(case)
        for value in [outputs] if isinstance(outputs, Value) else outputs:
            case.result(value)
        return case


GENERATORS: list[Generator] = []


def generator(names: str, *versions: int) -> Callable[[Builder], Builder]:
    """Registers a function for each of the space-separated layer types, in each version.

    It can be stacked. A generator of whole graphs has a name of its own and no versions.
    """

    def register(build: Builder) -> Builder:
        for name in names.split():
            GENERATORS.extend(Generator(name, version, build) for version in versions or [0])
        return build

    return register
