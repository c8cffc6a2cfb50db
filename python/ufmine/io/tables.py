"""Databases from wide and long tables."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ufmine import _core
from ufmine.buffers import looked_up, number_array
from ufmine.errors import InputError
from ufmine.io import roles
from ufmine.io.arrays import Floats, Integers, block_rows, from_entries, item_names
from ufmine.io.columns import Column, Table
from ufmine.io.frames import SparseColumn
from ufmine.io.headings import find, is_unnamed, usual_role
from ufmine.io.labels import Labels
from ufmine.io.loaded import Loaded, Options, explaining
from ufmine.phrases import counted, listed


def from_table(table: Table, options: Options, items: Iterable[Hashable] | None = None) -> Loaded:
    """A table in the layout that the options give or that it shows. `items` picks or renames a wide one's columns."""
    if options.layout not in (None, "wide", "long"):
        raise InputError(f'layout="{options.layout}" is for text files, and this is a table')
    if options.layout != "wide" and (lists := _list_columns(table, options)):
        return _lists(table, options, *lists)
    names = None if items is None else item_names(items)
    by_name = {column.name: column for column in table.columns}
    if names and by_name.keys() >= set(names):
        return _wide(table, roles.Wide([], [by_name[name] for name in names]), names, options)
    parts = roles.assign(table, options)
    if isinstance(parts, roles.Long):
        return _long(table, parts, options)
    if names is not None and len(names) != len(parts.items):
        raise InputError(f"items must name columns of the table, or rename all {len(parts.items)} that hold items")
    return _wide(table, parts, names or item_names([column.name for column in parts.items]), options)


def _wide(table: Table, parts: roles.Wide, names: list[Any], options: Options) -> Loaded:
    columns = parts.items
    if any(map(is_unnamed, names)):
        position = table.columns.index(columns[[*map(is_unnamed, names)].index(True)])
        raise InputError(f"column {position + 1} holds values, but has no name")
    if table.columns and table.rows and not columns:
        raise InputError(f"no column holds probabilities: there are only {listed([c.name for c in table.columns])}")
    try:
        if any(isinstance(column, SparseColumn) for column in columns):
            rows, values = zip(*(column.entries() for column in columns), strict=True)
            ids = np.repeat(np.arange(len(columns), dtype=np.uint32), [len(found) for found in rows])
            core = from_entries(np.concatenate(rows), ids, np.concatenate(values), (table.rows, len(columns)), "max")
        else:
            table.prepare(numbers=columns)
            core = _core.Database.from_blocks(_blocks(columns, table.rows), (table.rows, len(columns)))
    except _core.BadEntry as bad:
        row, item, _ = bad.args
        column = columns[item]
        advice = f"ignore={column.name!r} leaves the column out"
        if options.layout is None and column.holds == "text":
            advice += ", or if the table is long, name its columns with transaction=, item= and probability="
        raise InputError(f"{table.place(row)}, column {column.name!r}: {column.fault(row)}; {advice}") from None
    notes = ("wide table", *(f"id column {column.name!r}" for column in parts.ids))
    if options.transaction is None or not parts.ids or options.per_file:
        return Loaded(core, names, notes)
    # Rows with one value in the column that was named as the transaction are one transaction.
    named = find(parts.ids, "transaction", options.transaction)
    targets, ids = named.labels
    if (targets < 0).any():
        raise InputError(f"{table.place(int(targets.argmin()))}, column {named.name!r}: the transaction is missing")
    offsets, item_ids, values = core.to_csr()
    with explaining(lambda row, item: f"transaction {ids[row].as_py()!r}, item {names[item]!r}"):
        rows = np.repeat(targets, np.diff(offsets))
        return Loaded(
            from_entries(rows, item_ids, values, (len(ids), len(names)), options.duplicates), names, notes, ids
        )


def _blocks(columns: list[Column], rows: int) -> Iterator[Floats]:
    step = block_rows(len(columns), least=256)
    block = np.empty((len(columns), min(step, rows)))
    for start in range(0, rows, step):
        part = block[:, : rows - start]
        for line, column in zip(part, columns, strict=True):
            line[:] = column.numbers[start : start + step]
        yield part.T


def _long(table: Table, parts: roles.Long, options: Options) -> Loaded:
    transaction, item, probability = parts
    table.prepare(labels=[item, transaction], numbers=[probability])
    rows = transaction.labels.codes if transaction else np.zeros(table.rows, np.int32)
    codes = item.labels.codes
    values = probability.numbers if probability else np.ones(table.rows)
    if probability and probability.cells.type == pa.float64() and not values.flags.owndata:
        values = values.copy()  # They may be a view of the user's frame.

    entries: Integers | range = range(table.rows)
    if table.rows and not (codes.min() >= 0 and rows.min() >= 0 and values.min() >= 0 and values.max() <= 1):
        entries = _rows_with_items(table, parts, rows, values)
        rows, codes, values = rows[entries], codes[entries], values[entries]
    names, moved = item.items()
    ids = transaction.labels.values if transaction else None
    item_ids = looked_up(moved, codes)

    def second_sighting(row: int, item_id: int) -> str:
        entry = np.flatnonzero((rows == row) & (item_ids == item_id) & (values > 0))[1]
        return f"{table.place(int(entries[entry]))}, item {names[item_id]!r}"

    with explaining(second_sighting):
        core = from_entries(rows, item_ids, values, (1 if ids is None else len(ids), len(names)), options.duplicates)
    notes = ["long table", *(f"{role} {column.name!r}" for role, column in parts._asdict().items() if column)]
    if not probability:
        notes.append("all certain")
    if merged := np.count_nonzero(values != 0) - core.entry_count:
        notes.append(f"{counted(int(merged), 'repeat')} merged by {options.duplicates}")
    return Loaded(core, names, tuple(notes), ids)


def _rows_with_items(table: Table, parts: roles.Long, rows: Integers, values: Floats) -> Integers:
    """The rows that are entries. One with only an id is an empty transaction, and any other gap is an error."""
    transaction, item, probability = parts
    has_item = item.labels.codes >= 0

    def refuse(faulty: Any, column: Column, fault: Callable[[int], str]) -> None:
        if faulty.any():
            row = int(faulty.argmax())
            raise InputError(f"{table.place(row)}, column {column.name!r}: {fault(row)}")

    if transaction:
        refuse(has_item & (rows < 0), transaction, lambda _: "the transaction is missing")
    if probability:
        certain = "; probability=None takes every item as certain" if probability.holds == "numbers" else ""
        refuse(~has_item & (values != 0) & ~np.isnan(values), item, lambda _: "the item is missing")
        refuse(has_item & ~((values >= 0) & (values <= 1)), probability, lambda row: probability.fault(row) + certain)
    return np.flatnonzero(has_item)


def _list_columns(table: Table, options: Options) -> tuple[Column, Column | None] | None:
    """The columns of a table that has each transaction's items, and perhaps their probabilities, as lists."""
    lists = [c for c in table.columns if not isinstance(c, SparseColumn) and c.holds_lists]
    lists = [column for column in lists if column.name not in options.ignore]
    if options.item is not None and find([*table.index, *table.columns], "item", options.item) not in lists:
        return None
    if not lists or (
        len(table.columns) > 1 and options.item is None and "item" not in [usual_role(c.name) for c in lists]
    ):
        return None
    floats = [column for column in lists if pa.types.is_floating(column.cells.type.value_type)]
    if options.probability is not ...:
        floats = [] if options.probability is None else [find(lists, "probability", options.probability)]
    labels = [find(lists, "item", options.item)] if options.item else [c for c in lists if c not in floats]
    labels = [column for column in labels if len(labels) == 1 or usual_role(column.name) == "item"]
    if len(labels) != 1 or len(floats) > 1 or (len(lists) > 1 and not floats and options.probability is ...):
        raise InputError("name the lists of items and of probabilities with item= and probability=")
    return labels[0], floats[0] if floats else None


def _lists(table: Table, options: Options, items: Column, probabilities: Column | None) -> Loaded:
    lengths, item = items.members()
    counts, probability = probabilities.members() if probabilities else (lengths, None)
    if (differ := lengths != counts).any():
        raise InputError(f"{table.place(int(differ.argmax()))}: the items and their probabilities differ in number")
    rows = np.repeat(np.arange(table.rows, dtype=np.int32), lengths)
    ids = Column("row", number_array(rows))
    ids.labels = Labels(rows, number_array(np.arange(table.rows)))
    flat = Table([], len(rows), lambda entry: table.place(int(rows[entry])))
    loaded = _long(flat, roles.Long(ids, item, probability), options)
    return loaded._replace(notes=("table of lists", *loaded.notes[2:]), ids=None)
