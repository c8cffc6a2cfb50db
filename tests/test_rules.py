import pickle
from itertools import combinations

import numpy as np
import oracle
import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st

MEASURES = ["antecedent support", "consequent support", "support", "confidence", "lift", "leverage", "conviction"]
MEASURES += ["zhangs_metric", "jaccard", "certainty", "kulczynski"]
PATIENTS = [[0.9, 0.8, 0.0], [0.4, 0.7, 0.5], [0.0, 0.5, 1.0], [0.8, 0.9, 0.25]]


@pytest.fixture
def patients():
    return oracle.database(PATIENTS, ["fever", "cough", "rash"])


def confidences(rules):
    return {(rule.antecedents, rule.consequents): rule.confidence for rule in rules}


def splits(itemset):
    sides = (frozenset(side) for length in range(1, len(itemset)) for side in combinations(itemset, length))
    return [(itemset - side, side) for side in sides]


@given(oracle.matrices(), st.sampled_from([0.0, 0.25, 0.5, 1.0]))
def test_mlxtend_takes_the_itemsets_and_agrees_on_every_column(matrix, min_confidence):
    mlxtend = pytest.importorskip("mlxtend.frequent_patterns")
    found = ufmine.mine(oracle.database(matrix + (matrix.sum() == 0)), min_count=1e-3)
    with np.errstate(all="ignore"):
        theirs = mlxtend.association_rules(found.to_pandas(), min_threshold=min_confidence * (1 - 1e-9))
    ours = found.rules(min_confidence=min_confidence).to_pandas()
    assert list(ours) == ["antecedents", "consequents", *MEASURES]
    both = ours.merge(theirs, on=["antecedents", "consequents"], suffixes=("", " there"))
    assert len(both) == len(ours) == len(theirs)
    for name in MEASURES:
        np.testing.assert_allclose(both[name], both[f"{name} there"].astype(float), rtol=1e-12, err_msg=name)


@given(
    oracle.matrices(),
    st.fixed_dictionaries(
        {},
        optional={
            "min_len": st.integers(2, 3),
            "include": st.just([0]),
            "top_k": st.integers(1, 20),
            "keep": st.sampled_from(["closed", "maximal"]),
            "min_probability": st.sampled_from([0.1, 0.6]),
        },
    ),
)
def test_rules_are_right_whatever_options_made_the_result(matrix, options):
    counts, found = oracle.all_counts(matrix), ufmine.mine(oracle.database(matrix), min_count=0.5, **options)
    every = {sides: counts[row.itemsets] / counts[sides[0]] for row in found for sides in splits(row.itemsets)}
    rules = found.rules(min_confidence=0.5)
    assert confidences(rules) == pytest.approx(oracle.frequent(every, 0.5))
    assert rules["consequent support"] == pytest.approx([counts[side] / len(matrix) for side in rules["consequents"]])
    assert (np.diff(rules["support"]) <= 0).all()


@given(oracle.matrices(max_items=4), st.sampled_from(["best", "all"]))
def test_range_rules_count_each_side_in_its_ranges(matrix, keep):
    matrix = matrix.round(2)

    def holders(items, lower, upper):
        return ((matrix[:, items] >= lower) & (matrix[:, items] <= upper)).all(axis=1)

    patterns = ufmine.mine_ranges(oracle.database(matrix), min_count=2, max_width=0.3, keep=keep)
    rules = patterns.rules()
    assert len(rules) == sum(2 ** len(row.itemsets) - 2 for row in patterns)
    for rule in rules:
        left = holders(rule.antecedents, rule.antecedent_lower, rule.antecedent_upper)
        right = holders(rule.consequents, rule.consequent_lower, rule.consequent_upper)
        assert (rule.confidence, rule.lift) == pytest.approx((right[left].mean(), right[left].mean() / right.mean()))


def test_rules_print_as_people_write_them(patients):
    assert "fever => cough" in repr(ufmine.mine(patients, min_count=1).rules(min_confidence=0.8))
    ranges = ufmine.mine_ranges(patients, min_count=2, max_width=0.1)
    assert "fever[0.8-0.9] => cough[0.8-0.9]" in repr(ranges.rules(min_confidence=1))


def test_redundant_rules_are_dropped_on_request():
    found = ufmine.mine(oracle.database([[1, 1, 1], [1, 0, 1], [0, 1, 0]], ["a", "b", "c"]), min_count=1)
    kept = confidences(found.rules(min_confidence=1, max_consequent_len=1, redundant="drop"))
    assert {("".join(left), "".join(right)) for left, right in kept} == {("a", "c"), ("c", "a")}
    assert len(found.rules(min_confidence=1, max_consequent_len=1)) == 4


def test_an_empty_result_has_its_columns_and_says_how_high_the_measures_reach(patients):
    found = ufmine.mine(patients, min_count=0.1)
    every, none = found.rules(), found.rules(min_confidence=0.99)
    assert len(none) == 0
    assert none.to_arrow().schema == every.to_arrow().schema
    assert none.peaks == pytest.approx((every["confidence"].max(), every["lift"].max(), True))
    assert "confidence reaches 0.819 and lift 1.12" in repr(none)
    assert every.peaks is None
    assert "no pattern has two items" in repr(ufmine.mine(patients, min_count=2).rules())
    assert ufmine.mine(patients, min_count=100).rules().columns == every.columns


def test_rules_can_be_ranked_and_pickled(patients):
    rules = ufmine.mine(patients, min_count=0.1).rules()
    assert rules.ranked("confidence")["confidence"].tolist() == sorted(rules["confidence"], reverse=True)
    assert pickle.loads(pickle.dumps(rules)) == rules
    with pytest.raises(ufmine.InputError, match="lift, leverage"):
        rules.ranked("lfit")


@pytest.mark.parametrize(
    "option",
    [{"min_confidence": 60}, {"min_confidence": "high"}, {"min_lift": -1}, {"max_consequent_len": 0}, {"redundant": 0}],
)
def test_an_option_out_of_range_is_named(patients, option):
    with pytest.raises(ufmine.InputError, match=next(iter(option))):
        ufmine.mine(patients, min_count=1).rules(**option)


def test_the_limit_names_the_options_to_change(patients):
    with pytest.raises(ufmine.LimitError, match=r"more than 3 rules: raise min_confidence.*limit"):
        ufmine.mine(patients, min_count=0.1).rules(limit=3)


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet"])
def test_saved_results_give_the_same_rules_and_rules_are_read_back(patients, tmp_path, extension):
    path = tmp_path / f"result.{extension}"
    for found in (ufmine.mine(patients, min_count=0.1), ufmine.mine_ranges(patients, min_count=1, max_width=0.2)):
        found.write(path)
        assert ufmine.read_result(path, database=patients).rules() == found.rules()
        found.rules().write(path)
        assert ufmine.read_result(path) == found.rules()
        assert type(ufmine.read_result(path)) is type(found.rules())


def test_a_saved_result_needs_the_data_only_for_missing_subsets(patients, tmp_path):
    path, found = tmp_path / "found.csv", ufmine.mine(patients, min_count=0.1)
    found.write(path)
    assert ufmine.read_result(path).rules() == found.rules()
    ufmine.mine(patients, min_count=0.1, min_len=2).write(path)
    with pytest.raises(ufmine.InputError, match="database="):
        ufmine.read_result(path).rules()
    assert confidences(ufmine.read_result(path, database=patients).rules()) == pytest.approx(confidences(found.rules()))
    with pytest.raises(ufmine.InputError, match="not what was mined"):
        ufmine.read_result(path, database=oracle.database(np.sqrt(PATIENTS), patients.items)).rules()


def test_a_result_may_count_its_own_subsets_and_their_errors_come_through(patients):
    class Elsewhere(ufmine.Itemsets):
        def _count_subsets(self, itemsets, control):
            return [self.count(row) for row in np.split(itemsets.values, itemsets.offsets[1:-1])]

    found = ufmine.mine(patients, min_count=0.1, min_len=3)
    elsewhere = Elsewhere(found._columns, found._names, transactions=4, thresholds={})
    elsewhere.count = lambda itemset: oracle.chances(np.array(PATIENTS), itemset).sum()
    assert confidences(elsewhere.rules()) == pytest.approx(confidences(found.rules()))
    elsewhere.count = lambda itemset: 1 / 0
    with pytest.raises(ZeroDivisionError):
        elsewhere.rules()


def test_the_command_makes_rules_from_data_and_from_saved_patterns(patients, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients.write("data.csv")
    expected = ufmine.mine("data.csv", min_count=0.1).rules(min_confidence=0.5).ranked("lift")
    wanted = ["--min-confidence", "50%", "--rank-by", "lift", "-o", "rules.csv"]
    assert command("rules", "data.csv", "--min-count", 0.1, *wanted).status == 0
    assert ufmine.read_result("rules.csv") == expected

    command("mine", "data.csv", "--min-count", 0.1, "--min-len", 2, "-o", "found.csv")
    assert "--database" in command("rules", "found.csv", *wanted).err
    assert command("rules", "found.csv", "--database", "data.csv", *wanted).status == 0
    assert confidences(ufmine.read_result("rules.csv")) == pytest.approx(confidences(expected))

    for arguments, advice in [
        (["data.csv"], "give --min-support"),
        (["rules.csv"], "holds rules already"),
        (["found.csv", "--keep", "maximal"], "--keep is for mining data"),
        (["data.csv", "--min-count", 1, "--database", "data.csv"], "--database is for saved patterns"),
        (["found.csv", "--database", "data.csv", "-o", "data.csv"], "data.csv"),
    ]:
        status, _, message = command("rules", *arguments)
        assert status == 2
        assert advice in message


def test_a_maximal_itemset_of_seventy_items_is_refused_unless_its_consequents_are_short():
    found = ufmine.mine(oracle.database(np.ones((3, 70))), min_count=3, keep="maximal")
    with pytest.raises(ufmine.LimitError, match="max_consequent_len"):
        found.rules(min_confidence=0.9)
    assert len(found.rules(min_confidence=0.9, max_consequent_len=1)) == 70
