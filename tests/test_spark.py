"""`ufmine.spark.mine` against the local miner, on a real Spark bound to the loopback address."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracle
import pyarrow as pa
import pytest
import ufmine

if not os.environ.get("CI"):
    pytest.importorskip("pyspark")

from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

ENVIRONMENT = {
    "PYSPARK_PYTHON": sys.executable,
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
    # Runs this short gain nothing from the optimising compiler.
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}
NAMES = ["a.b", "b`", "cat", "dog", "item2", "item10", "rare"]


@pytest.fixture(scope="module")
def needs_java(request):
    """Without Java a test is skipped, but in CI it runs, and fails."""
    if not os.environ.get("CI"):
        request.getfixturevalue("java")


@pytest.fixture(scope="module")
def spark(needs_java, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, value)
        settings = {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.sql.shuffle.partitions": 2,
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def matrix():
    """Quarters, whose sums are exact and so tie. Its halves differ, so that the order of the rows could matter."""
    random = np.random.default_rng(0)
    values = random.integers(1, 5, (600, 7)) / 4
    density = np.repeat([[0.9, 0.9, 0.8, 0.7, 0.1, 0.3, 0.01], [0.1, 0.3, 0.8, 0.7, 0.9, 0.9, 0.01]], 300, axis=0)
    values[random.random(values.shape) > density] = 0
    values[::50] = 0
    return values


@pytest.fixture(scope="module")
def db(matrix):
    return oracle.database(matrix, NAMES)


@pytest.fixture(scope="module")
def tie(matrix):
    """A threshold that an itemset of four reaches exactly."""
    return oracle.all_counts(matrix)[frozenset([0, 1, 2, 3])]


@pytest.fixture(scope="module")
def long(spark, matrix):
    rows, columns = np.nonzero(matrix)
    return spark.createDataFrame(pa.table({"id": rows, "item": np.array(NAMES)[columns], "p": matrix[rows, columns]}))


def assert_same(found, expected):
    assert isinstance(found, ufmine.Itemsets)
    assert len(expected) > 0
    assert list(found) == list(expected)
    assert (found.transactions, found.thresholds) == (expected.transactions, expected.thresholds)


def passes(frame, **options):
    stages = []
    return ufmine.spark.mine(frame, progress=lambda stage, *_: stages.append(stage), **options), stages


@pytest.mark.parametrize(
    ("spread", "partition_size"),
    [
        pytest.param(lambda frame: frame.coalesce(1), 10**6, id="one partition"),
        pytest.param(lambda frame: frame.repartition(200), 800, id="hundreds"),
        pytest.param(lambda frame: frame.repartition(16, sql.col("id") < 3), 800, id="empty and skewed"),
    ],
)
def test_the_partitioning_does_not_matter(long, db, tie, spread, partition_size):
    found, stages = passes(spread(long), min_count=tie, transactions=600, partition_size=partition_size)
    assert_same(found, ufmine.mine(db, min_count=tie))
    assert found[-1].count == tie
    assert stages[-1] == "counting candidates"


@pytest.mark.parametrize("duplicates", ["max", "noisy-or"])
def test_repeats_in_other_partitions_are_merged(long, duplicates):
    frame = long.union(long.withColumn("p", sql.lit(0.5))).repartition(7)
    local = ufmine.Database.from_long(frame.toArrow(), duplicates=duplicates)
    found = ufmine.spark.mine(frame, min_support=0.1, duplicates=duplicates, partition_size=2500)
    assert_same(found, ufmine.mine(local, min_support=0.1))


def test_wide_frames_maps_and_arrays(spark, matrix, db):
    expected = ufmine.mine(db, min_support=0.05)
    cells = {name: pa.array(column, mask=column == 0) for name, column in zip(NAMES, matrix.T, strict=True)}
    wide = spark.createDataFrame(pa.table({"id": np.arange(600), **cells}))
    assert_same(ufmine.spark.mine(wide, min_support=0.05, partition_size=1500), expected)

    maps = spark.createDataFrame([(row or None,) for row in db], "scores map<string, float>")
    assert_same(ufmine.spark.mine(maps, min_support=0.05, partition_size=1000), expected)

    baskets = [np.flatnonzero(row).tolist() for row in matrix]
    found = ufmine.spark.mine(spark.createDataFrame([(b,) for b in baskets], "basket array<int>"), min_support=0.2)
    assert_same(found, ufmine.mine(ufmine.Database.from_records(baskets), min_support=0.2))


@pytest.mark.parametrize(
    ("min_count", "options"),
    [
        (25, {"include": ["cat"], "exclude": "item2", "min_len": 2, "max_len": 3}),
        (25, {"exclusive": [["cat", "dog"]], "min_len": 3}),
        (2, {"include": ["cat"], "exclude": "rare", "exclusive": [["a.b", "item2"]], "min_len": 3}),
    ],
)
def test_options_and_the_rules_that_follow(long, db, min_count, options):
    found = ufmine.spark.mine(long, min_count=min_count, transactions=600, partition_size=1300, **options)
    expected = ufmine.mine(db, min_count=min_count, **options)
    assert_same(found, expected)
    assert list(found[:30].rules(min_lift=0.9)) == list(expected[:30].rules(min_lift=0.9))

    saved = pickle.loads(pickle.dumps(found))
    assert list(saved) == list(expected)
    with pytest.raises(ufmine.InputError, match="need subsets to be counted"):
        saved.rules()


def test_a_tiny_local_threshold_does_not_explode(spark):
    """Any block that held the long transaction would find all 2^70 of its subsets at its share of the threshold."""
    baskets = [list(range(70)), [0, 1, 2, 3], [0, 1, 2, 3], *([item] for item in range(70))]
    frame = spark.createDataFrame([(basket,) for basket in baskets], "items array<int>")
    found, stages = passes(frame, min_count=2, partition_size=40, limit=81)
    assert_same(found, ufmine.mine(ufmine.Database.from_records(baskets), min_count=2))
    assert stages[-1] == "counting itemsets of 4"


def test_the_limit_is_on_the_result(spark, long, db):
    size = len(ufmine.mine(db, min_count=30))
    assert len(ufmine.spark.mine(long, min_count=30, partition_size=800, limit=size)) == size
    with pytest.raises(ufmine.LimitError, match=f"more than {size - 1} itemsets"):
        ufmine.spark.mine(long, min_count=30, partition_size=800, limit=size - 1)
    with pytest.raises(ufmine.LimitError, match="max_len"):
        ufmine.spark.mine(spark.createDataFrame([(list(range(70)),)] * 3, "items array<int>"), min_count=3)


def test_nothing_to_find(long):
    assert len(ufmine.spark.mine(long.limit(0), min_support=0.5).to_arrow()) == 0
    assert len(ufmine.spark.mine(long, min_count=200, min_len=3, partition_size=1300)) == 0


@pytest.mark.parametrize(
    ("rows", "schema", "message"),
    [
        ([(7, "a", 0.5), (8, "b", 90.0)], "id int, item string, p double", "transaction 8, column 'p': 90 is not a"),
        ([(None, "a", 0.5)], "id int, item string, p double", "the transaction is missing"),
        ([(0.5, -1.5)], "a double, b double", "column 'b': -1.5 is not a probability"),
        ([({"a": 1.25},)], "scores map<string, double>", "column 'scores': 1.25 is not a probability"),
    ],
)
def test_bad_data_reaches_the_caller(spark, rows, schema, message):
    with pytest.raises(ufmine.InputError, match=message):
        ufmine.spark.mine(spark.createDataFrame(rows, schema), min_count=1)
    assert not spark.sparkContext._jsc.getPersistentRDDs()


@pytest.mark.parametrize(
    ("schema", "options", "message"),
    [
        ("id int, item string, p double", {"min_count": None}, "give a threshold"),
        ("id int, item string, p double", {"min_len": 3, "max_len": 2}, "above max_len"),
        ("id int, item string, p double", {"item": "itme"}, "did you mean 'item'"),
        ("id int, item string, weight double", {}, "choose among 'weight' with probability="),
        ("site string, item string, p double", {}, "with transaction="),
        ("site string, bird string, weight double", {}, "if the frame is long"),
        ("id int, item double", {"item": "item"}, "integers or text"),
        ("a map<string, double>, b map<string, double>", {}, "choose one with item="),
    ],
)
def test_what_is_unclear_is_refused_before_any_pass(spark, schema, options, message):
    with pytest.raises(ufmine.InputError, match=message):
        ufmine.spark.mine(spark.createDataFrame([], schema), **{"min_count": 1} | options, progress=pytest.fail)


def test_options_that_the_data_contradict(long):
    with pytest.raises(ufmine.InputError, match="did you mean 'rare'"):
        ufmine.spark.mine(long, min_support=0.1, exclude=["rar"])
    with pytest.raises(ufmine.InputError, match="transactions is 5, but the frame has 58"):
        ufmine.spark.mine(long, min_support=0.1, transactions=5)


def test_rules_notice_that_the_data_have_changed(spark, tmp_path):
    path = str(tmp_path / "baskets")
    spark.createDataFrame([([1, 2],), ([1, 2],)], "items array<int>").write.parquet(path)
    assert len(ufmine.spark.mine(path, min_count=2)) == 3

    spark.sql(f"CREATE TABLE baskets USING parquet LOCATION '{path}'")
    found = ufmine.spark.mine(spark.table("baskets"), min_count=2, min_len=2)
    spark.sql("INSERT INTO baskets VALUES (array(1, 2)), (array(1))")
    with pytest.raises(ufmine.InputError, match="has changed"):
        found.rules()


def python(source, **environment):
    done = subprocess.run([sys.executable, "-c", source], env=os.environ | environment, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_what_is_missing_is_named():
    assert python("import sys, ufmine; ufmine.mine([['a']], min_count=1); print('pyspark' in sys.modules)") == "False\n"
    assert "pip install pyspark" in python("import sys, ufmine; sys.modules['pyspark'] = None; ufmine.spark")
    assert "Spark needs Java" in python("import ufmine; ufmine.spark.mine('a', min_count=1)", PATH="", JAVA_HOME="")


def test_failed_tasks_are_retried_on_two_executors(needs_java, tmp_path):
    script = Path(__file__).with_name("spark_retry.py")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, env=os.environ | ENVIRONMENT, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-5000:]
