"""U-Apriori from Python and from the command. The crate's tests go through every combination of its options."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracle
import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st
from ufmine import UApriori

HYBRID = UApriori(trimming="local", decremental="hash-tree", candidate_filter=True)
TALK = [[1.0, 0.5, 0.3], [0.9, 0.8, 0.7], [0.3, 0.4, 0.9], [0.4, 0.4, 0.3]]

algorithms = st.builds(
    UApriori,
    trimming=st.sampled_from(["local", "global", None]),
    trim_below=st.sampled_from([None, "knee", "crossing", 0, 0.25, 0.5, 0.8, 1]),
    grow_from=st.sampled_from(["potential", "frequent"]),
    patch_up=st.sampled_from(["one-pass", "multi-pass"]),
    decremental=st.sampled_from(["hash-tree", "counters", "by-item", None]),
    candidate_filter=st.booleans(),
)


@given(oracle.matrices(max_rows=30), algorithms, st.data())
def test_it_equals_brute_force(matrix, algorithm, data):
    counts = oracle.all_counts(matrix)
    min_count = data.draw(oracle.ties(counts))
    found = ufmine.mine(oracle.database(matrix), min_count=min_count, algorithm=algorithm)
    oracle.assert_same(found, oracle.frequent(counts, min_count))


@pytest.mark.parametrize(
    "options",
    [
        {"top_k": 9},
        {"min_len": 2, "max_len": 3},
        {"max_len": 1},
        {"include": [1], "exclude": [2], "exclusive": [[3, 4]]},
        {"keep": "closed"},
        {"keep": "maximal"},
        {"min_probability": 0.3},
    ],
    ids=str,
)
def test_every_option_of_mine_works(options):
    matrix = np.random.default_rng(0).random((40, 7))
    matrix[:, 0] = 1
    db = oracle.database(matrix)
    expected = oracle.counts_of(ufmine.mine(db, min_count=4, **options))
    assert expected
    for algorithm in (UApriori(), HYBRID):
        oracle.assert_same(ufmine.mine(db, min_count=4, algorithm=algorithm, **options), expected)


def test_the_savings_on_the_talks_kind_of_data():
    db = ufmine.datasets.bimodal(4000, likely_length=10, items=500, patterns=200)
    expected = oracle.counts_of(ufmine.mine(db, min_support=0.02))

    def pairs(**options):
        alone, together = (ufmine.mine(db, min_support=0.02, algorithm=UApriori(**options), threads=n) for n in (1, 3))
        oracle.assert_same(alone, expected)
        assert alone == together
        assert alone.stats.increments == together.stats.increments
        return alone.stats.levels[1]

    plain, globally, locally = pairs(), pairs(trimming="global"), pairs(trimming="local")
    assert locally.increments == globally.increments < plain.increments / 4
    assert 0 < locally.potentially_frequent < globally.potentially_frequent
    by_item, in_tree, counters = (pairs(decremental=mode) for mode in ("by-item", "hash-tree", "counters"))
    assert plain.increments > by_item.increments > in_tree.increments > counters.increments
    assert sum(in_tree.pruned_along_scan) == in_tree.pruned_by_decremental


def test_the_default_cut_keeps_the_bound_useful_where_the_knee_does_not():
    db = ufmine.datasets.bimodal(2000, likely_length=10, unlikely_share=0.9, items=500, patterns=50)

    def potential_pairs(trim_below):
        algorithm = UApriori(trimming="global", trim_below=trim_below)
        return ufmine.mine(db, min_support=0.015, max_len=2, algorithm=algorithm).stats.levels[1].potentially_frequent

    assert potential_pairs(None) < potential_pairs("knee") / 2


def test_a_refusal_under_trimming_names_its_options():
    with pytest.raises(ufmine.LimitError, match='trim_below, use grow_from="frequent"'):
        ufmine.mine(np.ones((3, 10)), min_count=3, algorithm=HYBRID, limit=50)


def test_stats_print_convert_and_pickle():
    found = ufmine.mine(np.array(TALK), min_count=1.5, algorithm=UApriori(trimming="global", trim_below=0.5))
    stats = found.stats
    assert [(one.level, one.candidates, one.entries_read) for one in stats.levels] == [(1, 3, 12), (2, 3, 6)]
    assert stats.entries_read == 12 + 6 + 12
    assert stats.seconds > 0
    assert list(stats.to_pandas()["phase"]) == ["level", "level", "patch-up"]
    assert repr(stats).splitlines()[1].split()[:4] == ["level", "1", "3", "3"]
    assert pickle.loads(pickle.dumps(found)).stats == stats


@pytest.mark.parametrize(
    "options",
    [
        {"trimming": True},
        {"trim_below": 50},
        {"trim_below": "mean"},
        {"trim_below": float("nan")},
        {"grow_from": None},
        {"patch_up": "one"},
        {"decremental": "hash_tree"},
        {"candidate_filter": "no"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ufmine.InputError, match=f"{next(iter(options))} must be"):
        UApriori(**options)


def test_a_bad_call_is_refused():
    with pytest.raises(ufmine.InputError, match="algorithm must be"):
        ufmine.mine(np.array(TALK), min_count=1, algorithm="apriori")
    with pytest.raises(ufmine.InputError, match="needs min_support or min_count"):
        ufmine.mine(np.array(TALK), top_k=3, algorithm=UApriori())


def test_too_many_pairs_are_refused_before_their_table_is_made():
    db = ufmine.Database.from_csr(np.arange(0, 500_001, 5), np.arange(500_000), np.ones(500_000))
    with pytest.raises(ufmine.LimitError, match="candidates in one level: raise min_support"):
        ufmine.mine(db, min_count=1, algorithm=HYBRID)
    assert len(ufmine.mine(db, min_count=1, max_len=1, algorithm=HYBRID)) == 500_000


def test_the_flags_choose_it(command, tmp_path):
    path = tmp_path / "talk.csv"
    oracle.database(TALK, list("ABC")).write(path)
    mine = ["mine", path, "--min-count", 1.2]
    itemsets = [line.split(",")[1:-1] for line in command(*mine).out.splitlines()]
    flags = "--trimming local --trim-below 45% --grow-from frequent --patch-up multi-pass --decremental by-item"
    status, out, err = command(*mine, *flags.split(), "--candidate-filter", "--stats")
    assert (status, [line.split(",")[1:-1] for line in out.splitlines()]) == (0, itemsets)
    assert "patch-up 2" in err
    assert "candidates in one level" in command(*mine, "--algorithm", "u-apriori", "--limit", 2).err
    assert "--trim-below needs --trimming" in command(*mine, "--trim-below", "crossing").err


def test_the_talks_experiments_run(tmp_path):
    pytest.importorskip("matplotlib")
    script = Path(__file__).parents[1] / "benches" / "talk.py"
    subprocess.run([sys.executable, script, "--quick", "--out", tmp_path], check=True, capture_output=True)
    assert len(list(tmp_path.glob("*.svg"))) == 7
