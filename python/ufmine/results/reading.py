"""Results from files.

Invariant: a result that was read is as sound as one that was mined. The item ids of each list rise, and the
number of transactions is known for certain or not at all.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ufmine import _core
from ufmine.buffers import looked_up
from ufmine.database import Database
from ufmine.errors import InputError
from ufmine.io.arrays import in_natural_order
from ufmine.io.content import Source, opened
from ufmine.names import Names
from ufmine.options import number, whole_number
from ufmine.results.base import Result
from ufmine.results.columns import ItemLists, NumberLists
from ufmine.results.itemsets import Itemsets
from ufmine.results.parsing import ITEM_COLUMNS, NO_COLUMNS, NamedLists, Place, Stored, parse, require, row_of
from ufmine.results.ranges import RangePatterns
from ufmine.results.rules import RangeRules, Rules

_KINDS: list[tuple[set[str], set[str], type[Result]]] = [
    ({"itemsets", "count"}, set(), Itemsets),
    ({"itemsets", "count"}, {"lower", "upper"}, RangePatterns),
    ({"antecedents", "consequents", "support"}, set(), Rules),
    (
        {"antecedents", "consequents", "support"},
        {"antecedent lower", "antecedent upper", "consequent lower", "consequent upper"},
        RangeRules,
    ),
]
"""The columns that each kind of result needs, and all of its columns of ranges."""
_WHOLE_COLUMNS = ("tree_count", "iteration", "low", "high")


def read_result(
    path: Source, *, transactions: int | None = None, database: Database | None = None, encoding: str = "utf-8"
) -> Any:
    """Read the itemsets, range patterns or rules that `write` saved, or itemsets that SPMF wrote.

    Args:
        path: A file in any of the formats that `write` knows, gzipped or not; an open file; or "-" for standard input.
        transactions: The number of transactions that were mined. Only SPMF's format needs it: Parquet stores it,
            and elsewhere it is `count / support`.
        database: The database that was mined, on which `rules` then counts any subset that the file lacks.
        encoding: That of a text file.

    Raises:
        InputError: The file is no result, or does not fit `transactions` or `database`.
    """
    transactions = whole_number("transactions", transactions, least=0)
    if database is not None:
        if not isinstance(database, Database):
            raise TypeError(f"database must be a Database, not a {type(database).__name__}")
        if transactions not in (None, len(database)):
            raise InputError(f"the database has {len(database)} transactions, but transactions={transactions}")
        transactions = len(database)
    with opened(path, encoding) as content:
        return _result(parse(content), transactions, database)


def _result(stored: Stored, transactions: int | None, database: Database | None) -> Result:
    data: dict[str, Any] = dict(stored.columns)
    ranges = {name for name, column in data.items() if isinstance(column, NumberLists)}
    kind = next((kind for needed, own, kind in _KINDS if needed <= data.keys() and own == ranges), None)
    if kind is None:
        raise InputError(NO_COLUMNS)
    _check_numbers(data, stored.place)
    names = _number_items(data, stored, database)
    thresholds, stored_transactions = _notes(stored.about)
    transactions = stored_transactions if transactions is None else transactions
    if "count" in data:
        transactions = _settle_transactions(data, transactions)
    return kind(data, names, transactions=transactions, thresholds=thresholds, database=database)


def _notes(about: dict[str, Any]) -> tuple[dict[str, Any], int | None]:
    """The thresholds and the number of transactions that a Parquet file keeps."""
    thresholds = about.get("thresholds", {})
    if not isinstance(thresholds, dict):
        raise InputError(f"the thresholds in its metadata are damaged: {thresholds!r:.60}")
    for option in thresholds.keys() & {"min_count", "min_support"}:
        number(f"the stored {option}", thresholds[option])
    return thresholds, whole_number("the stored number of transactions", about.get("transactions"), least=0)


def _check_numbers(data: dict[str, Any], place: Place) -> None:
    """Checks the columns of numbers, and makes integers of those that count."""
    for name, column in data.items():
        if isinstance(column, NumberLists):
            items = data[_items_of(name)]
            require(column.offsets[1:] == items.offsets[1:], place, f"{name} is out of step with {_items_of(name)}")
            are_ends = np.logical_and.reduceat((column.values >= 0) & (column.values <= 1), column.offsets[:-1])
            require(are_ends, place, f"{name} should hold probabilities")
        elif name in _WHOLE_COLUMNS or (name == "count" and "lower" in data):
            is_whole = (column >= 0) & (column < 2.0**53) & (column == np.floor(column))
            require(is_whole, place, f"{name} should be a whole number from 0 up")
            data[name] = column.astype(np.int64)
        elif name == "support":
            require((column >= 0) & (column <= 1 + 1e-9), place, "support should be a number from 0 to 1")
        elif name == "count":
            require(np.isfinite(column) & (column >= 0), place, f"{name} should be a number from 0 up")


def _number_items(data: dict[str, Any], stored: Stored, database: Database | None) -> Names:
    """Gives the items their ids, puts each list in their order, and returns the names by id."""
    named = {column: lists for column, lists in data.items() if isinstance(lists, NamedLists)}

    def numbered(names: Names) -> dict[str, ItemLists]:
        return {
            column: ItemLists(
                lists.offsets, looked_up(np.array(names.ids("database", lists.names), np.uint32), lists.codes)
            )
            for column, lists in named.items()
        }

    found = dict.fromkeys(name for lists in named.values() for name in lists.names)
    listed = [name for name in stored.about.get("items", ()) if name in found]
    names = Names(listed if len(listed) == len(found) else in_natural_order(list(found))[0])
    names = names if database is None else database._names
    columns = numbered(names)
    if database is None and not all(map(_rises, columns.values())):
        # The lists were written in one order of the items, though after editing there may be none.
        order = _core.common_order([*columns.values()], len(names))
        names = Names(names.values[item] for item in order) if order else names
        columns = numbered(names)
    data |= columns
    for column, lists in columns.items():
        if not _rises(lists):
            _sort_lists(data, column, stored.place)
    return names


def _has_next(lists: ItemLists) -> NDArray[np.bool_]:
    """For each member but the very last, whether the next one is of the same list."""
    has_next = np.ones(len(lists.values), bool)
    has_next[lists.offsets[1:] - 1] = False
    return has_next[:-1]


def _rises(lists: ItemLists) -> bool:
    return not (_has_next(lists) & (lists.values[:-1] >= lists.values[1:])).any()


def _sort_lists(data: dict[str, Any], column: str, place: Place) -> None:
    """Puts each list of a column in the order of its ids, and with it the ranges that run in step."""
    offsets, ids = data[column]
    order = np.lexsort((ids, np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))))
    for name, lists in data.items():
        if name == column or (isinstance(lists, NumberLists) and _items_of(name) == column):
            data[name] = lists._replace(values=lists.values[order])
    differs = ~_has_next(data[column]) | (np.diff(data[column].values) != 0)
    require(differs, lambda member: place(row_of(offsets, member)), f"{column} repeats an item")


def _items_of(ranges: str) -> str:
    """The column of items that a column of range ends runs in step with."""
    return next((name for name in ITEM_COLUMNS if ranges.startswith(name[:-1])), "itemsets")


def _settle_transactions(data: dict[str, Any], given: int | None) -> int | None:
    """The number of transactions, which `count` and `support` must agree on. Adds `support` where it is missing."""
    counts = data["count"]
    if "support" not in data:
        if given is None and len(counts):
            raise InputError("it does not say how many transactions were mined; give transactions=")
        if given is not None and (counts > given * (1 + 1e-9)).any():
            raise InputError(f"a count of {counts.max():g} cannot come from {given} transactions")
        for name, column in {"support": counts / (given or 1), **data}.items():
            data.pop(name, None)
            data[name] = column
        return given
    supports = data["support"]
    if given is not None:
        # A spreadsheet may have rounded them, so this catches only a number that is plainly wrong.
        if not np.allclose(supports * given, counts, rtol=1e-6, atol=1e-4 * given):
            raise InputError(f"its counts and supports do not come from {given} transactions")
        return given
    if not supports.any():
        return None
    top = supports.argmax()
    transactions = round(min(float(counts[top]) / float(supports[top]), sys.maxsize))
    if not (transactions and np.allclose(counts / transactions, supports, rtol=1e-11, atol=1e-300)):
        raise InputError(
            "its numbers were rounded, and no longer say how many transactions were mined; give transactions="
        )
    return transactions
