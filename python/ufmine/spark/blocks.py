"""A frame's transactions, dealt evenly into blocks, and the passes over them.

Invariant: each transaction lies whole in one block, and how the frame was partitioned has no bearing on which.
Only items, itemsets and their counts come back to the driver.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from ufmine.errors import InputError
from ufmine.io.arrays import in_natural_order
from ufmine.results.columns import ItemLists
from ufmine.spark import tasks
from ufmine.spark.layout import Reading

_MOST_SUGGESTIONS = 100_000
_MOST_ROWS = 2**31 - 2
"""Spark's `limit` takes a 32-bit number."""


class Gathered(NamedTuple):
    """Itemsets that some block found, with the sum of their counts in the blocks that did."""

    itemsets: ItemLists
    counts: NDArray[np.float64]
    is_complete: NDArray[np.bool_]
    """Whether all blocks did, so that the sum is the true count."""


class Blocks:
    """The blocks of a frame from `layout.arrange`, of about `size` entries each."""

    def __init__(self, frame: DataFrame, reading: Reading, size: int, threads: int | None) -> None:
        self._reading, self._threads = reading, threads
        self.number = max(-(-_entries(frame, reading) // size), 1)
        # A hash brings the rows of a transaction together. Rows that are whole transactions are dealt in turn.
        keys = [frame[0]] if reading.layout == "long" else []
        dealt = frame.repartition(self.number, *keys)
        self._packed = dealt.mapInArrow(partial(tasks.pack, reading=reading), tasks.PACKED)

    def __reduce__(self) -> tuple[Any, ...]:
        """A frame cannot leave its session, so a pickled result has None in its place."""
        return type(None), ()

    @property
    def is_reachable(self) -> bool:
        """Whether the frame's session still runs."""
        session: Any = self._packed.sparkSession
        return not (session.is_stopped if hasattr(session, "is_stopped") else session.sparkContext._jsc is None)

    @contextmanager
    def cached(self) -> Iterator[int]:
        """Keep the blocks on the executors' disks meanwhile. Gives the number of transactions."""
        self._packed.persist(StorageLevel.DISK_ONLY)
        try:
            [(transactions, fault)] = self._packed.agg(sql.sum("transactions"), sql.min("fault")).collect()
            if fault is not None:
                raise InputError(fault)
            yield transactions or 0
        finally:
            self._packed.unpersist()

    def items(self, least_count: float, named: list[Any]) -> list[Any]:
        """The items that reach a count or are `named`, in the order of a `Database`."""
        if self._reading.layout == "wide":
            return list(self._reading.names)
        are_integers = self._reading.has_integer_items
        task = partial(tasks.count_items, are_integers=are_integers)
        counts = self._run(task, f"item {'long' if are_integers else 'string'}, count double")
        sums = counts.groupBy("item").agg(sql.sum("count").alias("sum"))
        is_named = sums["item"].cast("string").isin([str(name) for name in named])
        names = sums.where((sums["sum"] >= least_count) | is_named).toArrow()["item"].to_pylist()
        if not set(named) <= set(names):
            # These only serve the error that follows, which offers close names.
            names = list({*names, *sums.limit(_MOST_SUGGESTIONS).toArrow()["item"].to_pylist()})
        return in_natural_order(names)[0]

    def mine(self, names: list[Any], options: dict[str, Any], least_sum: float = 0) -> Gathered | None:
        """Mine each block with the options of `ufmine.mine`. None if there are more itemsets than their `limit`."""
        task = partial(tasks.mine_block, names=names, options=options, threads=self._threads)
        found = self._run(task, "itemset array<int>, count double")
        if self.number > 1:
            found = found.groupBy("itemset").agg(sql.sum("count").alias("count"), sql.count("*").alias("blocks"))
            found = found.where(found["count"] >= least_sum)
        limit = min(options["limit"] or _MOST_ROWS, _MOST_ROWS)
        table = (found.limit(limit + 1) if self.number > 1 else found).toArrow()
        if len(table) > limit or table["itemset"].null_count:
            return None
        lists = table["itemset"].combine_chunks()
        itemsets = ItemLists(
            np.asarray(lists.offsets if len(lists) else [0], np.int64), np.asarray(lists.values, np.uint32)
        )
        blocks = table["blocks"].to_numpy() if self.number > 1 else np.ones(len(table))
        return Gathered(itemsets, table["count"].to_numpy().copy(), blocks == self.number)

    def count(self, names: list[Any], itemsets: ItemLists) -> NDArray[np.float64]:
        """The true counts of itemsets, whose items are positions in `names`."""
        counts = np.zeros(len(itemsets.offsets) - 1)
        if len(counts):
            task = partial(tasks.count_itemsets, names=names, itemsets=itemsets, threads=self._threads)
            sums = self._run(task, "position long, count double").groupBy("position").sum("count").toArrow()
            counts[sums[0].to_numpy()] = sums[1].to_numpy()
        return counts

    def _run(self, task: tasks.Task, schema: str) -> DataFrame:
        return self._packed.select("chunk").mapInArrow(task, schema)


def _entries(frame: DataFrame, reading: Reading) -> int:
    """How many entries the frame has room for."""
    if reading.layout == "lists":
        [(entries,)] = frame.agg(sql.sum(sql.greatest(sql.size(frame[0]), sql.lit(1)))).collect()
        return int(entries or 0)
    return frame.count() * (len(reading.names) if reading.layout == "wide" else 1)
