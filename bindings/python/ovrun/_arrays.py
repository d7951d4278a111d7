"""Between what callers pass and what the extension takes and gives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ovrun._errors import InvalidError

if TYPE_CHECKING:
    from ovrun._native import Shape, Value

Array: TypeAlias = NDArray[Any]

STRING = np.dtype(object)
DTYPES: dict[str, np.dtype[Any]] = {"boolean": np.dtype(bool), "string": STRING} | {
    f"{kind}{8 * size}": np.dtype(f"{kind}{size}")
    for kind, sizes in (("f", (2, 4, 8)), ("i", (1, 2, 4, 8)), ("u", (1, 2, 4, 8)))
    for size in sizes
}


def to_value(given: Any, dtype: np.dtype[Any], name: str, element_type: str = "") -> Value:
    """The array itself where it fits. The library checks any conversion that could lose data.

    `dtype` may be wider than the `element_type`, and is taken to be so where that is not given.
    """
    if type(given) is np.ndarray and given.dtype is dtype is not STRING:
        flags = given.flags
        if flags.c_contiguous and flags.aligned:
            return given
    if dtype is STRING:
        texts = np.asarray(given, object)
        return texts.shape, tuple(_encode(text, name) for text in texts.flat)
    return _to_numbers(np.asarray(given), dtype, name, element_type in DTYPES)


def _to_numbers(array: Array, dtype: np.dtype[Any], name: str, is_final: bool) -> Array:
    if not np.can_cast(array.dtype, np.float64):
        raise InvalidError(f"{name!r} takes numbers, not {array.dtype}")
    # NumPy also calls int64 to float64 safe.
    is_exact = is_final and np.can_cast(array.dtype, dtype) and array.itemsize < dtype.itemsize
    if not (is_exact or array.dtype.kind == dtype.kind == "f"):
        is_standard = array.dtype.kind in "biuf"  # unlike, say, the bfloat16 of ml_dtypes
        dtype = np.dtype(array.dtype.char if is_standard else np.float64)
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"])


def _encode(text: object, name: str) -> bytes:
    if isinstance(text, str):
        return text.encode(errors="surrogateescape")
    if isinstance(text, bytes):
        return text
    raise InvalidError(f"{name!r} takes strings, not {type(text).__name__}")


def to_array(shape: Shape, dtype: np.dtype[Any], values: Any) -> Array:
    if dtype is not STRING:
        return np.ndarray(shape, dtype, values)
    texts = [text.decode(errors="surrogateescape") for text in values]
    return np.array(texts, object).reshape(shape)
