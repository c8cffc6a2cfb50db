"""Measures `ufmine.spark.mine` on a local Spark of two cores.

    python benches/spark.py mllib     beside MLlib's FPGrowth, on sparse and dense sets of certain baskets
    python benches/spark.py scale     on ten times the rows
    python benches/spark.py memory    on a Parquet set five times the memory that a Python worker may have
    python benches/spark.py schemes   the work of local mining and of grouped projections, without Spark

The data are generated on first use, and kept in --folder. Memory is read from Linux's /proc.
"""

import argparse
import os
import resource
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import ufmine
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import DataFrame, SparkSession

WORKER_MIB = 448


def sparse(rows: int) -> ufmine.Database:
    """Quest baskets, T10 I4 over 1,000 items."""
    return ufmine.datasets.quest(rows, distribution="certain")


def dense(rows: int) -> ufmine.Database:
    """40 skewed attributes of three values each."""
    skew, draw = np.linspace(0.995, 0.5, 40), np.random.default_rng(0).random((rows, 40))
    ids = 3 * np.arange(40) + (draw > skew) + (draw > (1 + skew) / 2)
    return ufmine.Database.from_csr(40 * np.arange(rows + 1), ids.ravel(), None)


def baskets(folder: Path, generate: Callable[[int], ufmine.Database], rows: int) -> str:
    path = folder / f"{generate.__name__}-{rows}.parquet"
    if not path.exists():
        offsets, ids, _ = generate(rows).to_csr()
        items = pa.ListArray.from_arrays(offsets.astype(np.int32), ids.astype(np.int32))
        pq.write_table(pa.table({"items": items}), path, row_group_size=max(rows // 16, 1))
    return str(path)


def scores(folder: Path) -> Path:
    """A classifier's scores for 50 labels, in as many files as make five times a worker's memory."""
    path, rows = folder / "scores", 100_000
    path.mkdir(exist_ok=True)
    for part in range(-(-5 * WORKER_MIB * 2**20 // (rows * 50 * 8))):
        if not (file := path / f"{part}.parquet").exists():
            random = np.random.default_rng(part)
            cells = random.random((50, rows)) * random.random(rows) * np.linspace(0.05, 0.6, 50)[:, None]
            table = pa.table({f"label{at}": column for at, column in enumerate(cells)})
            pq.write_table(table, file, use_dictionary=False)
    return path


def session(**settings: str) -> SparkSession:
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {
        "driver.bindAddress": "127.0.0.1",
        "driver.host": "127.0.0.1",
        "driver.memory": "6g",
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "sql.shuffle.partitions": "2",
        "log.level": "ERROR",
    } | settings
    options: dict[str, Any] = {f"spark.{name}": value for name, value in settings.items()}
    return SparkSession.builder.master("local[2]").config(map=options).getOrCreate()


def timed(name: str, run: Callable[[], Sized]) -> tuple[float, int]:
    start = time.perf_counter()
    found = len(run())
    seconds = time.perf_counter() - start
    print(f"{name}: {found:,} itemsets in {seconds:.1f} s", flush=True)
    return seconds, found


def fp_growth(frame: DataFrame, support: float) -> Sized:
    """Like ufmine, it starts from Parquet and ends with an Arrow table on the driver."""
    itemsets: Sized = FPGrowth(minSupport=support, numPartitions=2).fit(frame).freqItemsets.toArrow()
    return itemsets


def mllib(folder: Path) -> Iterator[None]:
    sets = [(dense, 20_000, 0.7), (dense, 200_000, 0.6), (sparse, 100_000, 0.005)]
    paths = [baskets(folder, generate, rows) for generate, rows, _ in sets]
    small = baskets(folder, sparse, 2_000)
    yield
    read = session().read.parquet
    fp_growth(read(small), 0.01)
    ufmine.spark.mine(read(small), min_support=0.01)
    for path, (generate, rows, support) in zip(paths, sets, strict=True):
        name = f"{generate.__name__}, {rows:,} rows at {support}"
        ours, found = timed(f"{name}, ufmine", partial(ufmine.spark.mine, read(path), min_support=support))
        theirs, expected = timed(f"{name}, MLlib", partial(fp_growth, read(path), support))
        assert found == expected
        print(f"{theirs / ours:.1f} times as fast")


def scale(folder: Path) -> Iterator[None]:
    paths = {rows: baskets(folder, sparse, rows) for rows in (50_000, 1_000_000, 10_000_000)}
    yield
    session()
    ufmine.spark.mine(paths.pop(50_000), min_support=0.002, partition_size=300_000)
    small, large = (
        timed(f"{rows:,} rows", partial(ufmine.spark.mine, path, min_support=0.001))[0] for rows, path in paths.items()
    )
    print(f"{large / small:.1f} times the time")


def memory(folder: Path) -> Iterator[None]:
    path = scores(folder)
    yield
    # Spark caps a worker's address space, which these keep from being reserved and never used.
    os.environ |= {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1", "MIMALLOC_ARENA_RESERVE": "0"}
    # The two workers share the executor's allowance.
    session(**{"driver.memory": "2g", "executor.cores": "2", "executor.pyspark.memory": f"{2 * WORKER_MIB}m"})
    print(f"{sum(file.stat().st_size for file in path.iterdir()) >> 20:,} MiB of Parquet")
    with peaks() as peak:
        timed("scores", partial(ufmine.spark.mine, path, min_support=0.005, partition_size=1_000_000))
    for process, mib in sorted(peak.items()):
        print(f"{process}: {mib:,} MiB")


@contextmanager
def peaks() -> Iterator[dict[str, int]]:
    """The peak memory of this process and its descendants, by kind, and the cap on a worker."""
    peak: dict[str, int] = {}
    stop = threading.Event()

    def note(name: str, size: int) -> None:
        peak[name] = max(peak.get(name, 0), size >> 20)

    def look() -> None:
        statuses = {}
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):  # It has ended.
                lines = (process / "status").read_text().splitlines()
                statuses[process.name] = dict(line.split()[:2] for line in lines if line.startswith(("PPid", "VmHWM")))
        family = [str(os.getpid())]
        for kind in ["driver's Python", "JVM", "workers' daemon", "worker"]:
            for pid in family:
                with suppress(OSError, KeyError):
                    note(f"{kind}, resident", int(statuses[pid]["VmHWM:"]) << 10)
                    if (cap := resource.prlimit(int(pid), resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
                        note(f"{kind}, allowed", cap)
            family = [pid for pid, status in statuses.items() if status["PPid:"] in family]

    def watch() -> None:
        while not stop.wait(1):
            look()

    threading.Thread(target=watch, daemon=True).start()
    yield peak
    stop.set()
    look()


def schemes(_: Path) -> Iterator[None]:
    """For as many blocks as groups: the entries that each scheme shuffles, its largest task, and its candidates."""
    yield
    for db, support in [(sparse(200_000), 0.001), (dense(50_000), 0.6)]:
        offsets, ids, _ = db.to_csr()
        rows = np.repeat(np.arange(len(db)), np.diff(offsets))
        counts = np.bincount(ids)
        ranks = np.argsort(np.argsort(-counts))[ids]
        kept = np.flatnonzero(counts[ids] >= support * len(db))
        rows, ranks = np.divmod(np.sort(rows[kept] * len(counts) + ranks[kept]), len(counts))
        prefixes = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
        frequent = len(ufmine.mine(db, min_support=support))
        for parts in (4, 16):
            # A transaction goes to each group that it touches, as far as its last item of that group.
            sent = np.zeros((len(db), parts), np.int32)
            np.maximum.at(sent, (rows, ranks % parts), prefixes.astype(np.int32))
            shares = sent.sum(axis=0) / len(ids)
            candidates: set[Any] = set()
            for ends in np.array_split(offsets, parts):
                block = ufmine.Database.from_csr(ends - ends[0], ids[ends[0] : ends[-1]], None)
                candidates.update(ufmine.mine(block, min_support=support)["itemsets"])
            print(
                f"{len(db):,} rows in {parts}: projections shuffle {shares.sum():.1f} times the data, and "
                f"{shares.max():.0%} to one task; blocks give {len(candidates) / frequent:.2f} candidates an itemset"
            )


def main() -> None:
    measurements = {measure.__name__: measure for measure in (mllib, scale, memory, schemes)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measurement", choices=measurements)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "ufmine-spark"))
    parser.add_argument("--prepare", action="store_true", help="only generate the data")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    # Each measurement generates its data, yields, and then measures.
    steps = measurements[args.measurement](args.folder)
    next(steps)
    if not args.prepare:
        next(steps, None)


if __name__ == "__main__":
    main()
