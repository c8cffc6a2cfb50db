"""The front of the Spark miner: its options, and the steps from a frame to a result."""

import os
import shutil
import sys
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import EllipsisType
from typing import Any, Literal

from pyspark.errors import PythonException
from pyspark.sql import DataFrame, SparkSession

from ufmine import mining
from ufmine.control import DEFAULT_LIMIT, Progress
from ufmine.database import Database
from ufmine.errors import InputError
from ufmine.io.loaded import Duplicates, Options
from ufmine.io.output import PathLike
from ufmine.names import as_names
from ufmine.options import check_choice, threshold, whole_number
from ufmine.results.columns import Column, ItemLists
from ufmine.results.itemsets import Itemsets
from ufmine.spark.blocks import Blocks
from ufmine.spark.layout import arrange
from ufmine.spark.result import SparkItemsets
from ufmine.spark.search import SLACK, Search


def mine(
    data: DataFrame | PathLike,
    *,
    layout: Literal["long", "wide"] | None = None,
    transaction: str | None = None,
    item: str | None = None,
    probability: str | EllipsisType | None = ...,
    ignore: Iterable[str] | str = (),
    duplicates: Duplicates = "max",
    transactions: int | None = None,
    min_support: float | None = None,
    min_count: float | None = None,
    min_len: int = 1,
    max_len: int | None = None,
    include: Iterable[Hashable] = (),
    exclude: Iterable[Hashable] = (),
    exclusive: Iterable[Iterable[Hashable]] = (),
    partition_size: int = 4_000_000,
    threads: int | None = None,
    progress: Progress = None,
    limit: int | None = DEFAULT_LIMIT,
) -> Itemsets:
    """Find the itemsets of a Spark frame whose expected support reaches a threshold: those that `ufmine.mine` would.

    The frame is long (a row for each item of each transaction), wide (a column for each item), or has a column of
    maps from item to probability, or of arrays of items. How it is partitioned does not matter.

    Args:
        data: A Spark DataFrame, or the path of a Parquet set for the active session to read.
        layout: Settles whether a frame is long or wide, where its schema leaves that open.
        transaction: The column of ids. Like the next two, it is otherwise found by its usual name.
        item: The column of items, of maps or of arrays.
        probability: The column of probabilities. With None every item is certain.
        ignore: Columns to leave out.
        duplicates: As for `Database`.
        transactions: The number of transactions, with the empty ones that the frame does not show.
        min_support: As for `ufmine.mine`, like the options down to `exclusive`, and `limit`.
        partition_size: About how many entries a task works on, which bounds its memory.
        threads: The most threads for a task, which never uses more cores than Spark gives it.
        progress: True names each pass on standard error, beside Spark's own bar. A function is called as each starts.

    Returns:
        The itemsets, on the driver.

    Raises:
        InputError: The data or the options make no sense.
        LimitError: There are more than `limit` itemsets.
    """
    check_choice("layout", layout or "long", ["long", "wide"])
    reading_options = Options(
        layout=layout,
        transaction=transaction,
        item=item,
        probability=probability,
        ignore=as_names(ignore),
        duplicates=duplicates,
    )
    size, total = whole_number("partition_size", partition_size), whole_number("transactions", transactions)
    if size is None:
        raise InputError("partition_size must be a whole number of at least 1, not None")
    options: dict[str, Any] = {
        "min_len": whole_number("min_len", min_len) or 1,
        "max_len": max_len,
        "include": _names(include),
        "exclude": _names(exclude),
        "exclusive": mining.exclusive_groups(exclusive),
    }
    named = [*options["include"], *options["exclude"], *(name for group in options["exclusive"] for name in group)]

    def rehearse(names: list[Any]) -> Itemsets:
        """Mining no transactions checks the options, and gives them as a result remembers them."""
        empty = Database.from_csr([0], [], [], names)
        given: dict[str, Any] = {"min_support": min_support, "min_count": min_count, "threads": threads, "limit": limit}
        return mining.mine(empty, progress=False, **given, **options)

    def announce(stage: str) -> None:
        if callable(progress):
            progress(stage, 0, 0)
        elif progress:
            print(f"ufmine: {stage}", file=sys.stderr)

    rehearse(list(dict.fromkeys(named)))
    frame, reading = arrange(_as_frame(data), reading_options)
    announce("dealing the transactions into blocks")
    blocks = Blocks(frame, reading, size, threads)
    with _explaining_a_missing_wheel(), blocks.cached() as shown:
        if total is not None and total < shown:
            raise InputError(f"transactions is {total:,}, but the frame has {shown:,}")
        total = total or shown
        least = threshold(total, min_support, min_count)
        announce("counting items")
        names = blocks.items(least * SLACK, named)
        empty = rehearse(names)
        (offsets, items), counts, _ = Search(blocks, names, least, options, limit, announce).run()
    columns: dict[str, Column] = {
        "support": counts / max(total, 1),
        "itemsets": ItemLists(offsets, items),
        "count": counts,
    }
    result = SparkItemsets(columns, empty._names, transactions=total, thresholds=empty.thresholds)
    result._blocks = blocks
    return result


def _names(given: Iterable[Any] | None) -> list[Any]:
    return [] if given is None else as_names(given)


def _as_frame(data: object) -> DataFrame:
    if isinstance(data, DataFrame):
        return data
    if not isinstance(data, str | os.PathLike):
        raise TypeError(f"expected a Spark DataFrame or a path, not a {type(data).__name__}; ufmine.mine takes others")
    if SparkSession.getActiveSession() is None and not _has_java():
        raise OSError(
            "Spark needs Java 17 or newer: install a JRE, such as Debian's default-jre-headless, or set JAVA_HOME"
        )
    return SparkSession.builder.getOrCreate().read.parquet(os.fspath(data))


def _has_java() -> bool:
    home = os.environ.get("JAVA_HOME")
    return shutil.which(Path(home, "bin", "java") if home else "java") is not None


@contextmanager
def _explaining_a_missing_wheel() -> Iterator[None]:
    try:
        yield
    except PythonException as error:
        if "No module named 'ufmine'" not in str(error):
            raise
        raise ModuleNotFoundError(
            "the executors' Python lacks ufmine: install it there, or set PYSPARK_PYTHON to a Python that has it",
            name="ufmine",
        ) from None
