"""Between pyarrow and numpy.

pyarrow's own `array`, `scalar` and `to_numpy` import pandas, which takes longer than reading a
small file does. These go through the buffers instead.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def from_numpy(values: NDArray[Any]) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def from_strings(texts: Sequence[str]) -> Any:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.chunked_array([pa.Array.from_buffers(pa.string(), len(encoded), buffers)])


def scalars(*texts: str) -> list[Any]:
    return list(from_strings(texts))


def text_pieces(strings: Any) -> Iterator[bytes]:
    """The cells run together in UTF-8, some at a time."""
    for chunk in filter(len, strings.chunks):
        _, offsets, data = chunk.buffers()
        start, end = np.frombuffer(offsets, np.int32)[[chunk.offset, chunk.offset + len(chunk)]]
        yield bytes(memoryview(data or b"")[start:end])


def text_bytes(strings: Any) -> bytes:
    return b"".join(text_pieces(strings))


def to_numpy(column: Any, dtype: type[np.generic], blank: float) -> NDArray[Any]:
    """A ChunkedArray of numbers, with `blank` for each null."""
    if column.null_count:
        column = column.fill_null(from_numpy(np.array([blank], dtype))[0])
    parts = [
        np.frombuffer(chunk.buffers()[1], dtype, chunk.offset + len(chunk))[chunk.offset :]
        for chunk in column.chunks
        if len(chunk)
    ]
    return np.concatenate([np.empty(0, dtype), *parts])


def to_mask(truths: Any) -> NDArray[np.bool_]:
    return to_numpy(truths.cast(pa.uint8()), np.uint8, 0).view(np.bool_)


def encode(column: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """Each row's position among the distinct values (-1 for null), and those values."""
    chunks = column.dictionary_encode().chunks  # they share one dictionary
    codes = pa.chunked_array([chunk.indices for chunk in chunks], pa.int32())
    return to_numpy(codes, np.int32, -1), chunks[-1].dictionary.to_pylist() if chunks else []


def holds(strings: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(strings, pattern)).as_py())


def starting_with(strings: Any, letters: str) -> Any:
    """The distinct cells that begin with one of the letters."""
    return strings.filter(reduce(pc.or_, (pc.starts_with(strings, c) for c in letters))).unique()


def are_numbers(strings: Any) -> bool:
    return cast_or_none(strings, pa.float64()) is not None


def cast_or_none(strings: Any, kind: Any) -> Any:
    try:
        strings[:100].cast(kind)  # a cast that fails is slow, so fail on a few cells first
        return strings.cast(kind)
    except pa.ArrowInvalid:
        return None
