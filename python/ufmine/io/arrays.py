"""Databases from what is in memory and is no frame: records, matrices and sparse rows. None needs pyarrow."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io.loaded import Duplicates, Loaded, explaining
from ufmine.parallel import interruptibly
from ufmine.phrases import counted

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer[Any]]

_BLOCK_CELLS = 1 << 16


def from_records(records: Iterable[object], duplicates: Duplicates) -> Loaded:
    """From a collection of items for each transaction."""
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        raise InputError(f"records must be a sequence of transactions, not a {type(records).__name__}")
    with explaining(lambda row, item: f"row {row}, item {item!r}"):
        return Loaded(*_core.from_records(records, duplicates))


def from_csr(
    offsets: ArrayLike,
    item_ids: ArrayLike,
    probabilities: ArrayLike | None,
    items: Iterable[Hashable] | None,
    duplicates: Duplicates,
) -> Loaded:
    """From compressed sparse rows."""
    starts, ids = _integers("offsets", offsets), _integers("item_ids", item_ids)
    values = np.ones(len(ids)) if probabilities is None else _numbers("probabilities", probabilities, 1)
    lowest, highest = (int(ids.min()), int(ids.max())) if len(ids) else (0, -1)
    if lowest < 0:
        raise InputError(f"item_ids[{ids.argmin()}] is negative: {lowest}")
    if highest >= _core.MAX_ITEMS:
        raise InputError(f"item id {highest} is past the limit of {_core.MAX_ITEMS:,} items")
    names = item_names(range(highest + 1) if items is None else items)
    with explaining(lambda row, item: f"row {row}, item {names[item]!r}"):
        arrays = np.require(starts, np.int64, ["C", "A"]), unsigned(ids), np.require(values, np.float64, ["C", "A"])
        return Loaded(_core.Database(*arrays, len(names), duplicates), names)


def from_matrix(matrix: Any, items: Iterable[Hashable] | None, duplicates: Duplicates = "max") -> Loaded:
    """From a dense or a SciPy sparse matrix with a column for each item."""
    is_sparse = hasattr(matrix, "tocoo")
    if not is_sparse:
        matrix = _numbers("the matrix", matrix.filled(0) if hasattr(matrix, "filled") else matrix, 2)
    if matrix.ndim != 2:
        raise InputError(f"the matrix must have 2 dimensions, not {matrix.ndim}")
    rows, columns = matrix.shape
    if rows > _core.MAX_ROWS or columns > _core.MAX_ITEMS:
        raise InputError(f"{rows:,} x {columns:,} is past the limit of {_core.MAX_ROWS:,} x {_core.MAX_ITEMS:,}")
    names = item_names(range(columns) if items is None else items)
    if len(names) != columns:
        raise InputError(f"items has {counted(len(names), 'name')}, but the matrix has {counted(columns, 'column')}")
    with explaining(lambda row, item: f"row {row}, column {names[item]!r}"):
        if is_sparse:
            # SciPy would add up repeated entries on the way to rows, so they are taken as they stand.
            entries = matrix.tocoo()
            values = _numbers("the matrix", entries.data, 1)
            values = np.where(np.isnan(values), 0, values)
            row_ids, item_ids = entries.row.astype(np.uint32), entries.col.astype(np.uint32)
            return Loaded(from_entries(row_ids, item_ids, values, (rows, columns), duplicates), names)
        step = block_rows(columns, least=1)
        blocks = (np.require(matrix[start : start + step], np.float64, "A") for start in range(0, rows, step))
        return Loaded(_core.Database.from_blocks(blocks, (rows, columns)), names)


def from_entries(
    rows: Integers, item_ids: Integers, values: NDArray[Any], shape: tuple[int, int], duplicates: Duplicates
) -> _core.Database:
    """From entries in any order. The core reads them in place, so the arrays must be none that a user can change."""
    probabilities = np.require(values, np.float64, ["C", "A"])
    build = partial(_core.Database.from_entries, unsigned(rows), unsigned(item_ids), probabilities, shape, duplicates)
    return interruptibly(build, probabilities.nbytes)


def are_equal(one: Loaded, other: Loaded) -> bool:
    """Whether two databases hold the same transactions, in whatever order they list their items."""
    # The other's items take the ids that they have in the one, and a spare id if they are unknown there.
    ids, spare = {name: item for item, name in enumerate(one.names)}, len(one.names)
    moved = np.array([ids.get(name, spare) for name in other.names], np.uint32)
    offsets, items, probabilities = other.core.to_csr()
    renumbered = _core.Database(offsets, moved[items], probabilities, spare + 1, "max")
    pairs: Iterable[tuple[Any, Any]] = zip(one.core.to_csr(), renumbered.to_csr(), strict=True)
    return all(np.array_equal(own, theirs) for own, theirs in pairs)


def in_natural_order(names: list[Any]) -> tuple[list[Any], NDArray[np.uint32]]:
    """The names sorted as the core sorts them, and where each has gone."""
    order = _core.natural_order(names)
    return np.fromiter(names, object, len(names))[order].tolist(), ranks(order)


def ranks(order: Integers) -> NDArray[np.uint32]:
    """Where each position stands in an order of them."""
    moved = np.empty(len(order), np.uint32)
    moved[order] = np.arange(len(order), dtype=np.uint32)
    return moved


def block_rows(columns: int, *, least: int) -> int:
    """How many rows to convert at a time, so that they stay in cache. An odd number spreads over its sets."""
    return max(least, _BLOCK_CELLS // max(columns, 1)) | 1


def unsigned(ids: Integers) -> NDArray[np.uint32]:
    """Ids that are known to fit, as the core takes them."""
    return np.require(ids.view(np.uint32) if ids.dtype == np.int32 else ids, np.uint32, ["C", "A"])


def item_names(items: Iterable[Hashable]) -> list[Any]:
    """Names as plain Python objects, checked to be distinct."""
    if isinstance(items, str | set | frozenset) or not isinstance(items, Iterable):
        raise InputError(f"items must be a sequence of names, not a {type(items).__name__}")
    if isinstance(items, range):
        return list(items)
    given = items.to_pylist() if hasattr(items, "to_pylist") else items
    names: list[Any] = list(given)
    if any(issubclass(kind, np.generic) for kind in set(map(type, names))):
        names = [name.item() if isinstance(name, np.generic) else name for name in names]
    try:
        if len(set(names)) < len(names):
            raise InputError(f"two items are named {Counter(names).most_common(1)[0][0]!r}")
    except TypeError as error:
        raise InputError(f"items must be names: {error}") from None
    return names


def _numbers(what: str, given: Any, dimensions: int) -> NDArray[Any]:
    try:
        array = np.asarray(given)
        array = array.astype(np.float64) if array.dtype == object else array
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold numbers, in rows of one length: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must hold numbers, not {array.dtype}")
    if array.ndim != dimensions:
        raise InputError(f"{what} must have {counted(dimensions, 'dimension')}, not {array.ndim}")
    return array


def _integers(what: str, given: ArrayLike) -> Integers:
    array = _numbers(what, given, 1)
    if array.dtype.kind in "iu":
        return array
    if not np.all((array == np.floor(array)) & (np.abs(array.astype(np.float64)) < 2.0**62)):
        raise InputError(f"{what} must hold whole numbers")
    return array.astype(np.int64)
