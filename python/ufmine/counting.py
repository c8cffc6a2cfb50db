"""The counts of given itemsets, and how sure they are."""

import copy
from collections.abc import Hashable, Iterable
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ufmine import _core
from ufmine.control import Progress, controlled
from ufmine.database import Database, as_database
from ufmine.errors import InputError
from ufmine.options import number
from ufmine.results.base import Result
from ufmine.results.columns import ItemLists

_Found = TypeVar("_Found", bound=Result)


def support_distribution(
    data: object, itemset: Iterable[Hashable], *, threads: int | None = None, progress: Progress = None
) -> NDArray[np.float64]:
    """The probability that exactly 0, 1, 2 ... transactions hold an itemset, up to all of them.

    Args:
        data: A `Database`, or a path, a frame or a matrix to make one from.
        itemset: The names of its items.
        threads: As for `mine`.
        progress: As for `mine`.

    Returns:
        An array of `len(db) + 1` probabilities. Those under 1e-30 may come out as 0.
    """
    db = as_database(data)
    items = db._names.ids("itemset", itemset if isinstance(itemset, Iterable) else [itemset])
    with controlled(threads, progress, None) as control:
        return _core.support_distribution(db._core, items, control)


def count(db: Database, itemsets: Any, threads: int | None, progress: Progress) -> NDArray[Any]:
    """What `Database.count` returns."""
    with controlled(threads, progress, None) as control:
        if not isinstance(itemsets, Result):
            return _core.count(db._core, _named_itemsets(db, itemsets), control)
        if "itemsets" not in itemsets.columns:
            raise InputError(f"count takes itemsets or range patterns, not {itemsets.noun}s")
        lists = _renumbered(db, itemsets._columns["itemsets"], itemsets._names.values)
        if "lower" not in itemsets.columns:
            return _core.count(db._core, lists, control)
        lower, upper = itemsets._columns["lower"].values, itemsets._columns["upper"].values
        return _core.count_ranges(db._core, (lists, lower, upper), control)


def with_intervals(found: _Found, level: float, threads: int | None, progress: Progress) -> _Found:
    """What `Itemsets.with_intervals` returns."""
    level, db = number("level", level), database_of(found, "intervals need the transactions")
    with controlled(threads, progress, None) as control:
        std, low, high = _core.spreads(db._core, found._columns["itemsets"], level, control)
    found = copy.copy(found)
    found._columns = found._columns | {"std": std, "low": low, "high": high}
    found.thresholds = found.thresholds | {"intervals": level}
    return found


def database_of(found: Result, need: str) -> Database:
    """The database that a result was mined from. A few of its rows are counted again, to be sure of that."""
    if found.database is None:
        raise InputError(f"{need}, and this result has none; read it with database= and the data that were mined")
    sample = found[np.linspace(0, len(found) - 1, min(len(found), 8), dtype=np.intp)]
    # A spreadsheet may have rounded the counts of a saved result.
    for row, recount in zip(sample._rows(), count(found.database, sample, None, False), strict=True):
        if not np.isclose(recount, row.count, rtol=1e-3, atol=5e-3):
            raise InputError(
                f"database= is not what was mined: {found._label(row)} has a count of {recount:g} there, "
                f"and of {row.count:g} in the result"
            )
    return found.database


def _named_itemsets(db: Database, itemsets: Any) -> ItemLists:
    if "itemsets" in getattr(itemsets, "columns", ()):
        itemsets = itemsets["itemsets"].to_list()
    rows = [itemsets] if isinstance(itemsets, str) else list(itemsets)
    for kind in set(map(type, rows)):
        if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
            raise InputError("count takes a list of itemsets, each a list of names, such as [['fever', 'cough']]")
    rows = [row if hasattr(row, "__len__") else list(row) for row in rows]
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int64)
    members = list(chain.from_iterable(rows))
    ids = {name: item for item, name in enumerate(dict.fromkeys(members))}
    return _renumbered(db, ItemLists(offsets, np.fromiter(map(ids.get, members), np.uint32, len(members))), list(ids))


def _renumbered(db: Database, lists: ItemLists, names: list[Any]) -> ItemLists:
    """Lists of `names` with the database's ids. An item that it lacks gets the id after its last."""
    if names is db._names.values:
        return lists
    lacking, by_name = len(db._names), db._names._ids
    ids = np.array([by_name.get(name, lacking) for name in names], np.uint32)
    if (ids == lacking).any():
        # The item 7 of a matrix is the item "7" once it has been in a text file.
        by_text = {str(name): item for name, item in by_name.items()}
        unmatched = np.flatnonzero(ids == lacking)
        ids[unmatched] = [by_text.get(str(names[item]), lacking) for item in unmatched]
    return ItemLists(lists.offsets, ids[lists.values])
