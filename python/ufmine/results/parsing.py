"""The columns of a saved result. The format is told from the content, and split by the readers of `io`."""

import json
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ufmine import _core
from ufmine.buffers import text_chunks
from ufmine.errors import InputError
from ufmine.io.arrays import Integers
from ufmine.io.columns import TEXT, Column, Table
from ufmine.io.comments import blank_comments, first_data_lines
from ufmine.io.content import Content
from ufmine.io.delimited import split_table
from ufmine.io.headings import is_unnamed
from ufmine.io.json_lines import first_fields
from ufmine.io.json_table import objects, split_objects
from ufmine.io.labels import Labels
from ufmine.io.parquet import read_parquet
from ufmine.io.recognise import Form
from ufmine.io.sample import line_of_row
from ufmine.io.table_head import first_rows
from ufmine.parallel import run_all
from ufmine.results import formats
from ufmine.results.columns import NumberLists

ITEM_COLUMNS = ("itemsets", "antecedents", "consequents")
NOT_A_RESULT = "not a saved result"
NO_COLUMNS = f"{NOT_A_RESULT}: it has neither all the columns of patterns nor those of rules"

Place = Callable[[int], str]
NameOf = Callable[[Any], Hashable]
"""From a member of a list of items to the item's name. Raises `ValueError` if it is none."""


class NamedLists(NamedTuple):
    """Lists of items, whose `codes` are positions among `names`. Two spellings of a name stand there twice."""

    offsets: NDArray[np.int64]
    codes: Integers
    names: list[Hashable]


class Stored(NamedTuple):
    """What a file holds."""

    columns: dict[str, NDArray[np.float64] | NumberLists | NamedLists]
    place: Place
    """What the user calls a row."""
    about: dict[str, Any]
    """What only Parquet keeps: `transactions`, `thresholds`, and `items` in their order."""


def require(holds: NDArray[np.bool_], place: Place, problem: str | Place) -> None:
    """Raise for the first row where a condition fails."""
    if not holds.all():
        row = int(holds.argmin())
        raise InputError(f"{place(row)}: {problem if isinstance(problem, str) else problem(row)}")


def row_of(offsets: NDArray[np.int64], member: int) -> int:
    """The row whose list holds the member at a position."""
    return int(np.searchsorted(offsets, member, "right")) - 1


def parse(content: Content) -> Stored:
    """The columns that a file holds, whichever they are."""
    if content.binary == "parquet":
        return _parquet(content.data)
    if content.binary:
        raise InputError(f"{NOT_A_RESULT}: none is read from an .{content.binary} file, so save it as CSV")
    text = content.text()
    lines = first_data_lines(text, comments=True)
    if not lines and content.extension in ("csv", "tsv", "parquet"):
        raise InputError(f"it is empty, as no result in a .{content.extension} file is")
    if not lines or (formats.SPMF_COUNT in lines[0] and not lines[0].lstrip().startswith("{")):
        return _spmf(_uncommented(text, "jsonl"))
    if first_fields(lines) or lines[0].lstrip().startswith("{"):
        return _json_lines(_uncommented(text, "jsonl"))
    return _delimited(_uncommented(text, "table"))


def _uncommented(text: bytes, layout: str) -> bytes:
    return blank_comments(text, Form(layout, ","), comments=True)[0]


def _parquet(data: bytes) -> Stored:
    table, about = read_parquet(data, "ufmine.result")
    # A column has one type, so integers among names of text stand there as text.
    by_text = {str(name): name for name in about.get("items", ())}
    return _converted(table, lambda name: by_text.get(str(name), name))._replace(about=about)


def _delimited(text: bytes) -> Stored:
    for separator in ",;\t|":
        for row in first_rows(text, separator):
            names: list[Hashable] = [cell if is_unnamed(cell) else cell.lower() for cell in row.cells]
            if "support" in names and any(name in ITEM_COLUMNS for name in names):
                table = split_table(text, row.end, separator, names)
                return _converted(
                    table.without(table.empty_rows(table.columns[names.index("support")])), formats.unspell
                )
    raise InputError(NO_COLUMNS)


def _spmf(text: bytes) -> Stored:
    ends, labelled, counts = _core.counted_itemsets(text, _core.Control(1, None, None))
    place, members = partial(line_of_row, text), Labels.from_core(*labelled)
    require(~np.isnan(counts), place, f"expected items, then {formats.SPMF_COUNT} and a count")
    are_integers = all(map(formats.INTEGER.fullmatch, members.values.to_pylist()))
    itemsets = _named("itemsets", np.append(0, ends), members, int if are_integers else str, place)
    return Stored({"itemsets": itemsets, "count": counts}, place, {})


def _json_lines(text: bytes) -> Stored:
    _, first = next(objects(text))
    if first.keys().isdisjoint(ITEM_COLUMNS):
        raise InputError(NO_COLUMNS)
    items = {name: value for name, value in first.items() if name in ITEM_COLUMNS}
    # Left to itself, pyarrow would make timestamps of names that look like dates.
    types = {
        name: pa.list_(pa.int64() if _starts_with_integer(value) else pa.string()) for name, value in items.items()
    }
    try:
        stored = _converted(split_objects(text, types), lambda name: name)
    except InputError:
        # pyarrow takes no list of both integers and text, so their items go to it as JSON within JSON.
        lines = (json.dumps(row | {name: _spelled(row.get(name)) for name in items}) for _, row in objects(text))
        table = split_objects("\n".join(lines).encode(), dict.fromkeys(items, pa.list_(pa.string())))
        table.place = partial(line_of_row, text)
        stored = _converted(table, json.loads)
    if isinstance(conviction := stored.columns.get("conviction"), np.ndarray):
        # JSON has no infinity, which is the conviction of a rule that never fails.
        stored.columns["conviction"] = np.where(np.isnan(conviction), np.inf, conviction)
    return stored._replace(columns={name: stored.columns[name] for name in first if name in stored.columns})


def _starts_with_integer(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], int)


def _spelled(items: object) -> list[str] | None:
    return [*map(json.dumps, items)] if isinstance(items, list) else None


def _converted(table: Table, name_of: NameOf) -> Stored:
    """Each column as the kind that its name says."""

    def convert(column: Column) -> NDArray[np.float64] | NumberLists | NamedLists:
        name = str(column.name)
        if not _holds_lists(name):
            return _numbers(column, table.place)
        offsets, members = _lists(column, table.place)
        if name in ITEM_COLUMNS:
            return _named(name, offsets, members, name_of, table.place)
        ends = _numbers(Column(name, members.values), _first_place(offsets, members, table.place))
        return NumberLists(offsets, ends[members.codes])

    columns = {str(column.name): column for column in table.columns if not _is_extra(column)}
    if columns.keys().isdisjoint(ITEM_COLUMNS):
        raise InputError(NO_COLUMNS)
    if twice := next((c.name for c in table.columns if columns.get(str(c.name), c) is not c), None):
        raise InputError(f"two columns are named {twice!r}")
    size = sum(column.cells.nbytes for column in columns.values())
    converted = run_all([partial(convert, column) for column in columns.values()], size)
    return Stored(dict(zip(columns, converted, strict=True)), table.place, {})


def _holds_lists(name: str) -> bool:
    return name in ITEM_COLUMNS or name.endswith(("lower", "upper"))


def _is_extra(column: Column) -> bool:
    """Whether a column is a frame's index, or remarks that somebody has added."""
    if _holds_lists(str(column.name)) or column.name in ("support", "count"):
        return False
    return is_unnamed(column.name) or (column.holds == "text" and not np.isfinite(column.numbers).any())


def _numbers(column: Column, place: Place) -> NDArray[np.float64]:
    numbers = column.numbers.astype(np.float64, copy=False)
    require(numbers != TEXT, place, lambda row: f"{column.name} should be a number, not {column.excerpt(row)}")
    return numbers


def _lists(column: Column, place: Place) -> tuple[NDArray[np.int64], Labels]:
    """The offsets and the members of a column of lists, or of cells such as `{a, b}`."""
    if column.typed_by_hand:
        ends, labelled = _core.member_labels(text_chunks(column.cells))
        offsets = np.append(0, ends)
        require(np.diff(offsets) > 0, place, f"{column.name} should read like {{a, b}}")
        return offsets, Labels.from_core(*labelled)
    if not column.holds_lists:
        raise InputError(f"{column.name} should hold lists, not {column.cells.type}")
    lengths, members = column.members()
    offsets = np.append(0, lengths.cumsum())
    require(members.labels.codes >= 0, lambda member: place(row_of(offsets, member)), f"{column.name} holds a null")
    return offsets, members.labels


def _named(column: str, offsets: NDArray[np.int64], members: Labels, name_of: NameOf, place: Place) -> NamedLists:
    require(np.diff(offsets) > 0, place, f"{column} is empty")
    names = []
    for code, member in enumerate(members.values.to_pylist()):
        try:
            name = name_of(member)
        except ValueError:
            name = None
        if type(name) not in (int, str):
            raise InputError(
                f"{_first_place(offsets, members, place)(code)}: {column} holds {member!r}, which is no name"
            )
        names.append(name)
    return NamedLists(offsets, members.codes, names)


def _first_place(offsets: NDArray[np.int64], members: Labels, place: Place) -> Place:
    """Where the member with a code first stands."""
    return lambda code: place(row_of(offsets, int((members.codes == code).argmax())))
