"""What `Database.write` writes, `read` gives back; what a format cannot hold is refused."""

import json

import pyarrow.parquet as pq
import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st
from ufmine import Database, InputError

AWKWARD = [
    *["NA", "null", "nan", "007", "7", "0", "1", "0.5", "90%", "TRUE", "1e5", "-1", "Sjögren's, type 1", "a b", "a;b"],
    *["a\tb", "a|b", 'say "hi"', '"', "a\nb", "a\r\nb", "a\rb", "a\n# b", "a\n\nb", "#tag", "# x", "%x", "@x", "=1+1"],
    *["'=1+1", "'", "a(0.5)", "a:0.5", "id", "item", "p", "row", "transaction", "Total", "Unnamed: 0", "sep=;", "{}"],
    *["[1]", "2024-01-01", "😀", "\ufeffa", 'a "b", c', "x\u2028y", "a #SUP: 1"],
]
texts = st.sampled_from(AWKWARD) | st.text(max_size=4)
cells = texts.filter(lambda name: name and name == name.strip() and "\0" not in name)
words = st.text("abcXYZ019_-.é,;'\"", min_size=1, max_size=4)
integers = st.integers(-3, 12) | st.integers(-(2**63), 2**63 - 1)
probabilities = st.sampled_from([1.0, 0.5, 0.1]) | st.floats(0, 1, exclude_min=True)


def records(names, values=probabilities, *, least=0):
    return st.lists(st.dictionaries(names, values, min_size=least, max_size=4), min_size=1, max_size=6)


def spelled(rows):
    return [{str(name): p for name, p in row.items()} for row in rows]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


def round_trip(rows, path, **options):
    Database.from_records(rows).write(path, **options)
    return list(ufmine.read(path))


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl"])
@given(rows=records(texts) | records(integers) | records(integers | st.sampled_from("ab")))
def test_typed_formats_hold_any_name(folder, name, rows):
    assert round_trip(rows, folder / name) == rows


@pytest.mark.parametrize("name", ["a.csv", "a.TSV.gz"])
@given(rows=records(cells))
def test_long_tables_hold_any_name_without_spaces_around_it(folder, name, rows):
    assert round_trip(rows, folder / name) == rows


@pytest.mark.parametrize("name", ["a.spmf", "a.txt.gz"])
@given(rows=records(integers, least=1), empty=st.integers(0, 2))
def test_spmf_holds_integers_and_empty_transactions(folder, name, rows, empty):
    rows = [{}] * empty + rows
    assert round_trip(rows, folder / name) == rows


@given(rows=records(words))
def test_pami_holds_words(folder, rows):
    assert round_trip(rows, folder / "a.pami") == rows


@given(rows=records(integers, st.just(1.0), least=1))
def test_fimi_holds_certain_integers(folder, rows):
    assert round_trip(rows, folder / "a.dat") == rows


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        *[("a.csv", "long"), ("a.csv", "wide"), ("a.tsv", "wide"), ("a.parquet", "wide"), ("a.csv", "baskets")],
        *[("a.tsv", "baskets"), ("a.dat", None), ("a.txt", None), ("a.txt", "pami"), ("a.txt", "jsonl")],
    ],
)
@given(rows=records(texts) | records(texts, st.just(1.0), least=1), plain_rows=st.sampled_from([0, 250]))
def test_every_format_gives_the_data_back_or_refuses_them(folder, name, layout, rows, plain_rows):
    rows = [{"x": 1.0, "y": 1.0, "z": 1.0}, {"y": 1.0}] * (plain_rows // 2) + rows
    (folder / name).unlink(missing_ok=True)
    try:
        Database.from_records(rows).write(folder / name, layout=layout)
    except InputError:
        assert not (folder / name).exists()
    else:
        assert spelled(ufmine.read(folder / name)) == rows


@pytest.mark.parametrize(
    ("name", "layout", "text"),
    [
        ("a.csv", None, "transaction,item,probability\n0,a,0.5\n0,b,1.0\n1,,0.0\n"),
        ("a.csv", "wide", "id,a,b\n0,0.5,1\n1,0,0\n"),
        ("a.txt", None, "a(0.5) b(1.0)\na(0.0)\n"),
        ("a.txt", "pami", "a\tb:0.5\t1.0\na:0.0\n"),
        ("a.jsonl", None, '{"a": 0.5, "b": 1.0}\n{}\n'),
    ],
)
def test_the_spelling_of_each_format(tmp_path, name, layout, text):
    rows = [{"a": 0.5, "b": 1}, {}]
    assert round_trip(rows, tmp_path / name, layout=layout) == rows
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.csv", "long"), ("a.csv", "wide"), ("a.parquet", "long"), ("a.parquet", "wide"), ("a.spmf", None)],
)
def test_many_batches_make_one_file(tmp_path, monkeypatch, name, layout):
    monkeypatch.setattr("ufmine.io.writing._BATCH_ENTRIES", 7)
    rows = [{f"i{item}": (item + 1) / 20 for item in range(row % 13)} for row in range(60)]
    assert round_trip(rows, tmp_path / name, layout=layout) == rows


@pytest.mark.parametrize(
    ("rows", "name", "message"),
    [
        ([{"whole milk": 0.5}], "a.spmf", "SPMF cannot hold the item 'whole milk'"),
        ([{"a:b": 0.5}], "a.pami", "PAMI cannot hold the item 'a:b'"),
        ([{1: 0.5}], "a.dat", "FIMI cannot hold probabilities below 1"),
        ([[1], []], "a.dat", "FIMI cannot hold an empty transaction"),
        ([[" a"]], "a.csv", "cannot hold the item ' a'"),
        ([[1, "1"]], "a.csv", "two items would both be written as 1"),
        ([[("a", "b")]], "a.parquet", "its names are text or 64-bit integers"),
        ([], "a.spmf", "a database with no transaction"),
        ([["a"]], "a.docx", "end the name in one of"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, rows, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        Database.from_records(rows).write(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_tables_hold_a_database_with_no_transaction(tmp_path, name):
    assert round_trip([], tmp_path / name) == []


@pytest.mark.parametrize("layout", ["long", "wide", "baskets"])
def test_no_name_becomes_a_formula(tmp_path, layout):
    rows = [{"=1+1": 1.0, "@sum": 1.0, "b": 1.0}, {"b": 1.0}]
    assert round_trip(rows, tmp_path / "a.csv", layout=layout) == rows
    text = (tmp_path / "a.csv").read_text()
    assert "'=1+1" in text
    assert "'@sum" in text


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_parquet_keeps_the_order_of_the_items_and_those_that_never_occur(tmp_path, layout):
    db = Database.from_wide([[0.5, 0, 1], [0, 0, 0]], items=["z", 3, "a"])
    db.write(tmp_path / "a.parquet", layout=layout)
    read = ufmine.read(tmp_path / "a.parquet")
    assert (read, read.items) == (db, ["z", 3, "a"])


def test_parquet_of_a_later_version_is_refused(tmp_path):
    Database.from_records([["a"]]).write(tmp_path / "a.parquet")
    table = pq.read_table(tmp_path / "a.parquet")
    about = json.loads(table.schema.metadata[b"ufmine.database"])
    assert about["version"] == 1
    later = table.replace_schema_metadata({"ufmine.database": json.dumps(about | {"version": 2})})
    pq.write_table(later, tmp_path / "b.parquet")
    with pytest.raises(InputError, match="format version 2, which needs a newer ufmine"):
        ufmine.read(tmp_path / "b.parquet")


def test_convert_writes_a_file_or_standard_output(tmp_path, command):
    (tmp_path / "a.txt").write_text("1(0.5) 2(1)\n2(0.25)\n")
    assert command("convert", tmp_path / "a.txt", "--to", "wide").out == "id,1,2\n0,0.5,1\n1,0,0.25\n"
    done = command("convert", tmp_path / "a.txt", "-o", tmp_path / "b.parquet")
    assert (done.status, done.out) == (0, "")
    assert done.err.startswith("2 transactions, 2 items, 3 entries; SPMF; wrote ")
    assert ufmine.read(tmp_path / "b.parquet") == ufmine.read(tmp_path / "a.txt")


def test_convert_does_not_replace_its_input(tmp_path, command):
    (tmp_path / "a.txt").write_text("1 2\n")
    (tmp_path / "link.txt").symlink_to(tmp_path / "a.txt")
    done = command("convert", tmp_path / "a.txt", "-o", tmp_path / "link.txt")
    assert (done.status, (tmp_path / "a.txt").read_text()) == (2, "1 2\n")
    assert "is also the input" in done.err
    assert "put -o before its name" in command("convert", tmp_path / "a.txt", tmp_path / "b.csv").err


def test_info_says_what_was_taken_for_what(tmp_path, command):
    (tmp_path / "a.csv").write_text("patient,fever,\x1b[2Jcough\nann,0.5,0.25\nbob,0,0\n")
    assert command("info", tmp_path / "a.csv").out.splitlines() == [
        "read as       wide table, id column 'patient'",
        "transactions  2 (1 empty)",
        "items         2",
        "entries       2",
        "length        0 to 2, mean 1.00",
        "probability   0.25 to 0.5, mean 0.375",
        "",
        " support          count  item",
        "  0.2500           0.50  fever",
        "  0.1250           0.25  \\x1b[2Jcough",
    ]


def test_parquet_that_was_edited_and_kept_its_metadata(tmp_path):
    Database.from_records([["a"], ["b"]]).write(tmp_path / "a.parquet")
    pq.write_table(pq.read_table(tmp_path / "a.parquet").set_column(1, "item", [["c", "a"]]), tmp_path / "b.parquet")
    assert list(ufmine.read(tmp_path / "b.parquet")) == [{"c": 1}, {"a": 1}]
