"""Random small databases, and brute force that shares nothing with the miners.

A matrix has a row for each transaction and a column for each item, with 0 where the item is absent. Itemsets are
frozensets of column numbers.
"""

from itertools import combinations

import numpy as np
import pytest
import ufmine
from hypothesis import strategies as st


@st.composite
def matrices(draw, max_rows=12, max_items=6, min_rows=1):
    """From sparse to full. Probabilities are certain, quarters (whose sums tie exactly), tenths or anything."""
    shape = draw(st.integers(min_rows, max_rows)), draw(st.integers(1, max_items))
    density, steps = draw(st.sampled_from([0.7, 0.3, 1.0])), draw(st.sampled_from([4, 10, 1, 10**9]))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    values = np.ceil(np.sqrt(random.random(shape)) * steps) / steps
    values[:, random.random(shape[1]) < 0.2] = 1
    return np.where(random.random(shape) < density, values, 0.0)


def database(matrix, items=None):
    matrix = np.asarray(matrix, float)
    rows, columns = np.nonzero(matrix)
    offsets = np.searchsorted(rows, np.arange(len(matrix) + 1))
    names = range(matrix.shape[1]) if items is None else list(items)
    return ufmine.Database.from_csr(offsets, columns, matrix[rows, columns], items=names)


def chances(matrix, itemset):
    """The probability of an itemset in each transaction."""
    return matrix[:, sorted(itemset)].prod(axis=1)


def all_counts(matrix):
    """Every itemset with a positive count."""
    items = range(matrix.shape[1])
    itemsets = (frozenset(chosen) for length in items for chosen in combinations(items, length + 1))
    return {itemset: count for itemset in itemsets if (count := float(chances(matrix, itemset).sum())) > 0}


def ties(counts):
    """Thresholds that equal the count of some itemset."""
    return st.sampled_from(sorted(counts.values()) or [1.0])


def reaches(count, threshold):
    return count >= threshold * (1 - 1e-9)


def frequent(counts, min_count):
    return {itemset: count for itemset, count in counts.items() if reaches(count, min_count)}


def distribution(matrix, itemset):
    """P(support = 0), P(support = 1) and so on, one transaction at a time."""
    masses = np.ones(1)
    for chance in chances(matrix, itemset):
        masses = np.convolve(masses, [1 - chance, chance])
    return masses


def counts_of(found):
    return {row.itemsets: row.count for row in found}


def assert_same(found, expected):
    """Asserts that a result holds just these itemsets with these counts, by falling count."""
    assert len(found) == len(expected)
    assert counts_of(found) == pytest.approx(expected, rel=1e-12)
    assert (np.diff(found["count"]) <= 0).all()
