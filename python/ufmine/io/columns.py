"""A table's columns, whatever they came from, seen in the two ways that matter: as numbers and as labels."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io.arrays import Integers
from ufmine.io.loaded import not_a_probability
from ufmine.io.output import unguard_cell

TEXT = -np.inf
"""Stands among a column's numbers for a cell that holds something else. An empty cell is NaN."""

_PROFILE_CELLS = 4096


class Labels(NamedTuple):
    """A column as positions among its distinct values, in the order of first sight. An empty cell is -1."""

    codes: Integers
    values: pa.Array


class Column:
    """A column of Arrow data. Cells of a text file are `typed_by_hand`: the spaces around them mean nothing."""

    def __init__(self, name: Hashable, cells: pa.Array | pa.ChunkedArray, *, typed_by_hand: bool = False) -> None:
        self.name = name
        self.cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
        self.typed_by_hand = typed_by_hand

    @cached_property
    def numbers(self) -> NDArray[Any]:
        """Every cell as a number, NaN or `TEXT`."""
        return _numbers(self.cells)

    @cached_property
    def holds(self) -> Literal["nothing", "fractions", "truths", "numbers", "text"]:
        """What the column is for, judged on cells from all over it. A stray cell is caught when it is read."""
        rows = len(self.cells)
        step = rows // _PROFILE_CELLS | 1
        spread = (
            self.numbers if step == 1 else _numbers(pa.chunked_array([_taken(self.cells, np.arange(0, rows, step))]))
        )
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

    @cached_property
    def labels(self) -> Labels:
        """Every cell as a label."""
        if self.typed_by_hand:
            codes, firsts = _core.cell_labels(_buffers(self.cells))
            return Labels(codes, pc.utf8_trim_whitespace(_taken(self.cells, firsts)))
        try:
            return _encoded(_as_labels(self.cells))
        except pa.ArrowNotImplementedError:
            raise InputError(f"column {self.name!r} holds {self.cells.type}, which cannot name anything") from None

    @property
    def repeats(self) -> bool:
        """Whether two cells hold the same label."""
        return bool(len(self.labels.values) < np.count_nonzero(self.labels.codes >= 0))

    def names(self) -> list[Any]:
        """The distinct labels as the names of items."""
        names: list[Any] = self.labels.values.to_pylist()
        return [unguard_cell(name) for name in names] if self.typed_by_hand else names

    def entries(self) -> tuple[Integers, NDArray[Any]]:
        """The rows in which the column is neither 0 nor empty, and its numbers there."""
        rows = np.flatnonzero((self.numbers != 0) & ~np.isnan(self.numbers))
        return rows, self.numbers[rows]

    def fault(self, row: int) -> str:
        """Why a cell is no probability."""
        if self.numbers[row] == TEXT:
            return f"{str(self.cells[row].as_py())[:60]!r} is not a probability"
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


def is_text(kind: pa.DataType) -> bool:
    """Whether a type is one of Arrow's three for strings."""
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _decoded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells in a plain type, since few of Arrow's functions take dictionaries or string views."""
    if pa.types.is_dictionary(cells.type) and cells.num_chunks:
        chunks = [_decoded(pa.chunked_array([chunk.dictionary])).take(chunk.indices) for chunk in cells.chunks]
        return pa.chunked_array([piece for chunk in chunks for piece in chunk.chunks], chunks[0].type)
    return cells.cast(pa.large_string()) if cells.type == pa.string_view() else cells


def plain_column(name: Hashable, cells: pa.Array | pa.ChunkedArray) -> Column:
    """A column from Arrow data of any encoding."""
    return Column(name, _decoded(Column(name, cells).cells))


def _buffers(cells: pa.ChunkedArray) -> list[tuple[NDArray[np.int32], NDArray[np.uint8]]]:
    """Text as the core takes it."""
    chunks = [(chunk.fill_null("") if chunk.null_count else chunk) for chunk in cells.chunks if len(chunk)]
    chunks = [chunk if chunk.type == pa.string() else chunk.cast(pa.string()) for chunk in chunks]
    return [
        (np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset), np.frombuffer(data or b"", np.uint8))
        for chunk in chunks
        for _, offsets, data in [chunk.buffers()]
    ]


def _taken(cells: pa.ChunkedArray, rows: Integers) -> pa.Array:
    """The cells in some rising rows. Arrow's own `take` would first copy all chunks into one."""
    starts = np.cumsum([0, *map(len, cells.chunks)])
    shares = zip(cells.chunks, starts, np.split(rows, np.searchsorted(rows, starts[1:-1])), strict=False)
    pieces = [chunk.take(own - start) for chunk, start, own in shares if len(own)]
    return pa.chunked_array(pieces, cells.type).combine_chunks()


def _numbers(cells: pa.ChunkedArray) -> NDArray[Any]:
    kind = cells.type
    if is_text(kind):
        return _core.cell_values(_buffers(cells))
    if pa.types.is_decimal(kind):
        return _numbers(cells.cast(pa.string()))  # Arrow's own cast to float can be a bit off.
    if pa.types.is_boolean(kind) or pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return np.asarray((cells.cast(pa.float64(), safe=False) if cells.null_count else cells).to_numpy())
    return np.where(cells.is_null().to_numpy(), np.nan, TEXT)


def _as_labels(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whole numbers that a missing value has turned into floats are whole numbers again."""
    if not pa.types.is_floating(cells.type):
        return cells
    cells = cells.cast(pa.float64())
    cells = pc.if_else(pc.is_nan(cells), None, cells)
    is_whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
    return cells.cast(pa.int64()) if pc.all(is_whole, min_count=0).as_py() else cells


def _encoded(cells: pa.ChunkedArray) -> Labels:
    if cells.null_count == len(cells):
        return Labels(np.full(len(cells), -1, np.int32), pa.array([], pa.string()))
    chunks = cells.dictionary_encode().chunks
    codes = pa.chunked_array([chunk.indices for chunk in chunks])
    return Labels((codes.fill_null(-1) if codes.null_count else codes).to_numpy(), chunks[-1].dictionary)
