"""Arrow arrays straight from buffers. `pyarrow.array` imports pandas, which takes longer than most searches."""

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike


def number_array(numbers: ArrayLike) -> pa.Array:
    """Numbers as an Arrow array, which shares the memory of a numpy array."""
    array = np.ascontiguousarray(numbers)
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, pa.py_buffer(array)])


def text_array(texts: list[str]) -> pa.Array:
    """Python's strings as an Arrow array."""
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))
