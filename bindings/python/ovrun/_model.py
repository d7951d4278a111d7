"""A model as it was read."""

from __future__ import annotations

import operator
import os
import pickle
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

from ovrun import _native
from ovrun._errors import FileError, InvalidError
from ovrun._ports import HasPorts, Ports

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from ovrun._native import ModelHandle, Shape

FilePath: TypeAlias = str | os.PathLike[str]
Dimensions: TypeAlias = Iterable[SupportsIndex | None]


@dataclass(frozen=True)
class Source:
    """All that another process needs to have the same model. It names no file."""

    xml: bytes
    weights: Buffer
    shapes: tuple[Shape | None, ...] | None  # of the inputs, if they were changed

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        view = memoryview(self.weights).toreadonly()
        # From protocol 5 on, the weights can be sent without a copy.
        weights = pickle.PickleBuffer(view) if int(protocol) >= 5 else bytes(view)
        return Source, (self.xml, weights, self.shapes)

    def read(self) -> Model:
        model = read_model(self.xml, self.weights)
        if self.shapes is not None:
            model.reshape(dict(enumerate(self.shapes)))
        return model


class Model(HasPorts):
    """What read_model gives. Its pickle holds the whole model."""

    def __init__(self, handle: ModelHandle, xml: bytes) -> None:
        self._handle = handle
        self._xml = xml
        self._read_ports(is_reshaped=False)

    def _read_ports(self, is_reshaped: bool) -> None:
        self._is_reshaped = is_reshaped
        self._inputs = Ports(self._handle, True)
        self._outputs = Ports(self._handle, False)

    def _ports(self) -> tuple[Ports, Ports]:
        return self._inputs, self._outputs

    def _source(self) -> Source:
        shapes = tuple(port.shape for port in self.inputs) if self._is_reshaped else None
        return Source(self._xml, _native.model_weights(self._handle), shapes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Source.read, (self._source(),)

    def __repr__(self) -> str:
        return f"<Model: inputs {self.inputs}, outputs {self.outputs}>"

    def reshape(
        self, shapes: Mapping[Any, Dimensions | None] | Sequence[Dimensions] | Dimensions
    ) -> None:
        """Takes shapes by input, a shape for each input, or the shape of the only one.

        -1 or None is any size, and no input keeps its bounds. Models that are already compiled
        stay as they are.
        """
        wanted = [port.shape for port in self.inputs]
        for key, dimensions in self._by_input(shapes).items():
            wanted[self._inputs.index(key)] = None if dimensions is None else _shape(dimensions)
        _native.model_reshape(self._handle, tuple(wanted))
        self._read_ports(is_reshaped=True)

    def _by_input(self, shapes: Any) -> Mapping[Any, Any]:
        if isinstance(shapes, Mapping):
            return shapes
        listed = list(shapes)
        if not listed or not isinstance(listed[0], Iterable):
            listed = [listed]
        if len(listed) != len(self.inputs):
            raise InvalidError(f"got {len(listed)} shapes for {len(self.inputs)} inputs")
        return dict(enumerate(listed))

    def set_batch(self, size: int) -> None:
        """Reshapes the N of each input's layout, or else its first dimension. -1 is any size."""
        _native.model_set_batch(self._handle, size)
        self._read_ports(is_reshaped=True)

    def info(self, path: str) -> str | None:
        """An entry of the model's rt_info, such as "model_info/labels"."""
        return _native.model_info(self._handle, path)


def _shape(dimensions: Dimensions) -> Shape:
    return tuple(-1 if size is None else operator.index(size) for size in dimensions)


def read_model(model: FilePath | bytes, weights: FilePath | Buffer | None = None) -> Model:
    """Reads an .xml file and the .bin beside it, or the bytes of both.

    The weights are used in place, so neither their file nor their buffer may be changed afterwards.
    """
    if isinstance(model, bytes):
        if isinstance(weights, str | os.PathLike):
            raise TypeError("give the XML and the weights both as paths or both as bytes")
        return Model(_native.model_read_memory(model, b"" if weights is None else weights), model)
    paths = [os.fspath(path) for path in (model, weights) if path is not None]  # type: ignore[arg-type]
    handle = _native.model_read(*map(os.fsencode, paths))
    try:
        return Model(handle, Path(model).read_bytes())
    except OSError as error:
        raise FileError(f"cannot read {model}: {error.strerror}") from error
