"""`mine_ranges` against the definition of a range pattern, and `ufmine ranges`."""

import pickle
import resource
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st
from oracle import database, matrices

TABLE_2 = """a.2 f.8 g.1 d.3 c.2, a.2 d.3 c.2 f.8, b.3 f.8 a.2, a.4 c.7 d.6 f.8, f.8, a.7 c.4 b.5, a.7, f.8 a.4 c.7 d.6,
    b.5 a.7 c.4, d.4 e.5 f1 a.1, e.6 c.3 d.5 a.1 f1, a.1 f1 c.3 d.5, a.1 f1, f1, d.4 c.4 b.2, b.2, b.2 f.6, b.2"""
PAPER = [{entry[0]: float(entry[1:]) for entry in record.split()} for record in TABLE_2.split(",")]
PATIENTS = [{"fever": 0.9, "cough": 0.4}, {"fever": 0.7, "cough": 0.5}, {"fever": 0.2, "cough": 0.9, "rash": 0.05}]


def millionths(values):
    return np.rint(np.asarray(values, float) * 1e6)


def holders(matrix, pattern):
    """The rows that contain a pattern, by Definition 4."""
    cells = matrix[:, list(pattern.itemsets)]
    inside = (millionths(pattern.lower) <= millionths(cells)) & (millionths(cells) <= millionths(pattern.upper))
    return frozenset(np.flatnonzero((inside & (cells > 0)).all(axis=1)).tolist())


def valid_patterns(matrix, min_count, max_width):
    """Each itemset with each set of rows, of the threshold or more, that hold it within narrow enough ranges."""
    values = millionths(matrix)
    for length in range(1, matrix.shape[1] + 1):
        for itemset in combinations(range(matrix.shape[1]), length):
            rows = np.flatnonzero((values[:, itemset] >= 100_000).all(axis=1)).tolist()
            for chosen in (chosen for size in range(min_count, len(rows) + 1) for chosen in combinations(rows, size)):
                if (np.ptp(values[np.ix_(chosen, itemset)], axis=0) <= millionths(max_width)).all():
                    yield itemset, frozenset(chosen)


def covered(matrix, found):
    sets = {}
    for pattern in found:
        sets.setdefault(pattern.itemsets, []).append(holders(matrix, pattern))
    return sets


@pytest.mark.parametrize(("min_count", "itemsets", "patterns"), [(3, 17, 22), (2, 28, 38)])
@pytest.mark.parametrize("step", [0.05, 0.1, None])
def test_the_papers_table(min_count, itemsets, patterns, step):
    assert len(ufmine.mine_ranges(PAPER, min_count=min_count, max_width=0.3, step=step)) == itemsets
    assert len(ufmine.mine_ranges(PAPER, min_count=min_count, max_width=0.3, step=step, keep="all")) == patterns


@given(matrices(max_rows=7, max_items=3), st.integers(1, 3), st.sampled_from([0, 0.02, 0.1, 0.3, 1]))
def test_without_a_step_the_patterns_are_the_maximal_valid_ones(matrix, min_count, max_width):
    valid = set(valid_patterns(matrix, min_count, max_width))
    maximal = {(items, rows) for items, rows in valid if not any(i == items and rows < r for i, r in valid)}
    found = ufmine.mine_ranges(database(matrix), min_count=min_count, max_width=max_width, step=None, keep="all")
    assert len(found) == len(maximal)
    assert {(pattern.itemsets, holders(matrix, pattern)) for pattern in found} == maximal


@given(matrices(max_rows=7, max_items=3), st.integers(1, 3), st.booleans())
def test_a_step_misses_only_wide_patterns_off_its_grid(matrix, min_count, on_grid):
    matrix = np.round(matrix * 20) / 20 if on_grid else matrix
    sets = covered(matrix, ufmine.mine_ranges(database(matrix), min_count=min_count, max_width=0.3, keep="all"))
    for itemset, rows in valid_patterns(matrix, min_count, 0.3 if on_grid else 0.25):
        assert any(rows <= reported for reported in sets[itemset])


@given(matrices(max_rows=200), st.sampled_from([np.float32, np.float64]), st.sampled_from([0.05, None]))
def test_counts_and_ends_are_those_of_the_raw_data(matrix, dtype, step):
    matrix = matrix.astype(dtype)
    for pattern in ufmine.mine_ranges(matrix, min_support=0.1, max_width=0.3, step=step):
        cells = millionths(matrix[np.ix_(list(holders(matrix, pattern)), pattern.itemsets)])
        assert (pattern.count, pattern.support) == (len(cells), len(cells) / len(matrix))
        assert [cells.min(axis=0).tolist(), cells.max(axis=0).tolist()] == millionths(pattern[2:4]).tolist()


@given(matrices(max_rows=60, max_items=4))
def test_the_best_pattern_is_the_first_of_its_itemset(matrix):
    firsts = {}
    for pattern in ufmine.mine_ranges(database(matrix), min_count=2, keep="all"):
        firsts.setdefault(pattern.itemsets, pattern)
    assert list(ufmine.mine_ranges(database(matrix), min_count=2)) == list(firsts.values())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_ends_are_compared_as_they_were_meant(dtype):
    matrix = np.array([[0.1, 0.7], [0.4, 1.0]], dtype)
    found = ufmine.mine_ranges(matrix, min_count=2, max_width=dtype(0.3), ignore_below=dtype(0.1), min_len=2)
    assert (found.labels(), found.ignored) == (["0[0.1-0.4] 1[0.7-1.0]"], 0)


def test_a_width_below_the_step_leaves_no_gaps():
    assert ufmine.mine_ranges([{"a": 0.13}, {"a": 0.14}], min_count=2, max_width=0.01).labels() == ["a[0.13-0.14]"]


def test_the_result_says_what_it_left_out():
    found = ufmine.mine_ranges(PATIENTS, min_count=2, max_width=0.3)
    assert found.columns == ["support", "itemsets", "lower", "upper", "count"]
    assert found.ignored == pickle.loads(pickle.dumps(found)).ignored == 1
    assert "left out 1 entry under ignore_below" in repr(found)
    assert "cough[0.4-0.5] fever[0.7-0.9]" in repr(found)
    assert ufmine.mine_ranges(PATIENTS, min_count=1, ignore_below=0).ignored == 0


def test_tiny_ends_print_without_an_exponent():
    assert ufmine.mine_ranges([{"a": 1e-5}], min_count=1, ignore_below=0).labels() == ["a[0.00001-0.00001]"]


@pytest.mark.parametrize("records", [[], [[], []], [{"a": 0.01}]])
def test_nothing_to_find(records):
    found = ufmine.mine_ranges(ufmine.Database.from_records(records), min_support=0.5)
    assert (len(found), len(found.to_arrow()), len(found.rules())) == (0, 0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_width": 1.5}, "max_width must be between 0 and 1, not 1.5"),
        ({"max_width": -0.1}, "max_width must be between 0 and 1"),
        ({"max_width": float("nan")}, "max_width must be a number"),
        ({"step": 0}, "step must be above 0"),
        ({"step": -0.05}, "step must be above 0"),
        ({"ignore_below": 10}, "ignore_below must be between 0 and 1"),
        ({"keep": "closed"}, 'keep must be one of "best", "all"'),
        ({"min_len": 3, "max_len": 2}, "min_len .* is above max_len"),
        ({"min_len": 501}, "past the limit of 500"),
        ({"min_count": None}, "give a threshold"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ufmine.InputError, match=message):
        ufmine.mine_ranges(PATIENTS, **{"min_count": 2} | options)


def test_the_number_of_threads_changes_nothing():
    matrix = np.random.default_rng(0).random((3000, 30)) ** 8
    one, many = (ufmine.mine_ranges(matrix, min_count=20, keep="all", threads=n).to_arrow() for n in (1, 4))
    assert len(one) > 5000
    assert one.equals(many)


def test_an_explosion_is_refused_within_a_cap_on_memory():
    script = """
import numpy as np, pytest, ufmine
for options in ({}, {"keep": "all"}, {"max_len": 10}, {"min_len": 30}):
    with pytest.raises(ufmine.LimitError, match="max_len"):
        ufmine.mine_ranges(np.full((3, 70), 0.9), min_count=3, threads=2, **options)
"""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    subprocess.run([sys.executable, "-c", script], preexec_fn=cap, check=True)


def test_the_limit_counts_the_patterns_of_one_itemset():
    with pytest.raises(ufmine.LimitError, match='keep="best"'):
        ufmine.mine_ranges(np.random.default_rng(0).random((5000, 2)), min_count=5, step=None, keep="all", limit=20_000)


def test_an_interrupt_leaves_the_database_usable():
    db = ufmine.Database.from_wide(np.random.default_rng(0).random((20_000, 40)))

    def interrupt(stage, done, total):
        if stage == "mining ranges":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ufmine.mine_ranges(db, min_count=10, progress=interrupt)
    assert len(ufmine.mine_ranges(db, min_count=10, max_len=1)) == 40


def test_chest_x_rays(shared):
    matrix = np.loadtxt(shared / "data/scores/chexnet.csv.gz", delimiter=",", skiprows=1)[:, 1:]
    db = database(matrix)
    found = ufmine.mine_ranges(db, min_support=0.01, max_width=0.3)
    assert len(found) == 82
    assert [len(holders(matrix, pattern)) for pattern in found] == found["count"].tolist()
    assert len(ufmine.mine_ranges(db, min_support=0.01, max_width=0.3, ignore_below=0)) == 2**14 - 1


def test_the_command(command, tmp_path):
    path = tmp_path / "patients.csv"
    path.write_text("fever,cough,rash\n0.9,0.41,\n0.7,0.69,\n0.2,0.9,0.05\n")
    flags = "--min-count", 2, "--min-len", 2, "--max-width", 0.28, "--format", "table"
    assert command("ranges", path, *flags).out == ""
    status, out, err = command("ranges", path, *flags, "--step", "none", "--keep", "all")
    assert status == 0
    assert out.splitlines()[1].endswith("2  fever[0.7-0.9] cough[0.41-0.69]")
    assert "left out 1 entry under --ignore-below" in err
    assert "--step must be above 0" in command("ranges", path, *flags, "--step", 0).err


@given(matrices(max_rows=25), st.sampled_from(["best-pair", "every-pair"]), st.sampled_from([0.1, 0.3]))
def test_on_the_grid_all_patterns_cover_those_of_uf_evolve(matrix, shuffle, max_width):
    matrix = np.round(matrix, 1)
    options = {"min_count": 2, "max_width": max_width}
    sets = covered(matrix, ufmine.mine_ranges(database(matrix), keep="all", **options))
    for pattern in ufmine.uf_evolve(database(matrix), shuffle=shuffle, **options):
        assert any(holders(matrix, pattern) <= reported for reported in sets[pattern.itemsets])
