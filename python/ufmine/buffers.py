"""Between Arrow, numpy and the core, straight from buffers.

pyarrow's own `array`, `scalar` and `to_numpy` import pandas, which takes longer than most searches.
"""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

Cells: TypeAlias = pa.Array | pa.ChunkedArray


def number_array(numbers: ArrayLike, is_valid: NDArray[np.bool_] | None = None) -> pa.Array:
    """Numbers as an Arrow array, which shares the memory of a numpy array."""
    array = np.ascontiguousarray(numbers)
    validity = None if is_valid is None else pa.py_buffer(np.packbits(is_valid, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [validity, pa.py_buffer(array)])


def text_array(texts: list[str]) -> pa.Array:
    """Python's strings as an Arrow array."""
    joined = "".join(texts)
    lengths = map(len, texts) if joined.isascii() else map(len, map(str.encode, texts))
    return packed_texts(np.append(0, np.fromiter(lengths, np.int64, len(texts)).cumsum()), joined.encode())


def packed_texts(offsets: NDArray[np.int64], text: bytes | NDArray[np.uint8]) -> pa.Array:
    """The strings between offsets into UTF-8, as an Arrow array."""
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))


def as_numpy(cells: Cells) -> NDArray[Any]:
    """Numbers or truths, of which none is null."""
    if pa.types.is_boolean(cells.type):
        return as_numpy(cells.cast(pa.uint8())).view(bool)
    chunks = number_chunks(cells)
    return chunks[0] if len(chunks) == 1 else np.concatenate([np.empty(0, cells.type.to_pandas_dtype()), *chunks])


def looked_up(table: NDArray[Any], positions: NDArray[Any]) -> NDArray[Any]:
    """`table.take(positions)`, for which numpy would first copy the positions into 64 bits."""
    return as_numpy(number_array(table).take(number_array(positions)))


def number_chunks(cells: Cells) -> list[NDArray[Any]]:
    """A view of each chunk of numbers, of which none is null."""
    kind = np.dtype(cells.type.to_pandas_dtype())
    views = (np.frombuffer(c.buffers()[1], kind, len(c), c.offset * kind.itemsize) for c in _chunks(cells))
    return [np.require(view, requirements="A") for view in views]


def text_chunks(cells: Cells) -> list[tuple[NDArray[np.int32], NDArray[np.uint8]]]:
    """The offsets and the bytes of each chunk of text, as the core takes them. A null is empty."""
    chunks = [chunk if chunk.type == pa.string() else chunk.cast(pa.string()) for chunk in _chunks(cells)]
    chunks = [chunk.fill_null(text_array([""]).cast(pa.string())[0]) if chunk.null_count else chunk for chunk in chunks]
    return [
        (np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset), np.frombuffer(data or b"", np.uint8))
        for chunk in chunks
        for _, offsets, data in [chunk.buffers()]
    ]


def _chunks(cells: Cells) -> list[pa.Array]:
    return [chunk for chunk in (cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]) if len(chunk)]
