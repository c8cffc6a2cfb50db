"""Frames as tables. pandas comes in by its own door, as its sparse columns, names and index would not survive Arrow."""

import sys
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ufmine.errors import InputError
from ufmine.io.arrays import Integers, in_natural_order
from ufmine.io.columns import Column, Table, plain_column
from ufmine.io.labels import Labels


def as_table(frame: Any) -> Table:
    """A pandas frame, a dict of columns, a structured array, or anything with the Arrow stream protocol."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame):
        index = [
            frame.index.get_level_values(level) for level, name in enumerate(frame.index.names) if name is not None
        ]
        columns = [_pandas_column(name, series) for name, series in frame.items()]
        return Table(columns, len(frame), index=tuple(_pandas_column(level.name, level) for level in index))
    if isinstance(frame, np.ndarray) and frame.dtype.names:
        frame = {name: frame[name] for name in frame.dtype.names}
    try:
        if isinstance(frame, dict):
            return from_arrow(pa.table(list(frame.values()), names=[""] * len(frame)), list(frame))
        if hasattr(frame, "__arrow_c_stream__"):
            return from_arrow(pa.RecordBatchReader.from_stream(frame).read_all())
    except (pa.ArrowException, TypeError) as error:
        raise InputError(f"this {type(frame).__name__} is not a table: {error}") from None
    raise InputError(f"expected a pandas, polars or Arrow table, not a {type(frame).__name__}")


def from_arrow(table: pa.Table, names: list[Hashable] | None = None) -> Table:
    """An Arrow table, in which pandas may have stored its index."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = [plain_column(*column) for column in zip(names or table.column_names, table.columns, strict=True)]
    return Table(
        [column for column in columns if column.name not in index],
        table.num_rows,
        index=tuple(column for column in columns if column.name in index),
    )


class SparseColumn(Column):
    """A sparse pandas column of absent items, which is made dense only if its part in the table is in doubt."""

    typed_by_hand = False

    def __init__(self, name: Hashable, array: Any) -> None:
        self.name = name
        self._array = array

    @cached_property
    def cells(self) -> pa.ChunkedArray:
        return pa.chunked_array([np.asarray(self._array)])

    def entries(self) -> tuple[Integers, NDArray[Any]]:
        values = self._array.sp_values
        return self._array.sp_index.to_int_index().indices, np.where(np.isnan(values), 0, values)


class _ObjectColumn(Column):
    """Python objects of mixed types, or of one that Arrow lacks."""

    def __init__(self, name: Hashable, series: Any) -> None:
        try:
            codes, distinct = series.factorize()
        except TypeError:
            raise InputError(f"column {name!r} holds collections; give it to Database.from_records") from None
        self._names = [value.item() if isinstance(value, np.generic) else value for value in distinct]
        texts = pa.array([str(value) for value in self._names], pa.string())
        super().__init__(name, texts.take(pa.array(codes, mask=codes < 0)))
        self.labels = Labels(codes, texts)

    def items(self) -> tuple[list[Any], NDArray[np.uint32]]:
        return in_natural_order(self._names)


def _pandas_column(name: Hashable, series: Any) -> Column:
    array = series.array
    if hasattr(array, "sp_index"):
        is_absent = array.sp_values.dtype.kind in "biuf" and (array.isna().fill_value or not array.fill_value)
        return SparseColumn(name, array) if is_absent else _pandas_column(name, series.sparse.to_dense())
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return _ObjectColumn(name, series)
    holds_tuples = pa.types.is_list(cells.type) and isinstance(next(iter(series.dropna()), None), tuple)
    return _ObjectColumn(name, series) if holds_tuples else plain_column(name, cells)
