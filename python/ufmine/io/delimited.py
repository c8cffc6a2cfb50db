"""Tables in delimited text. pyarrow splits them, with every column as text, so that no type is ever guessed."""

import re
from collections import Counter
from collections.abc import Hashable
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io import roles
from ufmine.io.arrays import Integers
from ufmine.io.columns import Column, Table
from ufmine.io.headings import names_columns
from ufmine.io.loaded import Loaded, Options
from ufmine.io.output import unguard_cell
from ufmine.io.sample import SAMPLE_ROWS, block_size, head
from ufmine.io.tables import from_table
from ufmine.phrases import counted

_MOST_TITLE_ROWS = 50


class _Row(NamedTuple):
    line: int
    start: int
    end: int
    cells: list[str]


def from_delimited(data: bytes, separator: str, comments: list[tuple[int, str]], options: Options) -> Loaded:
    """Read a wide or a long table. `comments` are the lines that were blanked, of which one may be its header."""
    if separator == " ":
        data = _single_spaced(data)
    elif b'"' in data and re.search(rb'"(?<= ")', data):
        # pyarrow would take a quote after a space for part of the cell.
        data = re.sub(rb'(^|%s) *("[^"]*(?:""[^"]*)*")' % re.escape(separator).encode(), rb"\1\2", data, flags=re.M)
    rows = _first_rows(data, separator)
    first, has_header = _first_row(rows, options)
    below = [row for row in rows if row.line > first.line or (row is first and not has_header)]
    width = _usual_width(below) if below else len(first.cells)
    names: list[Hashable] = [*range(width)]
    if has_header:
        names = _fitted([unguard_cell(cell) for cell in first.cells], width, below)
    elif options.header is None:
        names = _commented_header(comments, first.line, separator, width) or names
    start = first.end if has_header else first.start
    table = _table(data, start, separator, names)
    loaded = from_table(_without_empty_rows(table, options), options)
    notes = [] if has_header or names != [*range(width)] else ["no header"]
    if first is not rows[0]:
        notes.append(f"{counted(rows.index(first), 'title row')} skipped")
    return loaded._replace(notes=(*loaded.notes, *notes))


def _single_spaced(data: bytes) -> bytes:
    """Columns that were lined up with spaces and tabs, with one space between them."""
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \r", b"\r").replace(b" \n", b"\n").strip(b" ")


def _first_rows(data: bytes, separator: str) -> list[_Row]:
    blank = re.match(rb"[\r\n]*", data)
    skip = blank.end() if blank else 0
    records = _core.first_records(data[:skip] + head(data, skip), separator, SAMPLE_ROWS)
    starts = [0, *(end for _, end, _ in records)]
    rows = [_Row(line, start, end, cells) for start, (line, end, cells) in zip(starts, records, strict=False)]
    if not any(any(row.cells) for row in rows):
        _core.record_shapes(data, separator)  # This names the line of an unclosed quote.
        raise InputError("there is no transaction in it")
    return [row for row in rows if any(row.cells)]


def _usual_width(rows: list[_Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def _is_word(cell: str) -> bool:
    return bool(cell) and _core.cell_value(cell) is None


def _is_number(cell: str) -> bool:
    value = _core.cell_value(cell)
    return value is not None and value == value


def _first_row(rows: list[_Row], options: Options) -> tuple[_Row, bool]:
    """The table's first row, below any title, and whether it is a header."""
    width = _usual_width(rows[::-1])
    if options.header is not False and (header := _header_by_its_words(rows, width, options)):
        return header, True
    used = len({at for row in rows if len(row.cells) == width for at, cell in enumerate(row.cells) if cell})

    def is_full(at: int) -> bool:
        """A title leaves columns empty. A header leaves at most the first, for which R writes no cell at all."""
        cells = rows[at].cells
        filled = sum(map(bool, cells))
        if filled >= used:
            return len(cells) <= width or len(rows) < 3
        is_from_r = len(cells) == width - 1 and at + 1 < len(rows) and any(map(_is_number, rows[at + 1].cells))
        return used > 2 and filled == used - 1 and (not cells[0] or is_from_r)

    at = next(filter(is_full, range(len(rows))), 0)
    is_worded = sum(map(_is_word, rows[at].cells)) > sum(map(_is_number, rows[at].cells))
    if not (is_worded and _is_header(rows[at:])):
        # Only a header vouches for skipping rows that could be part of the table.
        at = next((above for above in range(at) if _could_belong(rows[above].cells, width)), at)
    has_header = _is_header(rows[at:]) if options.header is None else options.header
    if has_header is None:
        raise InputError(f"line {rows[at].line} is either a header (header=True) or data (header=False)")
    return rows[at], has_header


def _could_belong(cells: list[str], width: int) -> bool:
    is_title = _is_word(cells[0]) and not any(cells[1:])
    return not is_title and (len(cells) >= width or any(0 < (_core.cell_value(cell) or 0) < 1 for cell in cells))


def _header_by_its_words(rows: list[_Row], width: int, options: Options) -> _Row | None:
    """The first row with the usual names or with those that the options give, if no data come before it."""
    named = {str(name).casefold() for name in options.roles.values() if not str(name).isdigit()}
    for row in rows[:_MOST_TITLE_ROWS]:
        is_named = named <= {cell.casefold() for cell in row.cells} if named else names_columns(row.cells)
        has_numbers = any(map(_is_number, row.cells))
        if is_named and 2 * sum(map(bool, row.cells)) > width and (row is rows[0] or not has_numbers):
            return row
        if has_numbers and len(row.cells) >= width and all(row.cells[1:]):
            break
    return None


def _is_header(rows: list[_Row]) -> bool | None:
    """Whether the first row is unlike those below it, or None if that cannot be told."""
    first, below = rows[0].cells, [row.cells for row in rows[1:]]
    if not below:
        return not any(map(_is_number, first))
    columns = [[row[at] for row in below if at < len(row) and row[at]] for at in range(len(first))]
    numeric = [at for at, column in enumerate(columns) if 2 * sum(map(_is_word, column)) <= len(column)]
    values = [_core.cell_value(first[at]) or 0 for at in numeric]
    has_fractions = any(0 < value < 1 for value in values)
    if names_columns(first) or any(_is_word(first[at]) for at in numeric):
        is_dirty_data = has_fractions and sum(_is_word(first[at]) for at in numeric) == 1
        return None if is_dirty_data else True
    if not any(first[at] for at in numeric):
        return False if any(cell in column for cell, column in zip(first, columns, strict=True)) else None
    # Columns that are named by numbers, as pandas names those of a matrix.
    labels = [cell for cell in first[1:] if cell]
    if not labels or not all(map(str.isdecimal, labels)) or len(set(labels)) < len(labels):
        return False
    fractions = [
        at
        for at in numeric
        if at and all((_core.cell_value(cell) or 0) <= 1 for cell in columns[at] if _is_number(cell))
    ]
    if any((_core.cell_value(first[at]) or 0) > 1 for at in fractions):
        return True if len(fractions) >= len(labels) else None
    has_points = any(not cell.isdecimal() for column in columns[1:] for cell in column if _is_number(cell))
    if first in (["", "0"], ["", "0", "1"]):
        return True
    return None if first == ["0", "1"] and has_points else False


def _fitted(names: list[str], width: int, below: list[_Row]) -> list[Hashable]:
    """A header as wide as the rows. Either may end in separators, and R gives no name to the column of ids."""
    while len(names) > width and not names[-1]:
        names.pop()
    spare = width - len(names)
    if spare > 0 and not any(cell for row in below for cell in row.cells[len(names) :]):
        return [*names, *[""] * spare]
    has_row_names = spare == 1 and len({row.cells[0] for row in below}) == len(below) and "id" not in names
    return ["", *names] if has_row_names and not names_columns(names[:1]) else [*names]


def _commented_header(comments: list[tuple[int, str]], line: int, separator: str, width: int) -> list[Hashable] | None:
    """The names in a comment just above the first row, where numpy and many instruments put them."""
    text = dict(comments).get(line - 1, "").lstrip().lstrip("#").strip(" ")
    cells = [cells for _, _, cells in _core.first_records(text.encode(), separator, 1)]
    return [*cells[0]] if cells and len(cells[0]) == width and any(map(_is_word, cells[0])) else None


def _table(data: bytes, start: int, separator: str, names: list[Hashable]) -> Table:
    @cache
    def shapes() -> tuple[Integers, Integers]:
        """The line and the width of each row from `start`."""
        above = data.count(b"\n", 0, start)
        lines, widths = _core.record_shapes(b"\n" * above + data[start:], separator)
        return lines, widths

    try:
        cells = _split(data, start, separator, len(names))
    except pa.ArrowInvalid:
        # Rows of nothing but spaces and separators may be of any width.
        empty = rb"^[ \t%s]+(?=\r?$)" % re.escape(separator).encode()
        gaps = separator.encode() * (len(names) - 1)
        body = re.sub(empty, lambda row: gaps if row[0].strip(b" ") == gaps else b"", data[start:], flags=re.MULTILINE)
        data = data[:start] + body
        lines, widths = shapes()
        if (odd := widths != len(names)).any():
            line, width = lines[odd.argmax()], int(widths[odd.argmax()])
            hint = f"; a cell that holds {separator!r} needs quotes" if width > len(names) else ""
            raise InputError(
                f"line {line} has {counted(width, 'cell')}, but the table has {len(names)}{hint}"
            ) from None
        try:
            cells = _split(data, start, separator, len(names))
        except pa.ArrowInvalid as error:
            raise InputError(str(error)) from None
    if b'"' in data and cells.num_rows and _has_line_breaks(cells.columns[-1]):
        shapes()  # pyarrow lets a stray quote swallow the lines after it, and this does not.
    columns = [Column(name, column, typed_by_hand=True) for name, column in zip(names, cells.columns, strict=True)]
    return Table(columns, cells.num_rows, lambda row: f"line {shapes()[0][min(row, len(shapes()[0]) - 1)]}")


def _has_line_breaks(cells: pa.ChunkedArray) -> bool:
    return any(b"\n" in (chunk.buffers()[2] or pa.py_buffer(b"")).to_pybytes() for chunk in cells.chunks)


def _split(data: bytes, start: int, separator: str, width: int) -> pa.Table:
    keys = [str(at) for at in range(width)]
    if start == len(data):
        return pa.schema(dict.fromkeys(keys, pa.string())).empty_table()
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data).slice(start)),
        pyarrow.csv.ReadOptions(column_names=keys, block_size=block_size(data)),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in data),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
    )


def _without_empty_rows(table: Table, options: Options) -> Table:
    """A row of empty cells is no transaction, but may be one in a wide table with other gaps and no ids."""
    parts = roles.assign(table, options)
    if isinstance(parts, roles.Long) or options.empty_rows == "keep":
        return table
    empty = np.flatnonzero(np.isnan(parts.items[0].numbers)) if parts.items else np.arange(0)
    for column in table.columns:
        if not len(empty):
            return table
        empty = empty[pc.equal(pc.utf8_trim_whitespace(column.cells.take(empty)), "").to_numpy()]
    kept = np.delete(np.arange(table.rows), empty)
    has_gaps = (np.isnan(column.numbers[kept]).any() for column in parts.items)
    if len(empty) and options.empty_rows is None and not parts.ids and any(has_gaps):
        raise InputError(
            f"{table.place(int(empty[0]))} has only empty cells: pass "
            'empty_rows="keep" if that is a transaction with no items, or empty_rows="skip" if it is none'
        )
    columns = [Column(column.name, column.cells.take(kept), typed_by_hand=True) for column in table.columns]
    return Table(columns, len(kept), lambda row: table.place(int(kept[row])))
