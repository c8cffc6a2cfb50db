"""`uf_evolve`, `MufTree` and `ufmine evolve`. The literal version of the algorithm is in tests/rust/muf."""

import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st
from oracle import database, matrices

TABLE_2_TEXT = """a.2 f.8 g.1 d.3 c.2, a.2 d.3 c.2 f.8, b.3 f.8 a.2, a.4 c.7 d.6 f.8, f.8, a.7 c.4 b.5, a.7,
f.8 a.4 c.7 d.6, b.5 a.7 c.4, d.4 e.5 f1 a.1, e.6 c.3 d.5 a.1 f1, a.1 f1 c.3 d.5, a.1 f1, f1, d.4 c.4 b.2, b.2,
b.2 f.6, b.2"""
TABLE_2 = [{entry[0]: float(entry[1:]) for entry in record.split()} for record in TABLE_2_TEXT.split(",")]
RIGHT_HALF = TABLE_2[9:]
SHUFFLES = ["best-pair", "every-pair"]
shuffles = st.sampled_from(SHUFFLES)


def holders(matrix, row):
    """The transactions that contain a pattern, by Definition 4."""
    values = np.round(np.asarray(matrix, float)[:, list(row.itemsets)] * 1e6)
    return ((values >= np.round(np.array(row.lower) * 1e6)) & (values <= np.round(np.array(row.upper) * 1e6))).all(1)


def test_the_papers_four_and_then_eight_patterns():
    found = ufmine.uf_evolve(RIGHT_HALF, min_count=3, max_width=0.3)
    assert found.columns == ["support", "itemsets", "lower", "upper", "count", "tree_count", "iteration"]
    rows = zip(found.labels(), found["count"], found["tree_count"], found["iteration"], strict=True)
    assert list(rows) == [
        ("f[1.0-1.0]", 5, 5, 0),
        ("a[0.1-0.1]", 4, 4, 0),
        ("b[0.2-0.2]", 4, 4, 0),
        ("d[0.4-0.5]", 4, 3, 1),
        ("a[0.1-0.1] f[1.0-1.0]", 4, 4, 0),
        ("a[0.1-0.1] d[0.4-0.5]", 3, 3, 1),
        ("d[0.4-0.5] f[1.0-1.0]", 3, 3, 1),
        ("a[0.1-0.1] d[0.4-0.5] f[1.0-1.0]", 3, 3, 1),
    ]
    assert found.stats._asdict() == {
        "shuffles": 1,
        "iterations": 1,
        "splits": 1,
        "initial_nodes": 11,
        "final_nodes": 10,
    }


def test_the_tree_of_figure_4():
    tree = ufmine.MufTree.as_written(TABLE_2)
    assert len(tree) == len(ufmine.MufTree(TABLE_2)) == 23
    assert str(tree).splitlines()[:6] == [
        "root",
        "├─ N1 f[0.8-0.8]:6",
        "│  ├─ N2 a[0.2-0.2]:3",
        "│  │  ├─ N3 d[0.3-0.3]:2 ─ N4 c[0.2-0.2]:2 ─ N5 g[0.1-0.1]:1",
        "│  │  └─ N6 b[0.3-0.3]:1",
        "│  └─ N7 a[0.4-0.4]:2 ─ N8 c[0.7-0.7]:2 ─ N9 d[0.6-0.6]:2",
    ]
    assert repr(tree) == f"<MufTree: 23 nodes for 18 transactions, iteration 0>\n{tree}"
    assert tree.nodes[13] == (14, 13, ("a", 0.1, 0.1), 4, [12])
    assert tree.header_table[0] == (("f", 0.8, 0.8), 6, [1])
    assert (("c", 0.4, 0.4), 3, [11, 21]) in tree.header_table
    assert tree.compare(19, 16) == ([13, 14], [15, 16], [17, 18, 19], ["d", "e"], 1, True)
    assert "N11 -> N21 [style=dashed" in tree.to_graphviz(node_links=True)
    assert tree.to_graphviz().count("->") == 23


def test_a_shuffle_says_what_it_did():
    tree = ufmine.MufTree.as_written(RIGHT_HALF)
    assert len(tree.mine(min_count=3)) == 4
    assert str(tree.shuffle()).split("\n  ") == [
        "iteration 1: <N3 N4> and <N5 N6 N7>: common items {d, e}, case 1",
        "raise N6 over N5",
        "split N12 off N5",
        "raise N7 over N5",
        "merge N3 and N6 into N13",
        "merge N4 and N7 into N14",
        "2 records gained e[0.5-0.6]",
        "3 records gained d[0.4-0.5]",
    ]
    assert (len(tree.mine(min_count=3)), tree.shuffle(), tree.shuffle(), tree.iteration) == (8, None, None, 1)


@given(matrices(max_rows=20), shuffles)
def test_stepping_through_the_tree_gives_the_same_patterns(matrix, shuffle):
    db = database(matrix)
    tree = ufmine.MufTree(db, shuffle=shuffle)
    by_iteration = {0: tree.mine(min_count=2)}
    for done in iter(tree.shuffle, None):
        by_iteration[done.iteration] = tree.mine(min_count=2)
    first = {label: iteration for iteration, now in reversed(by_iteration.items()) for label in now.labels()}
    found = ufmine.uf_evolve(db, min_count=2, shuffle=shuffle)
    assert dict(zip(found.labels(), found["iteration"], strict=True)) == first
    assert (found.stats.iterations, found.stats.final_nodes) == (tree.iteration, len(tree))


@given(matrices(max_rows=30), shuffles, st.sampled_from([np.float32, np.float64]))
def test_counts_are_those_of_definition_4(matrix, shuffle, dtype):
    matrix = matrix.astype(dtype)
    found = ufmine.uf_evolve(matrix, min_count=2, shuffle=shuffle)
    for row in found:
        assert row.count == holders(matrix, row).sum() >= row.tree_count >= 2
        assert min(row.lower) >= 0.1 and max(np.subtract(row.upper, row.lower)) < 0.3 + 1e-9


def test_float32_tenths_merge_at_exactly_the_width():
    found = ufmine.uf_evolve(np.array([[0.1], [0.4], [0.05]], np.float32), min_count=2, max_width=0.3)
    assert (found.labels(), found.ignored) == (["0[0.1-0.4]"], 1)


@given(matrices(max_rows=40), shuffles, st.sampled_from([0, 0.1, 0.3, 0.5]))
def test_the_complete_miner_covers_every_pattern_on_gridded_data(matrix, shuffle, max_width):
    matrix = np.ceil(matrix * 20) / 20
    covers = {}
    for row in ufmine.mine_ranges(matrix, min_count=2, max_width=max_width, keep="all"):
        covers.setdefault(row.itemsets, []).append(holders(matrix, row))
    for row in ufmine.uf_evolve(matrix, min_count=2, max_width=max_width, shuffle=shuffle):
        assert any((cover >= holders(matrix, row)).all() for cover in covers[row.itemsets])


@pytest.mark.parametrize("records", [[], [{}], [{"a": 0.05}]])
def test_a_tree_may_be_only_its_root(records):
    db = ufmine.Database.from_records(records)
    tree = ufmine.MufTree(db)
    assert (len(ufmine.uf_evolve(db, min_count=1)), len(tree), tree.shuffle(), str(tree)) == (0, 0, None, "root")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_width": 1.5}, "max_width must be between 0 and 1"),
        ({"max_width": -0.1}, "max_width must be between 0 and 1"),
        ({"max_width": "wide"}, "max_width must be a number"),
        ({"ignore_below": 2}, "ignore_below must be between 0 and 1"),
        ({"shuffle": "all"}, 'shuffle must be one of "best-pair", "every-pair"'),
        ({"min_len": 3, "max_len": 2}, "min_len"),
        ({"min_count": 0}, "min_count must be above 0"),
        ({"min_count": None}, "give a threshold"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ufmine.InputError, match=message):
        ufmine.uf_evolve(TABLE_2, **{"min_count": 3, **options})


@pytest.mark.parametrize(
    ("leaves", "message"), [((1, 5), "N1 is no leaf"), ((5, 5), "itself"), ((5, 2**40), "no leaf")]
)
def test_only_two_leaves_can_be_compared(leaves, message):
    with pytest.raises(ufmine.InputError, match=message):
        ufmine.MufTree(TABLE_2).compare(*leaves)


@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_records_of_100_000_items(shuffle):
    # Every second item is common, so each of those is shuffled past all the others above it.
    matrix = np.tile([[0.5, 0.1], [0.6, 0.9], [0.7, 0.5]], 50_000)
    found = ufmine.uf_evolve(matrix, min_count=3, max_len=1, shuffle=shuffle)
    assert (len(found), set(found["upper"]), found.stats.final_nodes) == (50_000, {(0.7,)}, 200_000)
    with pytest.raises(ufmine.LimitError, match="max_len"):
        ufmine.uf_evolve(matrix, min_count=3, shuffle=shuffle)


def test_a_record_of_100_000_items_is_drawn():
    tree = ufmine.MufTree(np.full((1, 100_000), 0.5))
    assert str(tree).count("N") == tree.to_graphviz().count("->") == 100_000
    assert repr(tree) == "<MufTree: 100,000 nodes for 1 transaction, iteration 0>"


def test_an_explosion_without_a_single_path_is_refused():
    with pytest.raises(ufmine.LimitError, match="max_len"):
        ufmine.uf_evolve(1 - np.eye(70), min_count=3)


AWKWARD = ['a"]; x -> y; ["', "back\\slash\\N\\", "<b>&amp;</b>", "{a|b}", "two\nlines", "\x1b[2J", "Sjögren"]


def test_names_stay_text_on_a_terminal():
    tree = ufmine.MufTree([dict.fromkeys(AWKWARD, 0.5), dict.fromkeys(AWKWARD, 0.6)])
    assert len(str(tree).splitlines()) == 3
    assert all(line.isprintable() for line in f"{tree!r}\n{tree.shuffle()}".split("\n"))


def test_names_are_escaped_for_graphviz():
    assert r'[label="N1\na\"\\N&amp;lt;\\n[0.5-0.5]:1"]' in ufmine.MufTree([{'a"\\N&lt;\n': 0.5}]).to_graphviz()


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_names_as_they_are():
    tree = ufmine.MufTree([dict.fromkeys(AWKWARD, 0.5)])
    svg = subprocess.run(["dot", "-Tsvg"], input=tree.to_graphviz().encode(), capture_output=True, check=True).stdout
    texts = [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]
    assert texts == ["root", *(text for node in tree.nodes for text in (f"N{node.number}", f"{node.label}:1"))]


def test_the_command(command, tmp_path):
    path = tmp_path / "records.csv"
    ufmine.Database.from_records(RIGHT_HALF).write(path)
    done = command("evolve", path, "--min-count", 3, "--max-width", 0.3, "--shuffle", "every-pair", "--min-len", 2)
    assert [row["iteration"] for row in csv.DictReader(io.StringIO(done.out))] == ["0", "1", "1", "1"]
    assert "1 shuffle in 1 iteration took the tree from 11 nodes to 10" in done.err
    assert "a[0.1-0.1] d[0.4-0.5] f[1.0-1.0]" in command("evolve", path, "--min-count", 3, "--format", "table").out
    refused = command("evolve", path, "--min-count", 3, "--max-width", 3)
    assert refused.status == 2 and "--max-width must be between 0 and 1" in refused.err


def test_continuous_scores(shared):
    db = ufmine.read(shared / "data/scores/chexnet.csv.gz")
    found = ufmine.uf_evolve(db, min_support=0.01)
    assert set() < set(found["itemsets"]) <= set(ufmine.mine_ranges(db, min_support=0.01, step=None)["itemsets"])


def test_the_papers_experiments_run_and_agree_with_fp_growth(tmp_path):
    pytest.importorskip("fim")
    script = Path(__file__).parents[1] / "benches" / "uf_evolve.py"
    done = subprocess.run([sys.executable, script, "--quick", "--plots", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(list(tmp_path.glob("uf-evolve-*.png"))) == 3
