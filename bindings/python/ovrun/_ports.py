"""A model's inputs and outputs, and finding them by position or name."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np

from ovrun import _native
from ovrun._arrays import DTYPES, Array, to_value
from ovrun._errors import InvalidError

if TYPE_CHECKING:
    from ovrun._native import ModelHandle, Value


@dataclass(frozen=True)
class Port:
    """An input or an output."""

    index: int
    any_name: str  # empty if it has no names
    element_type: str  # as in the file, such as "f32"
    shape: tuple[int, ...] | None = field(compare=False)  # -1 is any size, and None any rank
    layout: str
    names: frozenset[str] = field(repr=False)
    dtype: np.dtype[Any] = field(repr=False)  # of its arrays
    is_input: bool = field(repr=False)

    def get_any_name(self) -> str:
        return self.any_name


def _port(
    index: int,
    is_input: bool,
    names: list[str],
    element_type: str,
    array_type: str,
    shape: tuple[int, ...] | None,
    layout: str,
) -> Port:
    name = names[0] if names else ""
    dtype = DTYPES[array_type]
    return Port(index, name, element_type, shape, layout, frozenset(names), dtype, is_input)


Key: TypeAlias = SupportsIndex | str | Port


class Ports:
    """All the inputs of a model, or all its outputs."""

    def __init__(self, model: ModelHandle, of_inputs: bool) -> None:
        self.kind = "input" if of_inputs else "output"
        described = enumerate(_native.model_ports(model, of_inputs))
        self.all = tuple(_port(index, of_inputs, *facts) for index, facts in described)
        self._indices: dict[object, int] = {}
        for port in reversed(self.all):  # the first port with a name has it
            keys = (port.index, port.index - len(self.all), port, *port.names)
            self._indices |= dict.fromkeys(keys, port.index)

    def index(self, key: object) -> int:
        try:
            return self._indices[key]
        except KeyError:
            raise NoSuchPort(f"there is no {self.kind} {key!r}; {self._listing()}") from None

    def find(self, key: Key | None) -> Port:
        if key is None and len(self.all) != 1:
            raise InvalidError(f"say which {self.kind}; {self._listing()}")
        return self.all[self.index(0 if key is None else key)]

    def _listing(self) -> str:
        labels = ", ".join(f"{port.index} {port.any_name!r}" for port in self.all)
        return f"the model has {labels or 'none'}"

    def values(self, positional: tuple[Any, ...], named: dict[str, Any]) -> list[Value | None]:
        """The arguments of a call as the extension takes them."""
        values = self._arrange(positional, named)
        for port in self.all:
            given = values[port.index]
            if given is not None:
                values[port.index] = to_value(given, port.dtype, port.any_name, port.element_type)
        return values

    def arrange_all(self, given: Any) -> list[Any]:
        """One item for each port, from an array, a list or a dict."""
        items = self._arrange((given,), {})
        for port in self.all:
            if items[port.index] is None:
                raise InvalidError(f"{self.kind} {port.index} {port.any_name!r} is missing")
        return items

    def _arrange(self, positional: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        """Puts arguments in the order of the ports, with None for those that are left out."""
        pairs: Iterable[tuple[Any, Any]] = named.items()
        if len(positional) == 1 and type(only := positional[0]) is not np.ndarray:
            if isinstance(only, (dict, Mapping)):  # the first is much quicker to test
                positional, pairs = (), [*only.items(), *pairs]
            elif self._lists_ports(only):
                positional = tuple(only)
        left_out = len(self.all) - len(positional)
        if left_out < 0 or (left_out and positional and not pairs):
            raise InvalidError(f"got {len(positional)} {self.kind}(s), but {self._listing()}")
        items = [*positional, *[None] * left_out]
        for key, given in pairs:
            index = self.index(key)
            if items[index] is not None:
                raise InvalidError(f"{self.kind} {key!r} is given twice")
            items[index] = given
        return items

    def _lists_ports(self, given: object) -> bool:
        """Where there is one port, a list of numbers or strings is the value for it."""
        if not isinstance(given, (list, tuple)):
            return False
        if len(self.all) != 1:
            return True
        return bool(given) and hasattr(given[0], "__array__") and not np.isscalar(given[0])


class NoSuchPort(InvalidError, KeyError):
    __str__ = InvalidError.__str__  # KeyError would quote the message


class HasPorts(ABC):
    @abstractmethod
    def _ports(self) -> tuple[Ports, Ports]:
        """The inputs and the outputs."""

    @property
    def inputs(self) -> list[Port]:
        return list(self._ports()[0].all)

    @property
    def outputs(self) -> list[Port]:
        return list(self._ports()[1].all)

    def input(self, key: Key | None = None) -> Port:
        """The input with that position or name, or the only one."""
        return self._ports()[0].find(key)

    def output(self, key: Key | None = None) -> Port:
        """The output with that position or name, or the only one."""
        return self._ports()[1].find(key)


class Results(Mapping[Key, Array]):
    """The outputs of one run, by position, name or port. No later run changes them."""

    __slots__ = ("_arrays", "_ports")

    def __init__(self, ports: Ports, arrays: list[Array]) -> None:
        self._ports = ports
        self._arrays = arrays

    def __getitem__(self, key: Key) -> Array:
        return self._arrays[self._ports.index(key)]

    def __iter__(self) -> Iterator[Port]:
        return iter(self._ports.all)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"Results({ {port.any_name or port.index: self[port] for port in self} })"

    def to_tuple(self) -> tuple[Array, ...]:
        return tuple(self._arrays)

    def to_dict(self) -> dict[Port, Array]:
        return dict(zip(self._ports.all, self._arrays, strict=True))
