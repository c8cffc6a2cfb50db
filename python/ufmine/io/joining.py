"""Lines of text from Arrow columns, for the writers of databases and of results."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ufmine.buffers import number_array, text_array
from ufmine.io.arrays import Integers

_NOTHING, _POINT_ZERO = text_array(["", ".0"])


def glued(*parts: pa.Array | str) -> pa.Array:
    """For each row, its cells and the fixed pieces of text, end to end."""
    cells = (text_array([part])[0] if isinstance(part, str) else part for part in parts)
    return pc.binary_join_element_wise(*cells, _NOTHING)


def joined(offsets: Integers, cells: pa.Array, separator: str) -> pa.Array:
    """For each row, the cells between two offsets, with a separator between them."""
    return pc.binary_join(pa.LargeListArray.from_arrays(number_array(offsets), cells), text_array([separator])[0])


def plain_numbers(numbers: NDArray[np.number]) -> pa.Array:
    """Each number in its shortest exact spelling."""
    return number_array(numbers).cast(pa.large_string())


def typed_numbers(numbers: NDArray[np.number]) -> pa.Array:
    """The same with `1.0` for a float, or readers that guess a column's type from its first rows would go wrong."""
    cells = plain_numbers(numbers)
    if numbers.dtype.kind == "f" and (numbers == np.floor(numbers)).any():
        return glued(cells, pc.if_else(pc.ascii_is_decimal(cells), _POINT_ZERO, _NOTHING))
    return cells


def as_bytes(lines: pa.Array) -> pa.Buffer:
    """The text of all lines that `glued` made."""
    _, offsets, text = lines.buffers()
    return text[: int(np.frombuffer(offsets, np.int64)[len(lines)])] if len(lines) else pa.py_buffer(b"")
