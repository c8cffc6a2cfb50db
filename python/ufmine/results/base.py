"""What itemsets, range patterns and rules share.

A result is a few flat columns, and makes no Python object for a row until asked. A subclass says how a row
prints; it keeps this constructor, by which results are also sliced and read back.
"""

import copy
import operator
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ufmine.database import Database
from ufmine.extras import needs_extra
from ufmine.io.output import PathLike, refuse_to_replace, replacing
from ufmine.names import Names
from ufmine.parallel import in_parallel
from ufmine.results import columns, display
from ufmine.results.columns import Column, ItemLists
from ufmine.results.formats import Format, choose_format

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from matplotlib.axes import Axes


_BATCH_ROWS = 32_768
_Converted = TypeVar("_Converted")


class Result:
    """A table of patterns or rules, in one fixed order.

    Attributes:
        transactions: The number of transactions that were mined, or None if a saved file did not tell.
        thresholds: The options that chose the rows, by name.
        database: The `Database` that was mined, or None for a result read from a file.
        stats: What the algorithm counted on its way, or None.
    """

    noun: ClassVar[str]
    """What one row is, such as "itemset"."""
    _shown: ClassVar[tuple[str, ...]]
    """The columns of numbers that a printed table shows beside each row's label, where the result has them."""
    _items_are_sets: ClassVar[bool] = True
    """False if other columns run in step with the items, which are then tuples."""

    def __init__(
        self,
        data: Mapping[str, Column],
        names: Names,
        *,
        transactions: int | None,
        thresholds: Mapping[str, Any],
        database: Database | None = None,
        stats: Any = None,
    ) -> None:
        # `Any`, since a subclass knows which kind of column stands under each of its names.
        self._columns: dict[str, Any] = dict(data)
        self._names = names
        self.transactions = transactions
        self.thresholds = {name: value for name, value in thresholds.items() if value is not None}
        self.database = database
        self.stats = stats

    def _label(self, row: Any) -> str:
        """A row in words. Its items are tuples here; `display.item_text` spells each."""
        raise NotImplementedError

    def _remark(self) -> str:
        """What else the summary should say, such as why the result is empty."""
        return ""

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self._columns)

    @property
    def min_count(self) -> float | None:
        """The threshold as a number of transactions, in whichever form it was given."""
        if "min_support" in self.thresholds and self.transactions is not None:
            return float(self.thresholds["min_support"] * self.transactions)
        return self.thresholds.get("min_count")

    @property
    def min_support(self) -> float | None:
        """The threshold as a fraction of the transactions, in whichever form it was given."""
        if "min_count" in self.thresholds and self.transactions:
            return float(self.thresholds["min_count"] / self.transactions)
        return self.thresholds.get("min_support")

    def __len__(self) -> int:
        return len(self._columns["support"])

    def __iter__(self) -> Iterator[Any]:
        """The rows as named tuples. A space in a column's name becomes an underscore."""
        return self._rows(sets=self._items_are_sets)

    def _rows(self, *, sets: bool = False) -> Iterator[Any]:
        row_type = _row_type(tuple(self._columns))
        for batch in self._batches():
            cells = [columns.to_python(column, self._names, sets=sets) for column in batch._columns.values()]
            yield from map(row_type._make, zip(*cells, strict=True))

    def _batches(self) -> Iterator[Self]:
        """Runs of rows; at least one, even if it is empty."""
        return (self[start : start + _BATCH_ROWS] for start in range(0, len(self) or 1, _BATCH_ROWS))

    def _map_batches(self, convert: Callable[[Self], _Converted]) -> Iterator[_Converted]:
        """Each batch converted, in order, on all cores."""
        return in_parallel(convert, self._batches()) if len(self) > _BATCH_ROWS else iter([convert(self)])

    @overload
    def __getitem__(self, key: int | str) -> Any: ...
    @overload
    def __getitem__(self, key: slice | list[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, key: int | str | slice | list[int] | NDArray[Any]) -> Any:
        """A row by its position, a column by its name, or the rows at a slice, a mask or a list of positions."""
        if isinstance(key, str):
            if key not in self._columns:
                raise KeyError(f"no column {key!r}; the columns are {', '.join(self._columns)}")
            column = self._columns[key]
            if isinstance(column, np.ndarray):
                return column.copy()
            return columns.to_python(column, self._names, sets=self._items_are_sets)
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"no row {key} in {len(self)} rows")
            position = operator.index(key) % len(self)
            return next(iter(self[position : position + 1]))
        part = copy.copy(self)
        if isinstance(key, slice) and key.step is None:
            start, stop, _ = key.indices(len(self))
            part._columns = {name: columns.cut(data, start, max(start, stop)) for name, data in self._columns.items()}
        else:
            rows = np.arange(len(self))[key]
            part._columns = {name: columns.take(data, rows) for name, data in self._columns.items()}
        return part

    def __eq__(self, other: object) -> bool:
        """Whether two results have the same columns and the same rows, in the same order."""
        if not isinstance(other, Result):
            return NotImplemented
        if (self.columns, len(self)) != (other.columns, len(other)):
            return False
        ids = {name: item for item, name in enumerate(other._names.values)}
        other_ids = np.array([ids.get(name, -1) for name in self._names.values], np.int64)
        for mine, theirs in zip(self._columns.values(), other._columns.values(), strict=True):
            if isinstance(mine, tuple):
                if not np.array_equal(mine[0], theirs.offsets):
                    return False
                mine, theirs = other_ids[mine.values] if isinstance(mine, ItemLists) else mine[1], theirs.values
            if not np.array_equal(mine, theirs, equal_nan=True):
                return False
        return True

    def __repr__(self) -> str:
        return "\n".join([display.summary(self), *display.lines(self, display.REPR_ROWS)])

    def _repr_html_(self) -> str:
        return display.html(self)

    def to_arrow(self) -> "pa.Table":
        """The result as an Arrow table, in which sets of items are lists."""
        import pyarrow as pa

        return pa.Table.from_batches(self._arrow_batches())

    def _arrow_batches(self) -> Iterator["pa.RecordBatch"]:
        import pyarrow as pa

        def convert(batch: Self) -> pa.RecordBatch:
            arrays = [columns.to_arrow(column, self._names.arrow) for column in batch._columns.values()]
            return pa.RecordBatch.from_arrays(arrays, names=self.columns)

        return self._map_batches(convert)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def to_pandas(self) -> "pd.DataFrame":
        """The result as a pandas frame, in which sets of items are frozensets."""
        with needs_extra("pandas"):
            import pandas as pd

        data = {name: self[name] for name in self._columns}
        lists = {name: np.fromiter(rows, object, len(self)) for name, rows in data.items() if isinstance(rows, list)}
        return pd.DataFrame(data | lists, copy=False)

    def write(self, path: PathLike, *, format: Format | None = None) -> None:
        """Write the result to a file that `ufmine.read_result` reads back.

        Args:
            path: Its extension names the format: `.csv`, `.tsv`, `.jsonl`, `.parquet`, or `.txt` for SPMF's.
                A further `.gz` compresses it. An older file is replaced only once the new one is complete.
            format: The format, whatever the extension.
        """
        from ufmine.results.writing import write

        format = choose_format(path, format)
        refuse_to_replace(path, () if self.database is None else self.database._files)
        with replacing(path) as file:
            write(self, file, format)

    def plot(self, kind: str | None = None, **options: Any) -> "Axes":
        """Draw the result with matplotlib, and return the axes.

        Args:
            kind: For itemsets "bars" (the default), "lift" or "distribution"; for rules "scatter" (the default) or
                "graph"; for range patterns "ranges".
            options: Those of the function of that name in `ufmine.plot`, such as `top=` or `ax=`.
        """
        from ufmine import plot

        return plot.draw(self, kind, **options)


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    def reduce(row: tuple[Any, ...]) -> Any:
        return _row, (names, tuple(row))  # Pickle could not find this class by its name.

    fields = namedtuple("Row", [name.replace(" ", "_") for name in names], rename=True)  # type: ignore[misc]
    return type("Row", (fields,), {"__slots__": (), "__reduce__": reduce})


def _row(names: tuple[str, ...], cells: tuple[Any, ...]) -> Any:
    return _row_type(names)._make(cells)
