"""Convert a catalogue's columns between NumPy and Arrow.

pyarrow's own conversions (`pa.array`, `pa.scalar` and `to_numpy`) import pandas, which takes longer
than reading 100,000 boards. So does passing a Python value to one of its compute functions. These
conversions use Arrow's buffers instead.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tripeaks_cli.store.columns import NULL


def to_arrow(column: NDArray[Any]) -> pa.Array:
    """Convert a column of a batch. NULL among integers, and None among text, become null."""
    if column.dtype == object:
        texts = [(text or "").encode() for text in column.tolist()]
        lengths = np.fromiter(map(len, texts), np.int32)
        return _strings(b"".join(texts), lengths, _bitmap(column != np.array(None)))
    valid = _bitmap(column != NULL) if column.dtype.kind == "i" else None
    buffers = [valid, pa.py_buffer(np.ascontiguousarray(column))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(column.dtype), len(column), buffers)


def from_letters(letters: NDArray[np.uint8]) -> pa.Array:
    """Return a string for each row of ASCII codes."""
    rows, width = letters.shape
    return _strings(letters.tobytes(), np.full(rows, width), None)


def scalar(value: str | int) -> pa.Scalar:
    """Return a string or an int64 scalar. A boolean becomes 0 or 1."""
    if isinstance(value, str):
        return to_arrow(np.array([value], object))[0]
    return pa.Array.from_buffers(pa.int64(), 1, [None, pa.py_buffer(np.int64(value).tobytes())])[0]


def _strings(text: bytes, lengths: NDArray[Any], valid: pa.Buffer | None) -> pa.Array:
    offsets = np.concatenate([[0], lengths]).cumsum(dtype=np.int32)
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(lengths), buffers)


def _bitmap(mask: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def to_numpy(column: pa.Array) -> NDArray[Any]:
    """Convert a column to the form that a batch holds. A null among floats becomes NaN."""
    if column.type == pa.string():
        return np.array(column.to_pylist(), object)
    if column.type == pa.float64():
        return np.from_dlpack(column.fill_null(to_arrow(np.array([np.nan]))[0]))
    return np.from_dlpack(column.cast(pa.int64()).fill_null(scalar(NULL)))


def to_letters(column: pa.Array, width: int) -> NDArray[np.uint8]:
    """Return a row of `width` bytes for each string, with all `?` for any other size or null."""
    fits = pc.equal(pc.binary_length(column), scalar(width))
    column = pc.if_else(fits, column, scalar("?" * width)).fill_null(scalar("?" * width))
    _, offsets, text = column.buffers()
    start = np.frombuffer(offsets, np.int32)[column.offset]
    return np.frombuffer(text, np.uint8, len(column) * width, start).reshape(-1, width)
