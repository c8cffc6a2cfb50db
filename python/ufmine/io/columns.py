"""A table's columns, whatever they came from, seen in the two ways that matter: as numbers and as labels."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ufmine import _core
from ufmine.buffers import Cells, as_numpy, number_array, text_chunks
from ufmine.errors import InputError
from ufmine.io.arrays import Integers, in_natural_order, ranks
from ufmine.io.guarding import unguard_cells
from ufmine.io.labels import Labels, is_text, labels_of, trimmed_labels
from ufmine.io.loaded import not_a_probability
from ufmine.parallel import run_all

TEXT = -np.inf
"""Stands among a column's numbers for a cell that holds something else. An empty cell is NaN."""

_PROFILE_CELLS = 4096
_BYTES_IN_A_CELL = 16

_View = TypeVar("_View")


class _cached(Generic[_View]):
    """`functools.cached_property` without its lock, by which Python 3.11 works out only one column at a time."""

    def __init__(self, compute: Callable[[Any], _View]) -> None:
        self._compute = compute

    def __get__(self, column: Any, _: type) -> _View:
        view = vars(column)[self._compute.__name__] = self._compute(column)
        return view


class Column:
    """A column of Arrow data. Cells of a text file are `typed_by_hand`: the spaces around them mean nothing."""

    def __init__(self, name: Hashable, cells: Cells, *, typed_by_hand: bool = False) -> None:
        self.name = name
        self.cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
        self.typed_by_hand = typed_by_hand

    @_cached
    def numbers(self) -> NDArray[Any]:
        """Every cell as a number, NaN or `TEXT`."""
        return _numbers(self.cells)

    @_cached
    def holds(self) -> Literal["nothing", "fractions", "truths", "numbers", "text"]:
        """What the column is for, judged on cells from all over it. A stray cell is caught when it is read."""
        rows = len(self.cells)
        step = rows // _PROFILE_CELLS | 1
        spread = self.numbers if step == 1 else self.take(np.arange(0, rows, step)).numbers
        if np.isnan(spread).all():
            spread = self.numbers
        filled = spread[~np.isnan(spread)]
        if not len(filled):
            return "nothing"
        are_text = filled == TEXT
        if ((filled > 0) & (filled < 1)).any() and are_text.mean() <= 0.9:
            return "fractions"
        if are_text.mean() > 0.5:
            return "text"
        return "truths" if ((filled == 0) | (filled == 1) | are_text).all() else "numbers"

    @property
    def holds_probabilities(self) -> bool:
        """Whether the column could be an item of a wide table."""
        return self.holds in ("nothing", "fractions", "truths")

    @property
    def holds_lists(self) -> bool:
        """Whether the cells are of one of Arrow's types for lists."""
        return hasattr(self.cells.type, "value_field")

    def members(self) -> tuple[Integers, "Column"]:
        """The length of each list, and a column of all their members. A null is an empty list."""
        lengths = pc.list_value_length(self.cells).cast(pa.int64()).fill_null(number_array([0])[0])
        return as_numpy(lengths), plain_column(self.name, pc.list_flatten(self.cells))

    @_cached
    def labels(self) -> Labels:
        """Every cell as a label."""
        if self.typed_by_hand:
            return trimmed_labels(self.cells)
        try:
            return labels_of(self.cells)
        except pa.ArrowNotImplementedError:
            raise InputError(f"column {self.name!r} holds {self.cells.type}, which cannot name anything") from None

    @property
    def repeats(self) -> bool:
        """Whether two cells hold the same label."""
        return bool(len(self.labels.values) < np.count_nonzero(self.labels.codes >= 0))

    def items(self) -> tuple[list[Any], NDArray[np.uint32]]:
        """The distinct labels as the names of items, in their order, and each label's id among them."""
        values = self.labels.values
        if pa.types.is_integer(values.type):
            order = as_numpy(values).argsort()
            return as_numpy(values)[order].tolist(), ranks(order)
        names = values.to_pylist()
        return in_natural_order(unguard_cells(names) if self.typed_by_hand else names)

    def take(self, rows: Integers) -> "Column":
        """The cells in some rising rows. Arrow's own `take` would first copy all chunks into one."""
        starts = np.cumsum([0, *map(len, self.cells.chunks)])
        shares = zip(self.cells.chunks, starts, np.split(rows, np.searchsorted(rows, starts[1:-1])), strict=False)
        pieces = [chunk.take(number_array(own - start)) for chunk, start, own in shares if len(own)]
        return Column(self.name, pa.chunked_array(pieces, self.cells.type), typed_by_hand=self.typed_by_hand)

    def entries(self) -> tuple[Integers, NDArray[Any]]:
        """The rows in which the column is neither 0 nor empty, and its numbers there."""
        rows = np.flatnonzero((self.numbers != 0) & ~np.isnan(self.numbers))
        return rows, self.numbers[rows]

    def excerpt(self, row: int) -> str:
        """The start of a cell, for a message."""
        return repr(str(self.cells[row].as_py())[:60])

    def fault(self, row: int) -> str:
        """Why a cell is no probability."""
        if self.numbers[row] == TEXT:
            return f"{self.excerpt(row)} is not a probability"
        return "the probability is missing" if np.isnan(self.numbers[row]) else not_a_probability(self.numbers[row])


@dataclass
class Table:
    """Columns of one length."""

    columns: list[Column]
    rows: int
    place: Callable[[int], str] = "row {}".format
    """What the user calls a row."""
    index: tuple[Column, ...] = ()
    """Columns of a pandas index, which may play a part in a long table and are never items."""

    def prepare(self, *, labels: Iterable[Column | None] = (), numbers: Iterable[Column | None] = ()) -> None:
        """Work out these views of these columns side by side."""
        views = [(column, "labels") for column in labels] + [(column, "numbers") for column in numbers]
        missing = [(column, view) for column, view in views if column and view not in vars(column)]
        # With a spare thread, no core idles while the last of a long table's three columns is done.
        threads = pa.cpu_count() + 1
        run_all([partial(getattr, *view) for view in missing], _BYTES_IN_A_CELL * self.rows * len(missing), threads)

    def empty_rows(self, numeric: Column) -> Integers:
        """The rows of a text file with nothing in any cell. The search starts from the gaps in a column of numbers."""
        empty = np.flatnonzero(np.isnan(numeric.numbers))
        for column in self.columns:
            if len(empty):
                empty = empty[column.take(empty).labels.codes < 0]
        return empty

    def without(self, rows: Integers) -> "Table":
        """The other rows, which the user calls what they were called before."""
        if not len(rows):
            return self
        kept = np.delete(np.arange(self.rows), rows)
        return Table([column.take(kept) for column in self.columns], len(kept), lambda row: self.place(int(kept[row])))


def _decoded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells in a plain type, since few of Arrow's functions take dictionaries or string views."""
    if pa.types.is_dictionary(cells.type) and cells.num_chunks:
        chunks = [_decoded(pa.chunked_array([chunk.dictionary])).take(chunk.indices) for chunk in cells.chunks]
        return pa.chunked_array([piece for chunk in chunks for piece in chunk.chunks], chunks[0].type)
    return cells.cast(pa.large_string()) if cells.type == pa.string_view() else cells


def plain_column(name: Hashable, cells: Cells) -> Column:
    """A column from Arrow data of any encoding."""
    return Column(name, _decoded(Column(name, cells).cells))


def _numbers(cells: pa.ChunkedArray) -> NDArray[Any]:
    kind = cells.type
    if is_text(kind) or pa.types.is_decimal(kind):  # Arrow's own cast of a decimal to a float can be a bit off.
        return _core.cell_values(text_chunks(cells))
    if not (pa.types.is_boolean(kind) or pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        return np.where(as_numpy(cells.is_null()), np.nan, TEXT)
    if cells.null_count:
        cells = cells.cast(pa.float64(), safe=False).fill_null(number_array([np.nan])[0])
    return as_numpy(cells)
