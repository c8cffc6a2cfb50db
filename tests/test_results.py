"""What every result offers, shown on itemsets."""

import pickle
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st

MATRIX = [[1, 0.75], [0.25, 1], [0, 0], [0, 0.25]]


@pytest.fixture
def found():
    return ufmine.mine(oracle.database(MATRIX, ["fever", "cough"]), min_support=0.25)


def test_rows_are_named_tuples(found):
    assert list(found) == [(0.5, {"cough"}, 2), (0.3125, {"fever"}, 1.25), (0.25, {"fever", "cough"}, 1)]
    assert (found[-1].support, found[-1].itemsets, found[-1].count) == (0.25, frozenset({"fever", "cough"}), 1)
    with pytest.raises(IndexError):
        found[3]


def test_it_remembers_how_it_came_about(found):
    assert (found.transactions, found.min_support, found.min_count) == (4, 0.25, 1)
    assert found.thresholds == {"min_support": 0.25}
    other = ufmine.mine(found.database, min_count=np.int64(2), max_len=1, exclude="fever")
    assert (other.thresholds, other.min_support) == ({"min_count": 2, "max_len": 1, "exclude": ["fever"]}, 0.5)


def test_changing_a_column_or_a_frame_leaves_the_result_alone(found):
    found["count"][0] = 9
    frame = found.to_pandas()
    frame.loc[1, "count"] = 9
    assert found["count"].tolist() == [2, 1.25, 1]
    with pytest.raises(KeyError, match="the columns are support, itemsets, count"):
        found["lift"]


@given(oracle.matrices(), st.data())
def test_slices_masks_and_positions_pick_as_in_a_list(matrix, data):
    found = ufmine.mine(oracle.database(matrix), min_count=0.1)
    rows, part = list(found), data.draw(st.slices(len(found)))
    assert list(found[part]) == rows[part]
    assert found[part].to_arrow().to_pylist() == found.to_arrow().to_pylist()[part]
    assert list(found[found["count"] > 1]) == [row for row in rows if row.count > 1]
    assert found[list(range(len(rows)))[part]] == found[part]


def test_equality_is_by_names_and_numbers(found):
    assert found == ufmine.mine(oracle.database(np.c_[np.zeros(4), MATRIX], ["rash", "fever", "cough"]), min_count=1)
    assert found != ufmine.mine(oracle.database(MATRIX, ["rash", "cough"]), min_count=1)
    assert found != ufmine.mine(oracle.database([*MATRIX, [0, 0]], ["fever", "cough"]), min_count=1)
    assert found != found[:2]


def test_arrow_and_polars_hold_lists(found):
    expected = {
        "support": [0.5, 0.3125, 0.25],
        "itemsets": [["cough"], ["fever"], ["fever", "cough"]],
        "count": [2, 1.25, 1],
    }
    assert found.to_arrow().to_pydict() == pa.table(found).to_pydict() == expected
    assert pl.DataFrame(found).to_dict(as_series=False) == expected


@pytest.mark.parametrize("items", [["a", "b"], [7, 3], ["a", 3], [("a", 1), 2.5]])
def test_pandas_holds_frozensets_of_the_names_as_given(items):
    frame = ufmine.mine(oracle.database(MATRIX, items), min_count=1).to_pandas()
    itemsets = [frozenset(items[1:]), frozenset(items[:1]), frozenset(items)]
    expected = pd.DataFrame({"support": [0.5, 0.3125, 0.25], "itemsets": itemsets, "count": [2, 1.25, 1]})
    pd.testing.assert_frame_equal(frame, expected)
    assert {type(itemset) for itemset in frame["itemsets"]} == {frozenset}


def test_an_empty_result_has_its_columns(found):
    empty = ufmine.mine(found.database, min_count=3)
    assert (len(empty), list(empty), repr(empty)) == (0, [], "0 itemsets in 4 transactions (min_count=3)")
    assert empty.to_arrow().schema == found.to_arrow().schema
    assert empty.to_pandas().dtypes.equals(found.to_pandas().dtypes)


def test_the_sides_of_many_rules_in_pandas():
    rules = ufmine.mine(oracle.database([[1] * 9]), min_count=1).rules()
    sides = rules.to_pandas()["antecedents"].tolist()
    assert sides == [frozenset(items) for items in rules.to_arrow()["antecedents"].to_pylist()]
    assert len(set(map(id, sides))) == 2**9 - 2


def test_it_pickles(found):
    back = pickle.loads(pickle.dumps(found))
    assert (back, back.thresholds, back.database.items) == (found, found.thresholds, ["fever", "cough"])
    assert pickle.loads(pickle.dumps(list(found))) == list(found)
    assert pickle.loads(pickle.dumps(found[0])).count == 2


def test_repr(found):
    assert repr(found).splitlines() == [
        "3 itemsets in 4 transactions (min_support=0.25)",
        "support  count  itemset",
        "  0.500   2.00  cough",
        "  0.312   1.25  fever",
        "  0.250   1.00  fever, cough",
    ]
    many = ufmine.mine(oracle.database([[1] * 11]), min_count=1)
    assert repr(many).splitlines()[-1] == "... and 2,037 more"


def test_names_stay_text():
    items = ["<img src=x onerror=alert(1)>", "\x1b[2J\n", "a&amp;b"]
    found = ufmine.mine(oracle.database([[1, 1, 1]], items), min_count=1, include=items[:2])
    assert "\x1b" not in repr(found)
    assert r"\x1b[2J\n, a&amp;b" in repr(found)

    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(found._repr_html_())
    assert tags == {"div", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert r"<img src=x onerror=alert(1)>, \x1b[2J\n, a&amp;b" in texts


def test_pandas_is_imported_only_on_request(tmp_path):
    script = """
import sys, ufmine
found = ufmine.mine(ufmine.Database.from_csr([0, 2], [0, 1], [0.5, 1], ["a", "b"]), min_count=0.1)
repr(found), list(found), found.to_arrow(), found.write("out.csv"), found.write("out.jsonl")
assert "pandas" not in sys.modules
sys.modules["pandas"] = None
found.to_pandas()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert done.stderr.endswith("this needs pandas, of ufmine's [pandas] extra: pip install pandas\n")
