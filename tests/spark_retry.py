"""Mines on two executor processes, while one task of each pass fails once, after it has sent its rows.

`test_spark.py` runs this in a process of its own, since a JVM cannot change its environment.
"""

import os
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyspark
import ufmine
from pyspark.sql import SparkSession
from ufmine.spark import tasks

PASSES = ["pack", "count_items", "mine_block", "count_itemsets"]
HERE = Path.cwd()


def failing_once(name, task):
    def run(batches, **options):
        context = pyspark.TaskContext.get()
        (HERE / f"executor-{os.getppid()}").touch()
        yield from task(batches, **options)
        if context.partitionId() == 1 and context.attemptNumber() == 0:
            (HERE / f"failed-{name}").touch()
            raise RuntimeError("this attempt is lost")

    return run


def by_name(name):
    """The executor's own copy of a task, which is not replaced there."""
    return lambda batches, **options: getattr(tasks, name)(batches, **options)


for name in PASSES:
    setattr(tasks, name, failing_once(name, by_name(name)))

os.environ |= {"SPARK_SCALA_VERSION": "2.13", "SPARK_HOME": str(Path(pyspark.__file__).parent)}
settings = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": False,
    "spark.sql.shuffle.partitions": 2,
    "spark.cores.max": 2,
    "spark.scheduler.minRegisteredResourcesRatio": 1.0,
    "spark.executor.memory": "512m",
}
spark = SparkSession.builder.master("local-cluster[2, 1, 512]").config(map=settings).getOrCreate()
random = np.random.default_rng(0)
table = pa.table(
    {
        "id": random.integers(1000, size=8000),
        "item": random.integers(8, size=8000),
        "p": random.integers(1, 5, 8000) / 4,
    }
)

found = ufmine.spark.mine(spark.createDataFrame(table), min_support=0.028, min_len=2, partition_size=3000)
spark.stop()

assert len(found) > 84
assert list(found) == list(ufmine.mine(table, min_support=0.028, min_len=2))
assert sorted(path.name for path in HERE.glob("failed-*")) == sorted(f"failed-{name}" for name in PASSES)
assert len(list(HERE.glob("executor-*"))) == 2
try:
    found.rules()
except ufmine.InputError as error:
    assert "session has stopped" in str(error)
else:
    raise AssertionError("rules were made without the counts of their sides")
