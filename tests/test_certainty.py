"""Counts of given itemsets, distributions, intervals and `min_probability`."""

import numpy as np
import oracle
import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture
def patients():
    return oracle.database([[0.9, 0.8], [0.4, 0.7]], ["fever", "cough"])


def test_the_talks_distribution(patients):
    assert ufmine.support_distribution(patients, ["fever", "cough"]) == pytest.approx([0.2016, 0.5968, 0.2016])
    assert ufmine.support_distribution(patients, "fever") == pytest.approx([0.06, 0.58, 0.36])
    with pytest.raises(ufmine.InputError, match="did you mean 'fever'"):
        ufmine.support_distribution(patients, ["fevr"])


@given(oracle.matrices(max_rows=200, max_items=3), st.sampled_from([0.5, 0.95, 0.999]))
def test_distributions_and_intervals_equal_brute_force(matrix, level):
    db = oracle.database(matrix)
    for row in ufmine.mine(db, min_count=1e-6).with_intervals(level):
        masses = oracle.distribution(matrix, row.itemsets)
        np.testing.assert_allclose(ufmine.support_distribution(db, row.itemsets), masses, rtol=1e-9, atol=1e-30)
        quantiles = np.searchsorted(masses.cumsum(), np.array([1 - level, 1 + level]) / 2 - 1e-12)
        assert [row.low, row.high] == quantiles.tolist()
        assert row.std == pytest.approx(np.sqrt(masses @ (np.arange(len(masses)) - row.count) ** 2))


@given(oracle.matrices(max_rows=100, max_items=4), st.floats(0.05, 0.6), st.sampled_from([0.01, 0.5, 0.9, 1.0]))
def test_min_probability_equals_brute_force(matrix, min_support, least):
    k = int(np.ceil(min_support * len(matrix) * (1 - 1e-9)))
    tails = {itemset: oracle.distribution(matrix, itemset)[k:].sum() for itemset in oracle.all_counts(matrix)}
    found = ufmine.mine(oracle.database(matrix), min_support=min_support, min_probability=least)
    expected = {itemset: tail for itemset, tail in tails.items() if tail >= least - 1e-12}
    assert {row.itemsets: row.probability for row in found} == pytest.approx(expected, abs=1e-12, rel=0)


def test_intervals_survive_a_file_and_need_the_data(patients, tmp_path):
    found = ufmine.mine(patients, min_count=1).with_intervals()
    found.write(tmp_path / "found.csv")
    assert ufmine.read_result(tmp_path / "found.csv").to_arrow() == found.to_arrow()
    with pytest.raises(ufmine.InputError, match="database="):
        ufmine.read_result(tmp_path / "found.csv").with_intervals()
    with pytest.raises(ufmine.InputError, match="level"):
        found.with_intervals(95)


@given(oracle.matrices(), oracle.matrices())
def test_a_result_is_counted_by_name_on_other_data(first, second):
    found = ufmine.mine(oracle.database(first), min_count=0.1)
    other = oracle.database(second[:, ::-1], map(str, reversed(range(second.shape[1]))))
    counts = oracle.all_counts(second)
    expected = [counts.get(itemset, 0) for itemset in found["itemsets"]]
    for itemsets in (found, found["itemsets"], found.to_pandas(), map(iter, found["itemsets"])):
        assert other.count(itemsets) == pytest.approx(expected)


def test_range_patterns_are_counted_in_their_ranges(patients):
    found = ufmine.mine_ranges(patients, min_count=1, max_width=0.5)
    counts = oracle.database([[0.75], [0.7], [0.9]], ["cough"]).count(found)
    assert dict(zip(found["itemsets"], counts, strict=True)) == {("fever",): 0, ("cough",): 2, ("fever", "cough"): 0}
    assert len(patients.count(found[:0])) == 0


def test_count_says_what_it_takes(patients):
    assert patients.count([["cough", "fever"], [], ["rash"]]) == pytest.approx([1, 2, 0])
    assert len(patients.count([])) == 0
    for wrong in (["fever", "cough"], "fever", [0, 1], ufmine.mine(patients, min_count=1).rules()):
        with pytest.raises(ufmine.InputError, match="count takes"):
            patients.count(wrong)


def test_the_command_adds_intervals(patients, command, tmp_path):
    patients.write(tmp_path / "data.csv")
    header, first, *_ = command("mine", tmp_path / "data.csv", "--min-count", 1, "--intervals", "80%").out.splitlines()
    assert header.endswith("count,std,low,high")
    assert first.endswith(",1,2")
