"""What a result writes, `read_result` reads back equal; and what it cannot read, it explains."""

import csv
import gzip
import io
import json

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st

ENDINGS = ["csv", "tsv", "jsonl", "parquet", "CSV.GZ", "jsonl.gz", "parquet.gz"]
AWKWARD = [
    *["NA", "null", "007", "7", "-1", "1e5", "2027-01-04", "Sjögren's, type 1", "a, b", "a,", 'say "hi"', '"', "\\"],
    *["", " ", " a", "a ", "a\tb", "a\nb", "\r", "\0", "\x1b[2J", "\x9b", "\u2028", "{", "}", "{a}", "[a]", "#SUP: 1"],
    *["=1+1", "@a", "+a", "a;=1+1", "a;b", "'=1", "<b>", "$x$", "猫", "🐈"],
]
texts = st.sampled_from(AWKWARD) | st.text(max_size=5)
integers = st.integers(-5, 5) | st.integers(-(2**63), 2**63 - 1)


def names(kind):
    return st.lists(kind, min_size=6, max_size=6, unique_by=str)


any_names = names(texts) | names(integers) | names(texts | integers)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture
def found():
    return ufmine.mine(oracle.database([[0.9, 0.8], [0.4, 0.7], [0, 0]], ["fever", "cough"]), min_count=1)


def saved(tmp_path, text, name="saved.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


@given(oracle.matrices(), any_names, st.sampled_from(ENDINGS), st.sampled_from([0.05, 1]))
def test_itemsets_read_back_equal(folder, matrix, items, ending, min_count):
    found = ufmine.mine(oracle.database(matrix, items[: matrix.shape[1]]), min_count=min_count)
    found.write(folder / f"found.{ending}")
    back = ufmine.read_result(folder / f"found.{ending}")
    assert isinstance(back, ufmine.Itemsets)
    assert list(back) == list(found)
    assert back == found
    assert back.transactions == (len(matrix) if len(found) or "parquet" in ending else None)


@given(oracle.matrices(), names(integers) | names(st.text("abc1,:='é", min_size=1).map("x{}".format)))
def test_spmf_reads_back_equal(folder, matrix, items):
    found = ufmine.mine(oracle.database(matrix, items[: matrix.shape[1]]), min_count=0.5)
    found.write(folder / "found.txt")
    assert ufmine.read_result(folder / "found.txt", transactions=len(matrix)) == found


OTHER_KINDS = {
    "intervals": lambda db: ufmine.mine(db, min_count=1, min_probability=0.2).with_intervals(),
    "rules": lambda db: ufmine.mine(db, min_count=0.1, max_len=3).rules(),
    "ranges": lambda db: ufmine.mine_ranges(db, min_count=1, max_width=0.3, max_len=3),
    "range rules": lambda db: ufmine.mine_ranges(db, min_count=1, max_width=0.3, max_len=3).rules(),
}


@given(oracle.matrices(), any_names, st.sampled_from(ENDINGS), st.sampled_from(list(OTHER_KINDS)))
def test_every_other_kind_reads_back_equal(folder, matrix, items, ending, kind):
    found = OTHER_KINDS[kind](oracle.database(matrix, items[: matrix.shape[1]]))
    found.write(folder / f"found.{ending}")
    back = ufmine.read_result(folder / f"found.{ending}")
    if not len(found) and "jsonl" in ending:  # An empty file names no columns.
        assert not len(back)
        return
    assert (type(back), back) == (type(found), found)
    assert back.to_pandas().dtypes.equals(found.to_pandas().dtypes)
    assert repr(back).splitlines()[1:] == repr(found).splitlines()[1:]


@given(oracle.matrices(), st.sampled_from([*ENDINGS, "txt"]))
def test_a_saved_file_gives_the_same_rules(folder, matrix, ending):
    found = ufmine.mine(oracle.database(matrix), min_count=0.3)
    found.write(folder / f"found.{ending}")
    back = ufmine.read_result(folder / f"found.{ending}", transactions=len(matrix) if ending == "txt" else None)
    expected, rules = ({rule[:2]: rule[2:] for rule in result.rules()} for result in (found, back))
    np.testing.assert_equal(rules, expected)


@pytest.mark.parametrize(
    ("ending", "first_lines"),
    [
        ("csv", ["support,itemsets,count", '0.5,"{cough}",1.5']),
        ("tsv", ["support\titemsets\tcount", "0.5\t{cough}\t1.5"]),
        ("jsonl", ['{"support": 0.5, "itemsets": ["cough"], "count": 1.5}']),
        ("txt", ["cough  #SUP: 1.5", "fever  #SUP: 1.3", "fever cough  #SUP: 1.0"]),
    ],
)
def test_the_text_of_each_format(found, tmp_path, ending, first_lines):
    found.write(tmp_path / f"out.{ending}")
    assert (tmp_path / f"out.{ending}").read_text().splitlines()[: len(first_lines)] == first_lines


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl"])
def test_each_awkward_name_first_and_last(tmp_path, ending):
    found = ufmine.mine(oracle.database([[1] * len(AWKWARD)], AWKWARD), min_count=1, max_len=2)
    found.write(tmp_path / f"out.{ending}")
    assert ufmine.read_result(tmp_path / f"out.{ending}") == found


def test_many_batches_keep_their_order(tmp_path):
    found = ufmine.mine(oracle.database(np.random.default_rng(0).uniform(0.5, 1, (2, 17))), min_count=1e-9)
    assert len(found) == 2**17 - 1
    for ending in ["csv", "parquet"]:
        found.write(tmp_path / f"out.{ending}")
        assert ufmine.read_result(tmp_path / f"out.{ending}") == found


def test_other_programs_read_the_files(tmp_path):
    found = ufmine.mine(oracle.database(np.eye(len(AWKWARD)), AWKWARD), min_count=1)
    for ending in ["csv", "jsonl", "parquet", "csv.gz"]:
        found.write(tmp_path / f"out.{ending}")
    expected = [[name] for name in AWKWARD]
    assert [json.loads(line)["itemsets"] for line in (tmp_path / "out.jsonl").read_bytes().splitlines()] == expected
    assert pl.read_parquet(tmp_path / "out.parquet")["itemsets"].to_list() == expected
    assert pd.read_csv(tmp_path / "out.csv")["count"].tolist() == [1.0] * len(AWKWARD)
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()) == (tmp_path / "out.csv").read_bytes()


@pytest.mark.parametrize("ending", ["csv", "tsv"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_is_a_formula_in_a_spreadsheet(tmp_path, ending, delimiter):
    items = ["=1+1", "@a", "+a", "-a", "a;=1+1", "a\t=1+1", "a\n=1+1", 'a",=1+1']
    ufmine.mine(oracle.database([[1] * len(items)], items), min_count=1, max_len=2).write(tmp_path / f"out.{ending}")
    if (ending, delimiter) == ("tsv", ","):
        delimiter = "\t"
    with (tmp_path / f"out.{ending}").open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "-"))]


def test_parquet_keeps_the_thresholds_and_has_a_version(found, tmp_path):
    found.write(tmp_path / "out.parquet")
    back = ufmine.read_result(tmp_path / "out.parquet")
    assert (back.thresholds, back.transactions, back.database) == ({"min_count": 1}, 3, None)

    table = pq.read_table(tmp_path / "out.parquet")
    about = json.loads(table.schema.metadata[b"ufmine.result"])
    assert about["version"] == 1
    newer = table.replace_schema_metadata({"ufmine.result": json.dumps(about | {"version": 2})})
    pq.write_table(newer, tmp_path / "newer.parquet")
    with pytest.raises(ufmine.InputError, match="version 2, which needs a newer ufmine"):
        ufmine.read_result(tmp_path / "newer.parquet")


def test_files_that_other_programs_saved_again(found, tmp_path):
    pl.DataFrame(found).write_parquet(tmp_path / "polars.parquet")
    pl.DataFrame(found).write_ndjson(tmp_path / "polars.jsonl")
    found.write(tmp_path / "out.csv")
    frame = pd.read_csv(tmp_path / "out.csv", converters={"support": float, "count": float})
    frame.to_csv(tmp_path / "indexed.csv")
    frame.to_csv(tmp_path / "excel.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n")
    for name in ["polars.parquet", "polars.jsonl", "indexed.csv", "excel.csv"]:
        back = ufmine.read_result(tmp_path / name)
        assert (back, back.transactions) == (found, 3)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: f"Itemsets, by support\n\n{text}",
        lambda text: "sep=,\n" + text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\n# checked\n,,\n", 2),
        lambda text: text.replace("\n", ",remarks\n"),
        lambda text: text.replace(',"', ', "'),
    ],
)
def test_a_csv_file_that_somebody_has_edited(found, tmp_path, change):
    found.write(tmp_path / "out.csv")
    assert ufmine.read_result(io.StringIO(change((tmp_path / "out.csv").read_text()))) == found


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding(tmp_path, command, encoding):
    text = 'support,itemsets,count\n0.5,{é},1\n0.5,{a},1\n0.5,"{a, é}",1\n'
    path = saved(tmp_path, text.encode(encoding))
    assert ufmine.read_result(path, encoding=encoding)["itemsets"] == [{"é"}, {"a"}, {"a", "é"}]
    assert "--encoding" in command("rules", path).err
    assert '"{é}","{a}"' in command("rules", path, "--encoding", encoding).out


@pytest.mark.parametrize(
    ("notes", "message"),
    [
        ({"items": "ab"}, "metadata lack"),
        ({"items": ["a", "a"]}, "metadata lack"),
        ({"items": ["a", "\ud800"]}, "data are damaged"),
        ({"thresholds": []}, "thresholds in its metadata"),
        ({"thresholds": {"min_support": ""}}, "stored min_support must be a number"),
        ({"transactions": -1}, "stored number of transactions must be"),
    ],
)
def test_damaged_parquet_metadata(tmp_path, notes, message):
    about = json.dumps({"version": 1, "transactions": 2, "thresholds": {}, "items": ["a"]} | notes)
    table = pa.table({"support": [0.5], "itemsets": [["a"]], "count": [1.0]}, metadata={"ufmine.result": about})
    pq.write_table(table, tmp_path / "a.parquet")
    with pytest.raises(ufmine.InputError, match=message):
        ufmine.read_result(tmp_path / "a.parquet")


def test_items_typed_in_any_order(tmp_path):
    back = ufmine.read_result(saved(tmp_path, 'Support,Itemsets,Count\n0.5,"{a,b}",2\n\n0.25,"{ c , b, a}",1'))
    assert [row["itemsets"] for row in back.to_arrow().to_pylist()] == [["a", "b"], ["a", "b", "c"]]


def test_a_database_gives_its_item_ids_and_its_size(found, tmp_path):
    found.write(tmp_path / "out.txt")
    back = ufmine.read_result(tmp_path / "out.txt", database=found.database)
    assert back == found
    assert back.database is found.database
    with pytest.raises(ufmine.InputError, match="no item 'cough'"):
        ufmine.read_result(tmp_path / "out.txt", database=oracle.database([[1], [1], [1]], ["fever"]))


def test_what_spmf_wrote(shared):
    back = ufmine.read_result(shared / "data/formats/spmf-output.txt", transactions=4)
    assert (len(back), back[0]) == (19, (0.45, {1}, 1.8))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a  #SUP: 2\n", {}, "does not say how many transactions were mined; give transactions="),
        ("a  #SUP: 2\n", {"transactions": 1}, "a count of 2 cannot come from 1 transactions"),
        ("a  #SUP: 2\n\nb 2\n", {"transactions": 4}, "line 3: expected items, then #SUP:"),
        ("support,itemsets,count\n0.333,{a},1\n", {}, "rounded.*give transactions="),
        ("support,itemsets,count\n0.5,{a},1\n", {"transactions": 3}, "do not come from 3 transactions"),
        ("support,itemsets,count\n0.5,{a},1\n\n0.5,{b},x\n", {}, "line 4: count should be a number, not 'x'"),
        ("support,itemsets,count\n0.5,{a},-1\n", {}, "line 2: count should be a number from 0 up"),
        ("support,itemsets,count\n0.5,frozenset({'a'}),1\n", {}, "line 2: itemsets should read like"),
        ("support,itemsets,count\n0.5,{},1\n", {}, "line 2: itemsets holds '', which is no name"),
        ('support,itemsets,count\n0.5,"{a, a}",1\n', {}, "line 2: itemsets repeats an item"),
        ('support,itemsets,count\n0.5,{a},1\n0.5,"{a, b', {}, "line 3: a quote is never closed"),
        ("support,itemsets,count\n0.5,{a},1\n0.5,{b}", {}, "line 3 has 2 cells, but the table has 3"),
        ('{"support": 0.5, "itemsets": ["a"], "count": 1}\n{"support": 0.', {}, "line 2: broken JSON"),
        ("fever,cough\n0.9,0.8\n", {}, "not a saved result"),
        (b"PAR1 and no more", {}, "saved.csv: "),
        (gzip.compress(b"support,itemsets,count\n")[:-9], {}, "saved.csv: "),
        (b"support,itemsets,count\n0.5,{\xe9},1\n", {}, "saved.csv: line 2: the text is not UTF-8; .*encoding="),
        ("", {}, "it is empty"),
        ("support,itemsets,count\n1e308,{a},1\n", {"transactions": 4}, "line 2: support should be a number from 0 to"),
        ("support,itemsets,count\n1e-320,{a},1\n", {}, "give transactions="),
        ('support,itemsets,count\n0.5,{"\\ud800"},1\n', {}, "line 2: itemsets holds .* which is no name"),
        ('[{"support": 0.5, "itemsets": ["a"], "count": 1}]', {}, "one JSON array"),
        ('{"support": 0.5, "itemsets": ["a"], "count": NaN}', {}, "line 1: broken JSON: NaN is no part of JSON"),
        ('{"support": 0.5, "itemsets": ["a", 0.5], "count": 1}', {}, "line 1: itemsets holds '0.5', which is no name"),
        ("support,itemsets,count,count\n0.5,{a},1,2\n", {}, "two columns are named 'count'"),
        ("support,itemsets,lower,count\n0.5,{a},{0.1},1\n", {}, "neither all the columns of patterns"),
        ("support,itemsets,lower,upper,count\n0.5,{a},{0.1},{7},1\n", {}, "line 2: upper should hold probabilities"),
        ("support,itemsets,lower,upper,count\n0.5,{a},{0.1},{x},1\n", {}, "line 2: upper should be a number, not 'x'"),
        ("support,itemsets,lower,upper,count\n0.5,{a},{0},{1},1.5\n", {}, "line 2: count should be a whole number"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, text, options, message):
    with pytest.raises(ufmine.InputError, match=message):
        ufmine.read_result(saved(tmp_path, text), **options)


@given(st.sampled_from(["csv", "tsv", "jsonl", "txt"]), st.data())
def test_a_damaged_file_is_read_or_refused(folder, ending, data):
    ufmine.mine(oracle.database([[0.5, 1, 1]], ["a", "b,", 3]), min_count=0.5).write(folder / f"whole.{ending}")
    content = (folder / f"whole.{ending}").read_bytes()
    start = data.draw(st.integers(0, len(content)))
    damage = data.draw(st.text('{}[]",\\\n\t 0e-:a', max_size=3)).encode()
    path = saved(folder, content[:start] + damage + content[start + data.draw(st.integers(0, 9)) :])
    try:
        back = ufmine.read_result(path, transactions=1)
    except ufmine.InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert len(list(back)) == len(back.to_arrow()) == len(back)


def test_a_result_never_replaces_its_input(tmp_path):
    scores = saved(tmp_path, "fever,cough\n0.9,0.8\n", "scores.csv")
    found = ufmine.mine(scores, min_count=0.1)
    for result in (found, found.rules()):
        with pytest.raises(ufmine.InputError, match="is also the input"):
            result.write(scores)
    assert scores.read_text() == "fever,cough\n0.9,0.8\n"


def test_a_format_that_cannot_hold_the_result_is_refused(tmp_path):
    found = ufmine.mine(oracle.database([[1]], ["sore throat"]), min_count=1)
    with pytest.raises(ufmine.InputError, match="cannot hold the item 'sore throat'"):
        found.write(tmp_path / "out.txt")
    with pytest.raises(ufmine.InputError, match=r"out\.docx: end the name in .* or give format="):
        found.write(tmp_path / "out.docx")
    with pytest.raises(ufmine.InputError, match="format must be one of"):
        found.write(tmp_path / "out.csv", format="xml")
    with pytest.raises(ufmine.InputError, match="two items would both be written as '7'"):
        ufmine.mine(oracle.database([[1, 1]], [7, "7"]), min_count=1).write(tmp_path / "out.parquet")
    with pytest.raises(ufmine.InputError, match="holds only itemsets and their counts"):
        found.rules().write(tmp_path / "out.txt")
    assert not list(tmp_path.iterdir())
