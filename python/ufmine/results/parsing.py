"""The bytes of a saved result as an Arrow table. The format is told from the content."""

import json
import re
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ufmine.errors import InputError
from ufmine.results import formats

ITEM_COLUMNS = ("itemsets", "antecedents", "consequents")

_LONGEST_LINE = 1 << 22
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)$"
_MEMBER = r'\s*("(?:[^"\\]|\\.)*"|[^,"]*)\s*(?:,|$)'


class Stored(NamedTuple):
    """What a file holds."""

    table: pa.Table
    name_of: Callable[[Any], Hashable] = lambda name: name
    """From a member of a list of items to the item's name."""
    about: dict[str, Any] | None = None
    """What only Parquet keeps: `transactions`, `thresholds`, and `items` in their order."""


class BadRow(Exception):
    """A row, counted from 0, that no result could hold."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def require_all(holds: pa.Array, problem: str) -> None:
    """Raises for the first row where a condition fails."""
    if (row := pc.index(holds.fill_null(False), False).as_py()) >= 0:
        raise BadRow(row, problem)


def recognise(content: bytes) -> formats.Format:
    """The format of a saved result."""
    if content.startswith(b"PAR1"):
        return "parquet"
    first = _first_line(content)
    if first.startswith("{"):
        return "jsonl"
    if formats.SPMF_COUNT in first or not content or content.isspace():
        return "spmf"
    return "tsv" if "\t" in first else "csv"


def parse(content: bytes, format: formats.Format) -> Stored:
    """The table that `content` holds."""
    parsers = {"csv": _delimited, "tsv": _delimited, "jsonl": _json_lines, "parquet": _parquet, "spmf": _spmf}
    return parsers[format](content)


def _first_line(content: bytes) -> str:
    line = re.search(rb"[^\r\n]+", content)
    return line[0].decode().rstrip() if line else ""


def _parquet(content: bytes) -> Stored:
    import pyarrow.parquet as pq

    table = pq.ParquetFile(pa.BufferReader(content)).read()
    about = json.loads((table.schema.metadata or {}).get(formats.PARQUET_KEY, "null"))
    if about is None:
        return Stored(table)
    if about["version"] > formats.PARQUET_VERSION:
        raise InputError(f"it has format version {about['version']}, which needs a newer ufmine")
    # A column has one type, so integers among names of text stand there as text.
    by_text = {str(name): name for name in about["items"]}
    return Stored(table, lambda name: by_text.get(str(name), name), about)


def _delimited(content: bytes) -> Stored:
    import pyarrow.csv

    header = _first_line(content)
    delimiter = max(",;\t", key=header.count)
    names = [name.strip('" ').lower() for name in header.split(delimiter)]
    if "support" not in names:
        return Stored(pa.table({name: [] for name in names}))
    ragged: list[int] = []

    def refuse(row: Any) -> str:
        ragged.append(row.number)
        return "error"

    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(content.lstrip(b"\r\n")),
            # Only on one thread does Arrow know the number of a row.
            pyarrow.csv.ReadOptions(use_threads=False, column_names=names, skip_rows=1, block_size=_LONGEST_LINE),
            pyarrow.csv.ParseOptions(delimiter=delimiter, invalid_row_handler=refuse),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        if ragged:
            raise BadRow(ragged[0] - 2, f"expected {len(names)} cells") from None
        raise
    columns = {}
    for name in filter(None, names):  # A column with no name is a frame's index.
        column = pc.ascii_trim_whitespace(cells[name])
        if name in ITEM_COLUMNS:
            columns[name] = _members(name, column)
        elif name.endswith(("lower", "upper")):
            lists = _members(name, column).combine_chunks()
            numbers = _numbers(name, pc.ascii_trim_whitespace(lists.values), lists)
            columns[name] = pa.LargeListArray.from_arrays(lists.offsets, numbers)
        else:
            columns[name] = _numbers(name, column if delimiter == "," else pc.replace_substring(column, ",", "."))
    return Stored(pa.table(columns), formats.unspell)


def _members(name: str, cells: pa.Array) -> pa.Array:
    """Cells such as `{a, b}` as lists of text, which may have spaces around it."""
    require_all(pc.and_(pc.starts_with(cells, "{"), pc.ends_with(cells, "}")), f"{name} should read like {{a, b}}")
    inside = pc.binary_slice(cells.cast(pa.large_binary()), 1, -1).cast(pa.large_string())
    if pc.any(pc.match_substring(inside, '"')).as_py():
        # A comma in quotes parts nothing. No spelling holds a line break.
        lines = pc.replace_substring_regex(inside, _MEMBER, "\\1\n")
        return pc.split_pattern(pc.ascii_rtrim(lines, "\n"), "\n")
    return pc.split_pattern(inside, ",")


def _numbers(name: str, cells: pa.Array, lists: pa.Array | None = None) -> pa.Array:
    """Text as numbers. `lists` are the rows that the cells are members of, if they are."""
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        at = pc.index(pc.match_substring_regex(cells, _NUMBER), False).as_py()
        row = at if lists is None else pc.list_parent_indices(lists)[at].as_py()
        raise BadRow(row, f"{name} should be a number, not {cells[at].as_py()!r}") from None


def _spmf(content: bytes) -> Stored:
    lines = pc.split_pattern(pa.array([content], pa.large_binary()).cast(pa.large_string()), "\n").values
    lines = pc.ascii_trim_whitespace(lines)
    halves = pc.split_pattern(lines.filter(pc.not_equal(lines, "")), f" {formats.SPMF_COUNT}", max_splits=1)
    require_all(pc.equal(pc.list_value_length(halves), 2), f"expected items, then {formats.SPMF_COUNT} and a count")
    items, counts = (pc.ascii_trim_whitespace(pc.list_element(halves, half)) for half in (0, 1))
    itemsets = pc.ascii_split_whitespace(items)
    are_integers = all(map(formats.INTEGER.fullmatch, itemsets.values.unique().to_pylist()))
    return Stored(pa.table({"itemsets": itemsets, "count": _numbers("count", counts)}), int if are_integers else str)


def _json_lines(content: bytes) -> Stored:
    import pyarrow.json

    def column_type(name: str, value: object) -> pa.DataType:
        if name in ITEM_COLUMNS and isinstance(value, list) and value:
            return pa.list_(pa.string() if isinstance(value[0], str) else pa.int64())
        return pa.list_(pa.float64()) if isinstance(value, list) else pa.float64()

    schema = pa.schema({name: column_type(name, value) for name, value in _record(0, _first_line(content)).items()})
    try:
        options = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
        stored = Stored(pyarrow.json.read_json(pa.BufferReader(content), parse_options=options))
    except pa.ArrowInvalid:
        # Arrow takes no list of both integers and text, and cannot say which line is broken.
        records = [_record(row, line) for row, line in enumerate(filter(bytes.strip, content.split(b"\n")))]
        columns = {name: [record.get(name) for record in records] for name in schema.names}
        for name in columns.keys() & ITEM_COLUMNS:
            columns[name] = [
                list(map(json.dumps, items)) if isinstance(items, list) else None for items in columns[name]
            ]
        stored = Stored(pa.table(columns), json.loads)
    if "conviction" not in schema.names:
        return stored
    # JSON has no infinity, which is the conviction of a rule that never fails.
    conviction = stored.table["conviction"].cast(pa.float64()).fill_null(float("inf"))
    return stored._replace(table=stored.table.set_column(schema.names.index("conviction"), "conviction", conviction))


def _record(row: int, line: str | bytes) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise BadRow(row, f"broken JSON: {error.msg}") from None
    if not isinstance(record, dict):
        raise BadRow(row, "expected a JSON object")
    return record
