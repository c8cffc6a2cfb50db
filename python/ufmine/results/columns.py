"""The three kinds of column that a result holds: numbers, lists of numbers, and lists of items.

They reach Arrow through their buffers, since `pyarrow.array` imports pandas, which takes longer than most searches.
"""

from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ufmine.names import Names


class ItemLists(NamedTuple):
    """Row `r` holds the item ids from `offsets[r]` up to `offsets[r + 1]`. The core takes this as it is."""

    offsets: NDArray[np.int64]
    values: NDArray[np.uint32]


class NumberLists(NamedTuple):
    """Row `r` holds the numbers from `offsets[r]` up to `offsets[r + 1]`."""

    offsets: NDArray[np.int64]
    values: NDArray[np.float64]


Column: TypeAlias = NDArray[Any] | ItemLists | NumberLists


def take(column: Column, rows: NDArray[np.intp]) -> Column:
    """The rows of a column at these positions."""
    if isinstance(column, np.ndarray):
        return column[rows]
    starts = column.offsets[rows]
    lengths = column.offsets[rows + 1] - starts
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    values: NDArray[Any] = column.values[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])]
    return type(column)(offsets, values)


def cut(column: Column, start: int, stop: int) -> Column:
    """A run of a column's rows, which shares its values."""
    if isinstance(column, np.ndarray):
        return column[start:stop]
    offsets = column.offsets[start : stop + 1]
    values: NDArray[Any] = column.values[offsets[0] : offsets[-1]]
    return type(column)(offsets - offsets[0], values)


def to_python(column: Column, names: Names, *, sets: bool) -> list[Any]:
    """A Python object for each row: a number or a tuple, or with `sets` a frozenset for a list of items."""
    values: list[Any] = (column if isinstance(column, np.ndarray) else column.values).tolist()
    if isinstance(column, np.ndarray):
        return values
    if isinstance(column, ItemLists):
        values = [names.values[item] for item in values]
    collect = frozenset if sets and isinstance(column, ItemLists) else tuple
    return [collect(values[start:stop]) for start, stop in pairwise(column.offsets.tolist())]


def to_arrow(column: Column, names: pa.Array) -> pa.Array:
    """A column as an Arrow array, with `names` in place of item ids."""
    if isinstance(column, np.ndarray):
        return pa.Array.from_buffers(pa.from_numpy_dtype(column.dtype), len(column), [None, pa.py_buffer(column)])
    values = to_arrow(column.values, names)
    if isinstance(column, ItemLists):
        values = names.take(values)
    return pa.LargeListArray.from_arrays(to_arrow(column.offsets, names), values)
