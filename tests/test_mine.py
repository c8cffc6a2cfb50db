"""`mine` from Python, against brute force."""

import oracle
import ufmine
from hypothesis import given
from hypothesis import strategies as st


@given(oracle.matrices(), st.data())
def test_a_threshold_on_a_tie_equals_brute_force(matrix, data):
    counts = oracle.all_counts(matrix)
    min_count = data.draw(oracle.ties(counts))
    oracle.assert_same(ufmine.mine(oracle.database(matrix), min_count=min_count), oracle.frequent(counts, min_count))
