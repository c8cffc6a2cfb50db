"""What runs on the executors: each function takes one partition as Arrow batches, and yields batches.

A block is one partition's `Database`, pickled and cut into chunks. Bad data and a passed limit travel as rows, not as
exceptions, which Spark would retry and then bury in a stack trace.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark import TaskContext

from ufmine import _core
from ufmine.control import controlled
from ufmine.database import Database
from ufmine.errors import InputError, LimitError
from ufmine.io import frames, tables
from ufmine.mining import mine
from ufmine.results.columns import ItemLists
from ufmine.spark.layout import Reading

Batches: TypeAlias = Iterable[pa.RecordBatch]
Task: TypeAlias = Callable[[Batches], Iterator[pa.RecordBatch]]

_CHUNK_BYTES = 1 << 20
_BATCH_ROWS = 1 << 16

PACKED = "chunk binary, transactions long, fault string"
_PACKED = pa.schema({"chunk": pa.binary(), "transactions": pa.int64(), "fault": pa.string()})


def pack(batches: Batches, reading: Reading) -> Iterator[pa.RecordBatch]:
    """A partition's rows as a block, whose first chunk says how many transactions it has."""
    pa.set_cpu_count(_threads(None))
    try:
        db = _read(list(batches), reading)
    except InputError as error:
        yield pa.record_batch([[None], [0], [str(error)]], _PACKED)
        return
    if db is not None:
        block = memoryview(pickle.dumps(db, pickle.HIGHEST_PROTOCOL))
        for start in range(0, len(block), _CHUNK_BYTES):
            chunk = bytes(block[start : start + _CHUNK_BYTES])
            yield pa.record_batch([[chunk], [0 if start else len(db)], [None]], _PACKED)


def count_items(batches: Batches, are_integers: bool) -> Iterator[pa.RecordBatch]:
    """Each item of a block with its count there."""
    if db := _unpack(batches):
        _, ids, probabilities = db.to_csr()
        counts = np.bincount(ids, probabilities, len(db.items)).astype(np.float64)
        yield from _batched(item=pa.array(db.items, pa.int64() if are_integers else pa.string()), count=counts)


def mine_block(
    batches: Batches, names: list[Any], options: dict[str, Any], threads: int | None
) -> Iterator[pa.RecordBatch]:
    """A block's itemsets, as positions in `names`, with their counts there. A null itemset means too many."""
    if db := _renumbered(_unpack(batches), names):
        try:
            found = mine(db, threads=_threads(threads), progress=False, **options)
        except LimitError:
            yield from _batched(itemset=pa.nulls(1, pa.list_(pa.int32())), count=[np.inf])
            return
        for start in range(0, len(found), _BATCH_ROWS):
            columns = found[start : start + _BATCH_ROWS]._columns
            offsets, items = (array.astype(np.int32) for array in columns["itemsets"])
            yield from _batched(itemset=pa.ListArray.from_arrays(offsets, items), count=columns["count"])


def count_itemsets(
    batches: Batches, names: list[Any], itemsets: ItemLists, threads: int | None
) -> Iterator[pa.RecordBatch]:
    """The positions of those `itemsets` that a block holds, with their counts there."""
    if db := _renumbered(_unpack(batches), names):
        with controlled(_threads(threads), False, None) as control:
            counts = _core.count(db._core, itemsets, control)
        yield from _batched(position=np.flatnonzero(counts), count=counts[counts > 0])


def _read(batches: list[pa.RecordBatch], reading: Reading) -> Database | None:
    if not batches:
        return None
    cells, names = pa.Table.from_batches(batches), reading.names
    table = frames.from_arrow(cells, list(names))
    if reading.layout == "long":
        table.place = lambda row: f"transaction {cells[0][row].as_py()!r}"
    else:
        table.place = lambda _: "in one transaction"
    options = replace(reading.options, layout="long", transaction=None, item=None, ignore=())
    match reading.layout:
        case "wide":
            return Database._of(tables.from_table(table, replace(options, layout="wide"), names))
        case "long":
            options = replace(options, transaction=names[0], item=names[1], probability=[*names, None][2])
        case "lists":
            options = replace(options, item=names[0], probability=[*names, None][1])
    return Database._of(tables.from_table(table, options))


def _unpack(batches: Batches) -> Database | None:
    block = bytearray()
    for batch in batches:
        for chunk in batch["chunk"]:
            if not chunk.is_valid:
                return None
            block += chunk.as_buffer()
    return pickle.loads(block) if block else None


def _renumbered(db: Database | None, names: list[Any]) -> Database | None:
    """A block with just these items, numbered as on the driver."""
    if db is None:
        return None
    wanted = {name: position for position, name in enumerate(names)}
    moved: NDArray[np.int32] = np.array([wanted.get(name, -1) for name in db.items], np.int32)
    offsets, ids, probabilities = db.to_csr()
    ids = moved[ids]
    probabilities[ids < 0] = 0
    return Database.from_csr(offsets, np.maximum(ids, 0), probabilities, names)


def _threads(most: int | None) -> int:
    context = TaskContext.get()
    given = context.cpus() if context else 1
    return min(given, most or given)


def _batched(**columns: Any) -> list[pa.RecordBatch]:
    return list(pa.table(columns).to_batches(_BATCH_ROWS))
