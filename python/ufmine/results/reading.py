"""Results from files.

Invariant: a result that was read is as sound as one that was mined. The item ids of each list rise, and the
number of transactions is known for certain or not at all.
"""

import codecs
import graphlib
import gzip
import zlib
from collections.abc import Hashable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ufmine.database import Database
from ufmine.errors import InputError
from ufmine.io.output import PathLike
from ufmine.names import Names
from ufmine.options import whole_number
from ufmine.results.base import Result
from ufmine.results.columns import Column, ItemLists, NumberLists
from ufmine.results.formats import Format
from ufmine.results.itemsets import Itemsets
from ufmine.results.parsing import ITEM_COLUMNS, BadRow, Stored, parse, recognise, require_all
from ufmine.results.ranges import RangePatterns
from ufmine.results.rules import RangeRules, Rules

_KINDS: list[tuple[set[str], type[Result]]] = [
    ({"antecedents", "consequents", "support", "antecedent lower"}, RangeRules),
    ({"antecedents", "consequents", "support"}, Rules),
    ({"itemsets", "count", "lower", "upper"}, RangePatterns),
    ({"itemsets", "count"}, Itemsets),
]
"""The columns that tell each kind of result, the most particular first."""
_WHOLE_COLUMNS = ("tree_count", "iteration", "low", "high")


def read_result(path: PathLike, *, transactions: int | None = None, database: Database | None = None) -> Any:
    """Read the itemsets, range patterns or rules that `write` saved, or itemsets that SPMF wrote.

    Args:
        path: A file in any of the formats that `write` knows, gzipped or not.
        transactions: The number of transactions that were mined. Only SPMF's format needs it: Parquet stores it,
            and elsewhere it is `count / support`.
        database: The database that was mined, on which `rules` then counts any subset that the file lacks.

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
    content = Path(path).expanduser().read_bytes()
    try:
        content = (gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).removeprefix(
            codecs.BOM_UTF8
        )
        format = recognise(content)
        try:
            return _result(parse(content, format), transactions, database)
        except BadRow as error:
            raise InputError(f"{_place(content, format, error.row)}: {error}") from None
    except (ValueError, EOFError, OSError, zlib.error, pa.ArrowException) as error:
        raise InputError(f"{path}: {error}") from None


def _place(content: bytes, format: Format, row: int) -> str:
    if format == "parquet":
        return f"row {row}"
    filled = (number for number, line in enumerate(content.split(b"\n"), 1) if line.strip())
    return f"line {next(islice(filled, row + (format in ('csv', 'tsv')), None), '?')}"


def _result(stored: Stored, transactions: int | None, database: Database | None) -> Result:
    table, about = stored.table, stored.about or {}
    kind = next((kind for columns, kind in _KINDS if columns.issubset(table.column_names)), None)
    if kind is None:
        raise InputError("not a saved result: it has neither the columns of patterns nor those of rules")
    found: dict[Hashable, int] = {}
    data = {name: _column(name, table[name].combine_chunks(), stored, found) for name in table.column_names}

    if database is not None:
        names = database._names
        new_ids = np.array(names.ids("database", found), np.uint32)
    else:
        in_order = [name for name in about["items"] if name in found] if about else _item_order(data, list(found))
        names = Names(in_order)
        new_ids = np.array(names.ids("items", found), np.uint32)
    _renumber(data, new_ids)

    if transactions is None:
        transactions = about.get("transactions")
    if "count" in data:
        transactions = _settle_transactions(data, transactions)
    return kind(data, names, transactions=transactions, thresholds=about.get("thresholds", {}), database=database)


def _column(name: str, array: pa.Array, stored: Stored, found: dict[Hashable, int]) -> Column:
    """One column. Its items get their ids from `found`, which grows."""
    if name not in ITEM_COLUMNS and not name.endswith(("lower", "upper")):
        is_whole = name in _WHOLE_COLUMNS or (name == "count" and "lower" in stored.table.column_names)
        numbers = array.cast(pa.int64() if is_whole else pa.float64())
        if name in ("support", "count"):
            require_all(
                pc.and_(pc.is_finite(numbers), pc.greater_equal(numbers, 0)), f"{name} should be a number from 0 up"
            )
        return np.asarray(numbers)
    lengths = pc.list_value_length(array)
    require_all(pc.greater(lengths, 0), f"{name} is empty")
    offsets = np.concatenate([[0], np.cumsum(np.asarray(lengths), dtype=np.int64)])
    if name not in ITEM_COLUMNS:
        return NumberLists(offsets, np.asarray(array.flatten().cast(pa.float64())))
    members = array.flatten().dictionary_encode()
    if members.null_count:
        raise InputError(f"{name} holds a null")
    ids = []
    for member in members.dictionary.to_pylist():
        try:
            ids.append(found.setdefault(stored.name_of(member), len(found)))
        except ValueError:
            row = pc.list_parent_indices(array)[pc.index(array.flatten(), member).as_py()].as_py()
            raise BadRow(row, f"{name} holds {member!r}, which is no name") from None
    return ItemLists(offsets, np.array(ids, np.uint32)[np.asarray(members.indices)])


def _has_next(lists: ItemLists) -> NDArray[np.bool_]:
    """For each member but the very last, whether the next one is of the same list."""
    has_next = np.ones(len(lists.values), bool)
    has_next[lists.offsets[1:] - 1] = False
    return has_next[:-1]


def _item_order(data: dict[str, Any], names: list[Hashable]) -> list[Hashable]:
    """The names in an order that every list follows, as they did when written. After editing there may be none."""
    order = graphlib.TopologicalSorter[int](dict.fromkeys(range(len(names)), ()))
    for lists in (data[name] for name in ITEM_COLUMNS if name in data):
        neighbours = (lists.values[:-1].astype(np.int64) * len(names) + lists.values[1:])[_has_next(lists)]
        for pair in pc.unique(neighbours).to_pylist():
            first, second = divmod(pair, len(names))
            order.add(second, first)
    try:
        return [names[item] for item in order.static_order()]
    except graphlib.CycleError:
        return names


def _renumber(data: dict[str, Any], new_ids: NDArray[np.uint32]) -> None:
    """Gives the items their new ids, and puts each list, and the ranges in step with it, in their order."""
    for name in (name for name in ITEM_COLUMNS if name in data):
        offsets = data[name].offsets
        ranges = [other for other in data if isinstance(data[other], NumberLists) and _items_of(other) == name]
        for other in ranges:
            require_all(pa.array(data[other].offsets[1:] == offsets[1:]), f"{other} is out of step with {name}")
        lists = data[name] = ItemLists(offsets, new_ids[data[name].values])
        has_next = _has_next(lists)
        if (has_next & (lists.values[:-1] >= lists.values[1:])).any():
            rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
            order = np.lexsort((lists.values, rows))
            for moved in [name, *ranges]:
                data[moved] = data[moved]._replace(values=data[moved].values[order])
            repeats = np.flatnonzero(has_next & (np.diff(data[name].values) == 0))
            if len(repeats):
                raise BadRow(int(rows[repeats[0]]), f"{name} repeats an item")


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
    transactions = round(float(counts[top]) / float(supports[top]))
    if not (transactions and np.allclose(counts / transactions, supports, rtol=1e-11, atol=1e-300)):
        raise InputError(
            "its numbers were rounded, and no longer say how many transactions were mined; give transactions="
        )
    return transactions
