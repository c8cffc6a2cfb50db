"""Cells as labels: a code for each cell, and the distinct values that the codes stand for."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ufmine import _core
from ufmine.buffers import as_numpy, number_array, number_chunks, packed_texts, text_array, text_chunks
from ufmine.io.arrays import Integers

_SLOTS_FOR_EACH_CELL = 4
"""Integers index a table of their whole range, if it is no larger than this."""


class Labels(NamedTuple):
    """A column as positions among its distinct values, in the order of first sight. An empty cell is -1."""

    codes: Integers
    values: pa.Array

    @classmethod
    def from_core(cls, codes: Integers, offsets: NDArray[np.int64], text: NDArray[np.uint8]) -> "Labels":
        """Labels of text, as the core gives them."""
        return cls(codes, packed_texts(offsets, text))


def is_text(kind: pa.DataType) -> bool:
    """Whether a type is one of Arrow's three for strings."""
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def trimmed_labels(cells: pa.ChunkedArray) -> Labels:
    """The cells of a text file, where the spaces around them mean nothing."""
    return Labels.from_core(*_core.cell_labels(text_chunks(cells), trim=True))


def labels_of(cells: pa.ChunkedArray) -> Labels:
    """Typed cells as they are. Only a null or a NaN is empty."""
    if pa.types.is_floating(cells.type):
        cells = _whole_again(cells.cast(pa.float64()))
    if cells.null_count == len(cells):
        return Labels(np.full(len(cells), -1, np.int32), text_array([]))
    if not cells.null_count:
        return _encoded(cells)
    codes, filled = np.full(len(cells), -1, np.int32), _encoded(cells.drop_null())
    codes[as_numpy(cells.is_valid())] = filled.codes
    return Labels(codes, filled.values)


def _whole_again(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whole numbers that a missing value has turned into floats are whole numbers again."""
    cells = pc.if_else(pc.is_nan(cells), None, cells)
    is_whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
    return cells.cast(pa.int64()) if pc.all(is_whole, min_count=0).as_py() else cells


def _encoded(cells: pa.ChunkedArray) -> Labels:
    """The core is several times as fast as Arrow, for the cells that it takes."""
    if is_text(cells.type) and cells.get_total_buffer_size() < 2**31:
        return Labels.from_core(*_core.cell_labels(text_chunks(cells), trim=False))
    if pa.types.is_integer(cells.type):
        lowest, highest = pc.min_max(cells).as_py().values()
        if highest - lowest < _SLOTS_FOR_EACH_CELL * len(cells) and highest < 2**63:
            codes, values = _core.integer_labels(number_chunks(cells.cast(pa.int64())), (lowest, highest))
            return Labels(codes, number_array(values))
    chunks = cells.dictionary_encode().chunks
    return Labels(as_numpy(pa.chunked_array([chunk.indices for chunk in chunks])), chunks[-1].dictionary)
