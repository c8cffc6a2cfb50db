"""The pictures show the result's own numbers, and names as text."""

import io
import subprocess
import sys

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import oracle
import pytest
import ufmine

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

MATRIX = np.array([[0.9, 0.8, 0], [0.7, 0.9, 0.2], [0.8, 0.7, 0], [0, 0.1, 0.9], [0.2, 0, 1]])
ITEMS = ["fever", "cough", "rash"]
KINDS = ["bars", "lift", "distribution", "scatter", "graph", "ranges"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def found():
    return ufmine.mine(oracle.database(MATRIX, ITEMS), min_count=1.5)


def result_for(kind, db, min_count=1):
    if kind == "ranges":
        return ufmine.mine_ranges(db, min_count=min_count, max_width=0.3)
    found = ufmine.mine(db, min_count=min_count)
    return found.rules() if kind in ("scatter", "graph") else found


def labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_bars_show_counts_and_intervals(found):
    ax = found.plot(top=3)
    assert labels(ax) == ["fever", "cough", "rash"]
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([2.6, 2.5, 2.1])
    intervals = [(low, high) for (low, _), (high, _) in ax.collections[0].get_segments()]
    assert intervals == [(row.low, row.high) for row in found[:3].with_intervals()]
    assert ax.get_xlabel() == "expected count, with a 95% interval"
    assert ax.get_title("left") == "The first 3 of 4 itemsets"


def test_the_heat_map_counts_pairs_that_the_result_lacks(found, tmp_path):
    expected = MATRIX.T @ MATRIX / np.outer(MATRIX.sum(0), MATRIX.sum(0)) * len(MATRIX)
    ax = found.plot("lift")
    assert labels(ax) == ITEMS
    assert [text.get_text() for text in ax.texts] == [f"{lift:.1f}" for lift in expected[~np.eye(3, dtype=bool)]]

    found.write(tmp_path / "found.csv")
    ax = ufmine.read_result(tmp_path / "found.csv").plot("lift")
    assert [float(text.get_text()) for text in ax.texts] == pytest.approx([expected[0, 1]] * 2, abs=0.05)


def test_the_distribution_marks_the_threshold(found):
    masses = oracle.distribution(MATRIX, [0, 1])
    ax = found.plot("distribution", itemset=["fever", "cough"])
    heights, edges, _ = ax.patches[0].get_data()
    assert heights == pytest.approx(masses[(edges[:-1] + 0.5).astype(int)])
    assert ax.get_legend().texts[0].get_text() == f"support ≥ 2, with probability {masses[2:].sum():.3f}"
    assert ufmine.plot.distribution(found.database, "rash").get_title("left") == "Support of rash"


def test_the_scatter_has_a_dot_for_each_rule(found):
    rules = found.rules()
    dots = rules.plot().collections[0]
    assert sorted(map(tuple, dots.get_offsets())) == sorted((rule.support, rule.confidence) for rule in rules)


def test_the_graph_links_the_items_of_the_best_rules():
    rules = ufmine.mine(oracle.database(MATRIX, ITEMS), min_count=0.1).rules()
    best = rules.ranked("lift")[0]
    left, right = rules.plot("graph", top=1).child_axes
    assert (set(labels(left)), set(labels(right))) == (best.antecedents, best.consequents)


def test_range_bars_run_from_lower_to_upper():
    patterns = ufmine.mine_ranges(oracle.database(MATRIX, ITEMS), min_count=3, max_width=0.3, min_len=2)
    ax = patterns.plot()
    assert labels(ax) == ["fever", "cough"]
    ends = [(bar.get_x(), bar.get_x() + bar.get_width()) for bars in ax.containers for bar in bars]
    assert np.array(ends) == pytest.approx(np.array([patterns[0].lower, patterns[0].upper]).T)


@pytest.mark.parametrize("kind", KINDS)
def test_long_and_awkward_names_fit_and_stay_text(kind):
    db = oracle.database(np.tile([0.9, 0.8, 0.7], (3, 1)), [r"$\no{$", "very long " * 30, "_a\n\x1b<b>"])
    figure = result_for(kind, db).plot(kind).figure
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := io.StringIO(), format="svg")
    assert (r"$\no{$" in svg.getvalue()) == (kind != "scatter")
    assert "<b>" not in svg.getvalue()
    figure.draw_without_rendering()
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.05


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_result_says_so_on_the_given_axes(kind):
    ax = plt.figure().add_subplot()
    assert result_for(kind, oracle.database(MATRIX), min_count=9).plot(kind, ax=ax) is ax
    assert ax.texts[0].get_text().startswith("No ")


def test_options_that_make_no_sense(found, tmp_path):
    with pytest.raises(ufmine.InputError, match="itemsets are drawn as 'bars' or 'lift' or 'distribution', not"):
        found.plot("graph")
    with pytest.raises(ufmine.InputError, match="top must be a whole number from 1 to 200"):
        found.plot(top=0)
    with pytest.raises(ufmine.InputError, match=r"end the name of a picture in \.png"):
        ufmine.plot.save(found, tmp_path / "picture.csv")


def test_without_matplotlib_the_message_says_what_to_install():
    script = "import sys; sys.modules['matplotlib'] = None; import ufmine.plot"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.endswith("this needs matplotlib, of ufmine's [plot] extra: pip install matplotlib\n")
