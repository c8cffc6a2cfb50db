"""The generators, their names, and `ufmine generate`."""

import numpy as np
import pytest
import ufmine
from ufmine import datasets


def dense(db):
    offsets, ids, probabilities = db._core.to_csr()
    matrix = np.zeros((len(db), len(db.items)))
    matrix[np.repeat(np.arange(len(db)), np.diff(offsets)), ids] = probabilities
    return matrix


@pytest.mark.parametrize(("length", "items"), [(10, 1000), (5, 50), (60, 200)])
def test_quest_has_the_shape_asked_for(length, items):
    matrix = dense(datasets.quest(3000, length=length, items=items))
    lengths = (matrix > 0).sum(axis=1)
    assert matrix.shape == (3000, items)
    assert lengths.min() >= 1
    assert lengths.mean() == pytest.approx(length, rel=0.04)


def test_longer_hidden_patterns_give_longer_itemsets():
    def longest(pattern_length):
        db = datasets.quest(2000, pattern_length=pattern_length, patterns=300, distribution="certain")
        return max(map(len, ufmine.mine(db, min_support=0.01)["itemsets"]))

    assert longest(1) < 4 < longest(6)


def test_the_seed_decides():
    for generate in (datasets.quest, datasets.bimodal):
        first, again, other = (dense(generate(100, seed=seed)) for seed in (1, 1, 2))
        assert np.array_equal(first, again)
        assert not np.array_equal(first, other)


def test_a_distribution_changes_only_the_probabilities():
    normal = dense(datasets.quest(3000, mean=0.5, sd=0.1))
    uniform, tenths, certain = (dense(datasets.quest(3000, distribution=d)) for d in ("uniform", "tenths", "certain"))
    present = normal > 0
    assert all(np.array_equal(matrix > 0, present) for matrix in (uniform, tenths))
    assert np.array_equal(certain, present)
    assert set(tenths[present]) == {tenth / 10 for tenth in range(1, 11)}
    assert (normal[present].mean(), normal[present].std()) == pytest.approx((0.5, 0.1), abs=0.01)
    assert (uniform[present].mean(), uniform[present].std()) == pytest.approx((0.5, 12**-0.5), abs=0.01)


@pytest.mark.parametrize("share", [1 / 3, 0.75, 0.9])
def test_raising_r_adds_unlikely_items_and_leaves_the_likely_ones(share):
    options = {"likely_length": 10, "items": 400, "high_sd": 0.04, "low": 0.2, "low_sd": 0.03}
    likely = dense(datasets.bimodal(3000, unlikely_share=0, **options))
    padded = dense(datasets.bimodal(3000, unlikely_share=share, **options))
    assert np.array_equal(np.where(padded > 0.5, padded, 0), likely)
    unlikely = (padded > 0) & (likely == 0)
    assert unlikely.sum() / (padded > 0).sum() == pytest.approx(share, abs=0.005)
    assert (padded[unlikely].mean(), padded[unlikely].std()) == pytest.approx((0.2, 0.03), abs=0.002)
    assert (likely[likely > 0].mean(), likely[likely > 0].std()) == pytest.approx((0.9, 0.04), abs=0.002)
    by_item = unlikely.sum(axis=0) / (likely == 0).sum(axis=0)
    assert by_item.std() < 1.3 * (by_item.mean() / 3000) ** 0.5


def test_rows_may_hold_every_item():
    assert (dense(datasets.bimodal(200, likely_length=5, items=20)) > 0).sum(axis=1).max() == 20
    assert np.array_equal(dense(datasets.quest(3, length=1, items=1, distribution="certain")), np.ones((3, 1)))


def test_a_name_stands_for_options():
    def same(name, db, **options):
        return np.array_equal(dense(datasets.from_name(name, **options)), dense(db))

    assert same("T8.I3.D0.2K", datasets.quest(200, length=8, pattern_length=3))
    assert same("t8d200n50l9", datasets.quest(20, length=8, items=50, patterns=9, seed=3), transactions=20, seed=3)
    assert same("T100R75%I6D100 HB90HD5LB10LD5", datasets.bimodal(100))
    assert same(
        "T40R75D100LB20", datasets.bimodal(100, likely_length=20, unlikely_share=0.5, low=0.2), unlikely_share=0.5
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("T10X4", {}, "not a name like"),
        ("T10T20", {}, "T twice"),
        ("T10R100", {}, "below 1"),
        ("D1.5", {}, "transactions must be a whole number"),
        ("T50N10", {}, "only 10 items"),
        ("T100D900M", {}, "past 2,000,000,000 entries"),
        ("HB150", {}, "high must be between 0 and 1"),
        ("R50", {"distribution": "tenths"}, "distribution does not go with bimodal"),
        ("T10", {"distribution": "gaussian"}, "distribution must be one of"),
        ("T10", {"seed": -1}, "seed must be"),
    ],
)
def test_nonsense_is_refused(name, options, message):
    with pytest.raises(ufmine.InputError, match=message):
        datasets.from_name(name, **options)


def test_the_command_writes_what_the_library_generates(command, tmp_path):
    path = tmp_path / "data.parquet"
    assert command("generate", "T20R50I4D50N100", "--seed", 4, "--low", "20%", "-o", path).status == 0
    expected = datasets.bimodal(50, likely_length=10, unlikely_share=0.5, pattern_length=4, items=100, low=0.2, seed=4)
    assert np.array_equal(dense(ufmine.read(path)), dense(expected))
    status, out, err = command("generate", "--transactions", 7, "--distribution", "certain", "--to", "fimi")
    assert (status, len(out.splitlines())) == (0, 7)
    assert "7 transactions" in err
    assert command("generate").status == 2
