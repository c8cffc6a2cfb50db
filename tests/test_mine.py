"""`mine` from Python, against brute force."""

import oracle
import pytest
import ufmine
from hypothesis import assume, given
from hypothesis import strategies as st


@given(oracle.matrices(), st.data())
def test_a_threshold_on_a_tie_equals_brute_force(matrix, data):
    counts = oracle.all_counts(matrix)
    min_count = data.draw(oracle.ties(counts))
    oracle.assert_same(ufmine.mine(oracle.database(matrix), min_count=min_count), oracle.frequent(counts, min_count))


@given(oracle.matrices(), st.data())
def test_items_are_chosen_by_name(matrix, data):
    names = [f"item {item}" for item in range(matrix.shape[1])]
    some = st.lists(st.sampled_from(names), max_size=2, unique=True)
    include, group = data.draw(some), data.draw(some)
    exclude = [name for name in data.draw(some) if name not in include]
    assume(len(set(include) & set(group)) < 2)
    counts = {frozenset(names[item] for item in items): count for items, count in oracle.all_counts(matrix).items()}
    min_count = data.draw(oracle.ties(counts))
    expected = {
        itemset: count
        for itemset, count in oracle.frequent(counts, min_count).items()
        if itemset.issuperset(include) and itemset.isdisjoint(exclude) and len(itemset.intersection(group)) < 2
    }
    db = oracle.database(matrix, names)
    oracle.assert_same(
        ufmine.mine(db, min_count=min_count, include=include, exclude=exclude, exclusive=[group]), expected
    )


def test_one_name_needs_no_list():
    db = oracle.database([[1, 1, 1]], ["fever", 0, "rash"])
    assert ufmine.mine(db, min_count=1, include=0, exclude="fever", exclusive=None)["itemsets"] == [{0}, {0, "rash"}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give a threshold"),
        ({"min_support": 0.5, "min_count": 1}, "not both"),
        ({"min_support": 25}, "for a number of transactions use min_count"),
        ({"min_count": 0}, "min_count must be above 0"),
        ({"min_count": float("nan")}, "min_count must be a number"),
        ({"top_k": 2.5}, "top_k must be a whole number"),
        ({"min_count": 1, "keep": "best"}, "keep must be one of"),
        ({"min_count": 1, "keep": True}, "keep must be one of"),
        ({"min_count": 1, "include": ["Fever"]}, "did you mean 'fever'"),
        ({"min_count": 1, "exclusive": ["fever", "cough"]}, "exclusive takes groups of items"),
        ({"min_count": 1, "threads": 0}, "threads must be a whole number"),
        ({"min_count": 1, "limit": -1}, "limit must be a whole number"),
    ],
)
def test_an_option_that_makes_no_sense_is_named(options, message):
    with pytest.raises(ufmine.InputError, match=message):
        ufmine.mine(oracle.database([[1, 1]], ["fever", "cough"]), **options)


@pytest.mark.parametrize(
    ("file", "threshold", "itemsets", "total"),
    [
        ("scores/chexnet.csv.gz", {"min_support": 0.001}, 93, 24011.7948),
        ("scores/chexnet.csv.gz", {"min_support": 0.0001}, 290, 25410.5593),
        ("scores/birdnet.csv.gz", {"min_count": 10}, 89, 7653.0620),
        ("formats/spmf.txt", {"min_count": 0.1}, 19, None),
        ("baskets/chess.dat", {"min_count": 1918}, 254_944, None),
        ("baskets/mushroom.dat", {"min_count": 813}, 574_431, None),
        ("baskets/connect.dat.gz", {"min_count": 57424}, 142_127, None),
        ("baskets/retail.dat.gz", {"min_count": 18}, 67_186, None),
        ("baskets/T10I4D100K.dat.gz", {"min_count": 50}, 53_385, None),
        ("baskets/groceries.csv", {"min_count": 10}, 13_492, None),
    ],
)
def test_public_data_give_their_known_answers(shared, file, threshold, itemsets, total):
    columns = {"transaction": "recording"} if "birdnet" in file else {}
    found = ufmine.mine(ufmine.read(shared / "data" / file, **columns), **threshold)
    assert len(found) == itemsets
    assert total is None or found["count"].sum() == pytest.approx(total, abs=1e-4)
