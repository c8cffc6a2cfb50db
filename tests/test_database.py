"""Every constructor gives the same transactions from the same data, or an error that says what and where."""

import pickle
import subprocess
import sys
from decimal import Decimal
from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from ufmine import Database, InputError
from ufmine.database import as_database

MATRIX = np.array([[0.5, 0, 1], [0, 0, 0], [np.nan, 0.25, 0.75]])
NAMES = ["z", "b", "a"]
ROWS = [{"z": 0.5, "a": 1}, {}, {"b": 0.25, "a": 0.75}]
NUMBERED = [{0: 0.5, 2: 1}, {}, {1: 0.25, 2: 0.75}]
COLUMNS = dict(zip(NAMES, MATRIX.T, strict=True))
LONG = {"id": [7, 3, 5, 7, 5], "item": ["z", None, "b", "a", "a"], "p": [0.5, None, 0.25, 1, 0.75]}

names = st.integers(-2, 5) | st.integers() | st.text("ab1\0é", max_size=9) | st.frozensets(st.integers(0, 1))


@given(st.lists(st.lists(st.tuples(names, st.floats(0, 1)), max_size=8), max_size=5))
def test_records_keep_the_highest_of_each_item(rows):
    expected = [{name: max(q for other, q in row if other == name) for name, p in row if p} for row in rows]
    db = Database.from_records(rows)
    assert list(db) == expected
    assert db.items == Database.from_records(rows[::-1]).items


def test_records_of_every_kind():
    records = [
        {"a": 0.5, "b": True},
        [("a", Decimal("0.5")), ["b", np.float32(0.25)], "c"],
        (item for item in ["a", 7]),
        {np.int64(7), np.str_("a")},
        np.array([7, 8]),
        pd.Series({"a": 0.5}),
        MappingProxyType({("cap", "red"): 1}),
        [("cap", "red")],
        (),
    ]
    db = Database.from_records(iter(records))
    assert list(db) == [
        {"a": 0.5, "b": 1},
        {"a": 0.5, "b": 0.25, "c": 1},
        *[{"a": 1, 7: 1}] * 2,
        {7: 1, 8: 1},
        {"a": 0.5},
        *[{("cap", "red"): 1}] * 2,
        {},
    ]
    assert [type(name) for name in db.items] == [int, int, str, str, str, tuple]


def test_items_come_in_their_natural_order():
    assert Database.from_records([["a10", "a2", "10", "9", "09", 10, -1]]).items == [
        -1,
        10,
        "09",
        "9",
        "10",
        "a2",
        "a10",
    ]


def test_a_name_may_empty_its_own_row():
    class Spoiler:
        def __hash__(self):
            row.clear()
            return 0

    row = [Spoiler(), "a"]
    with pytest.raises(IndexError):
        Database.from_records([row])


def test_repeats_are_merged_as_asked():
    row = [[("a", 0.5), ("a", 0.75)]]
    assert list(Database.from_records(row, duplicates="noisy-or")) == [{"a": 0.875}]
    with pytest.raises(InputError, match="row 0, item 'a': it is repeated"):
        Database.from_records(row, duplicates="error")
    with pytest.raises(InputError, match="duplicates must be one of"):
        Database.from_records(row, duplicates="sum")


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8", np.longdouble, object])
@pytest.mark.parametrize("order", "CF")
def test_arrays_of_any_width_and_order(dtype, order):
    assert list(Database.from_wide(np.array(MATRIX, dtype, order=order))) == NUMBERED


def test_views_masks_and_truths():
    assert list(Database.from_wide(MATRIX[::-1, ::-1], NAMES[::-1])) == ROWS[::-1]
    assert list(Database.from_wide(np.ma.masked_equal([[0.5, 9]], 9))) == [{0: 0.5}]
    assert list(Database.from_wide(MATRIX > 0.6)) == [{2: 1}, {}, {2: 1}]


def test_matrices_and_frames_of_many_blocks():
    matrix = np.random.default_rng(0).random((30_000, 7)).round(1)
    expected = scipy.sparse.csr_array(matrix)
    for data in (matrix, pd.DataFrame(matrix), pl.DataFrame(matrix)):
        got = Database.from_wide(data).to_csr()
        assert all(map(np.array_equal, got, (expected.indptr, expected.indices, expected.data)))


@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix", "coo_array", "lil_matrix", "dok_array"])
def test_scipy_matrices(kind):
    assert list(Database.from_wide(getattr(scipy.sparse, kind)(MATRIX), np.array(NAMES))) == ROWS


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS, index=pd.Index(["x", "y", "x"], name="who")),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).astype(object),
        pd.DataFrame(COLUMNS).astype(pd.SparseDtype(float, 0)),
        pd.DataFrame(COLUMNS).astype({"z": pd.SparseDtype(float), "a": pd.SparseDtype(float, 1)}),
        pd.DataFrame({"day": pd.date_range("2024-01-01", periods=3), **COLUMNS}),
        pl.DataFrame({"who": ["x", "y", "z"], **COLUMNS}).fill_nan(None),
        pa.table(COLUMNS),
        pa.concat_tables([pa.table(COLUMNS)[:1], pa.table(COLUMNS)[1:]]),
        pa.table(COLUMNS).cast(pa.schema(dict.fromkeys(NAMES, pa.string()))),
        pa.record_batch(COLUMNS),
        pd.DataFrame(COLUMNS).to_records(index=False),
        COLUMNS,
    ],
)
def test_wide_frames(frame):
    for db in (Database.from_wide(frame), as_database(frame)):
        assert (list(db), db.items) == (ROWS, NAMES)


def test_the_columns_of_a_frame_are_kept_picked_or_renamed():
    assert list(Database.from_wide(pd.DataFrame(MATRIX))) == NUMBERED
    assert list(Database.from_wide(pd.DataFrame(MATRIX), NAMES)) == ROWS
    assert list(Database.from_wide(pd.DataFrame(COLUMNS), ["b"])) == [{}, {}, {"b": 0.25}]
    assert Database.from_wide(pd.DataFrame(COLUMNS), ignore="b").items == ["z", "a"]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(LONG),
        pd.DataFrame(LONG).set_index("id"),
        pd.DataFrame(LONG).set_index(["id", "item"]),
        pd.DataFrame(LONG).astype({"id": "category", "item": "category"}),
        pd.DataFrame(LONG).set_axis(["who", "what", "belief"], axis=1),
        pd.DataFrame(LONG).assign(id=[(1, 2), "x", 5, (1, 2), 5]),
        pl.DataFrame(LONG),
        pl.DataFrame(LONG).cast({"item": pl.Categorical, "p": pl.Decimal(3, 2)}),
        pa.concat_tables([pa.table(LONG)[:2], pa.table(LONG)[2:]]),
        pl.DataFrame({"id": [1, 2, 3], "items": [list(row) for row in ROWS], "p": [[0.5, 1], [], [0.25, 0.75]]}),
    ],
)
def test_long_frames(frame):
    assert list(Database.from_long(frame)) == list(as_database(frame)) == ROWS


def test_the_items_of_a_long_frame_keep_their_types():
    frame = pd.DataFrame({0: [1, 1, 2], 1: [10, 2, None], 2: [0.5, 0.5, None]})
    db = Database.from_long(frame, transaction=0, item=1, probability=None)
    assert (list(db), [type(name) for name in db.items]) == ([{2: 1, 10: 1}, {}], [int, int])
    assert Database.from_long(pd.DataFrame({"id": 1, "item": ["1", 1, " a"]})).items == [1, " a", "1"]


def test_sparse_rows():
    assert list(Database.from_csr([0, 2, 2, 4], [2, 0, 1, 2], [1, 0.5, 0.25, 0.75], NAMES)) == ROWS
    assert list(Database.from_csr([0, 1], np.array([1], np.uint8), None)) == [{1: 1}]
    assert list(Database.from_csr([0], [], [])) == []


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Database.from_records([[], {"a": 1.5}]), "row 1, item 'a': 1.5 is not a probability"),
        (lambda: Database.from_records([{"a": np.nan}]), "row 0, item 'a': nan is not"),
        (lambda: Database.from_records([{"a": "high"}]), "row 0: item 'a' has 'high' for a probability"),
        (lambda: Database.from_records([[("a", "0.5")]]), "has '0.5' for a probability"),
        (lambda: Database.from_records(["milk"]), "row 0: expected a list, set or dict of items, not 'milk'"),
        (lambda: Database.from_records([("a", 0.5)]), r"0.5 is not an item's name: give \(item, probability\)"),
        (lambda: Database.from_records([["a", None]]), "None is not an item's name"),
        (lambda: Database.from_records([["\ud800"]]), "is not valid text"),
        (lambda: Database.from_records(pd.DataFrame(COLUMNS)), "from_wide"),
        (lambda: Database.from_wide(MATRIX * 2, NAMES), "row 0, column 'a': 2 is not"),
        (lambda: Database.from_wide(scipy.sparse.csr_array(-MATRIX)), "row 0, column 0: -0.5 .*logits"),
        (lambda: Database.from_wide(pl.DataFrame({"a": [0.5, 1.0000001]})), "row 1, column 'a'.*rounding"),
        (lambda: Database.from_wide(MATRIX, ["a", "b"]), "items has 2 names, but the matrix has 3 columns"),
        (lambda: Database.from_wide(MATRIX, ["a", "b", "a"]), "two items are named 'a'"),
        (lambda: Database.from_wide(MATRIX[0]), "must have 2 dimensions"),
        (lambda: Database.from_wide([[0.5], [0.5, 1]]), "rows of one length"),
        (lambda: Database.from_wide(MATRIX.astype(complex)), "not complex128"),
        (lambda: Database.from_wide(scipy.sparse.coo_array((1, 10**9))), "past the limit"),
        (lambda: Database.from_long(pd.DataFrame(LONG), item="thing"), "no column 'thing'; the columns are 'id'"),
        (lambda: Database.from_long(pd.DataFrame(LONG), item="id", transaction="id"), "different columns"),
        (lambda: Database.from_long(MATRIX), "expected a pandas, polars or Arrow table"),
        (lambda: Database.from_csr([0, 2, 1], [0], [1]), "offsets go backwards at row 1"),
        (lambda: Database.from_csr([0, 1], [-1], [1]), r"item_ids\[0\] is negative"),
        (lambda: Database.from_csr([0, 1], [2**32], [1], ["a"]), "past the limit"),
        (lambda: Database.from_csr([0, 1], [0.5], [1]), "item_ids must hold whole numbers"),
        (lambda: Database.from_csr([0, 1], [1], [1], ["a"]), "row 0: item id 1 is past the 1 items"),
        (lambda: Database.from_csr([0, 1], [0], [7], ["a"]), "row 0, item 'a': 7 is not"),
    ],
)
def test_bad_data_say_what_and_where(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_anything_stands_for_a_database(tmp_path):
    (tmp_path / "a.dat").write_text("1 2\n")
    assert list(as_database(tmp_path / "a.dat")) == list(as_database([[1, 2]])) == [{1: 1, 2: 1}]
    assert len(as_database([str(tmp_path / "a.dat")] * 2)) == 2
    assert list(as_database(MATRIX)) == list(as_database(MATRIX.tolist())) == NUMBERED
    assert list(as_database([[0, 1, 1], [1, 0, 0]])) == [{1: 1, 2: 1}, {0: 1}]
    for column in (pd.Series, pl.Series, pa.array):
        assert list(as_database(column([["a"], ["b"]]))) == [{"a": 1}, {"b": 1}]
    with pytest.raises(TypeError, match="not int"):
        as_database(5)


def test_equality_pickling_and_repr():
    db = Database.from_wide(pd.DataFrame({"row": [0, 1, 2], **COLUMNS}))
    copy = pickle.loads(pickle.dumps(db))
    assert copy == db == Database.from_records(ROWS)
    assert copy.items == NAMES
    assert repr(copy) == "<Database: 3 transactions, 3 items, 4 entries; wide table, id column 'row'>"
    for other in (ROWS[::-1], ROWS[:2], [{"z": 0.5, "y": 1}, *ROWS[1:]], [{"z": 0.4, "a": 1}, *ROWS[1:]]):
        assert db != Database.from_records(other)


def run_python(source, *arguments):
    done = subprocess.run([sys.executable, "-c", source, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_records_and_fimi_files_need_neither_pyarrow_nor_pandas():
    source = """
import io, sys, ufmine
ufmine.Database.from_records([[1, 2]]), ufmine.read(io.StringIO("1 2"))
print("pyarrow" in sys.modules, "pandas" in sys.modules)
"""
    assert run_python(source) == "False False"


def test_half_a_million_items_in_a_million_rows_stay_sparse(tmp_path):
    source = """
import resource, sys, numpy as np, scipy.sparse, ufmine
rows = np.arange(10**6)
db = ufmine.Database.from_wide(scipy.sparse.coo_array((np.full(len(rows), 0.5), (rows, rows // 2))))
for name in ("a.csv", "a.spmf", "a.parquet", "a.jsonl"):
    db.write(f"{sys.argv[1]}/{name}")
    read = ufmine.read(f"{sys.argv[1]}/{name}")
    assert (len(read), len(read.items)) == (10**6, 500_000)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10))
"""
    assert int(run_python(source, str(tmp_path))) < 1500


@pytest.mark.parametrize(
    "names", [[3, -1, 0], [2**62, -(2**62), 5], [2**64 - 1, 2**64 - 3, 2**64 - 2], ["b", "", " b"]]
)
def test_ids_and_items_of_any_range_with_gaps_and_in_chunks(names):
    a, b, c = names
    kind = pa.uint64() if a == 2**64 - 1 else None
    ids, items = pa.chunked_array([[b, a], [c, b]], kind), pa.chunked_array([[a], [b, None, c]], kind)
    db = Database.from_long(pa.table({"id": ids, "item": items}))
    assert (list(db), db.items) == ([{a: 1, c: 1}, {b: 1}, {}], sorted(names))


def test_names_that_are_freed_between_rows_are_not_mistaken_for_later_ones():
    db = Database.from_records([f"item {row}", 10**6 + row] for row in range(3000))
    assert list(db) == [{f"item {row}": 1, 10**6 + row: 1} for row in range(3000)]
