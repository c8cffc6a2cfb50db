"""The three kinds of column that a result holds: numbers, lists of numbers, and lists of items."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ufmine import _core
from ufmine.names import Names

if TYPE_CHECKING:
    import pyarrow as pa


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
    if isinstance(column, ItemLists):
        return _core.named_lists(column, names.values, sets)
    if isinstance(column, NumberLists):
        values = tuple(column.values.tolist())
        return [values[start:stop] for start, stop in pairwise(column.offsets.tolist())]
    numbers: list[Any] = column.tolist()
    return numbers


def to_arrow(column: Column, names: "pa.Array") -> "pa.Array":
    """A column as an Arrow array, with `names` in place of item ids."""
    # Imported late, since mining itself needs no Arrow.
    import pyarrow as pa
    import pyarrow.compute as pc

    from ufmine.buffers import number_array

    if isinstance(column, np.ndarray):
        return number_array(column)
    values = number_array(column.values)
    if isinstance(column, ItemLists):
        values = pc.take(names, values)
    return pa.LargeListArray.from_arrays(number_array(column.offsets), values)
