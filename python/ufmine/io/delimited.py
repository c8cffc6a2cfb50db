"""Tables in delimited text. pyarrow splits them, with every column as text, so that no type is ever guessed."""

import re
from collections.abc import Hashable
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ufmine import _core
from ufmine.buffers import text_chunks
from ufmine.errors import InputError
from ufmine.io import roles
from ufmine.io.arrays import Integers
from ufmine.io.columns import Column, Table
from ufmine.io.loaded import Loaded, Options
from ufmine.io.sample import block_size, line_at
from ufmine.io.table_head import find_head
from ufmine.io.tables import from_table
from ufmine.parallel import interruptibly
from ufmine.phrases import counted


def from_delimited(data: bytes, separator: str, comments: list[tuple[int, str]], options: Options) -> Loaded:
    """Read a wide or a long table. `comments` are the lines that were blanked, of which one may be its header."""
    if separator == " ":
        data = _single_spaced(data)
    names, start, notes = find_head(data, separator, comments, options)
    loaded = from_table(_without_empty_rows(split_table(data, start, separator, names), options), options)
    return loaded._replace(notes=(*loaded.notes, *notes))


def _single_spaced(data: bytes) -> bytes:
    """Columns that were lined up with spaces and tabs, with one space between them."""
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \r", b"\r").replace(b" \n", b"\n").strip(b" ")


def split_table(data: bytes, start: int, separator: str, names: list[Hashable]) -> Table:
    """The rows from an offset, which must each have a cell for each name."""
    if has_quotes := b'"' in data:
        data = _without_spaces_before_quotes(data, start, separator)

    @cache
    def shapes() -> tuple[Integers, Integers]:
        """The line and the width of each row from `start`."""
        above = line_at(data, start) - 1
        lines, widths = _core.record_shapes(b"\n" * above + data[start:], separator)
        return lines, widths

    try:
        cells = _split(data, start, separator, len(names), has_quotes=has_quotes)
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
            cells = _split(data, start, separator, len(names), has_quotes=has_quotes)
        except pa.ArrowInvalid as error:
            raise InputError(str(error)) from None
    if has_quotes and _has_line_breaks(cells.columns[-1]):
        shapes()  # pyarrow lets a stray quote swallow the lines after it, and this does not.
    columns = [Column(name, column, typed_by_hand=True) for name, column in zip(names, cells.columns, strict=True)]
    return Table(columns, cells.num_rows, lambda row: f"line {shapes()[0][min(row, len(shapes()[0]) - 1)]}")


def _without_spaces_before_quotes(data: bytes, start: int, separator: str) -> bytes:
    """pyarrow would take such a quote for part of the cell."""
    mark = re.escape(separator).encode()
    # Most quotes after a space are within a cell, or doubled, and the search for others is far quicker than the change.
    if not re.compile(rb' "(?<![^%s\r\n ] ")(?!"[^"%s\s])' % (mark, mark)).search(data, start):
        return data
    return data[:start] + re.sub(rb'(^|%s) *("[^"]*(?:""[^"]*)*")' % mark, rb"\1\2", data[start:], flags=re.MULTILINE)


def _has_line_breaks(cells: pa.ChunkedArray) -> bool:
    return any(b"\n" in text.tobytes() for _, text in text_chunks(cells))


def _split(data: bytes, start: int, separator: str, width: int, *, has_quotes: bool) -> pa.Table:
    keys = [str(at) for at in range(width)]
    if start == len(data):
        return pa.schema(dict.fromkeys(keys, pa.string())).empty_table()
    read = partial(
        pyarrow.csv.read_csv,
        pa.BufferReader(pa.py_buffer(data).slice(start)),
        pyarrow.csv.ReadOptions(column_names=keys, block_size=block_size(data)),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
    )
    return interruptibly(read, len(data))


def _without_empty_rows(table: Table, options: Options) -> Table:
    """A row of empty cells is no transaction, but may be one in a wide table with other gaps and no ids."""
    parts = roles.assign(table, options)
    if isinstance(parts, roles.Long) or options.empty_rows == "keep" or not parts.items:
        return table
    table.prepare(numbers=parts.items)
    empty = table.empty_rows(parts.items[0])
    has_gaps = (np.isnan(column.numbers).sum() > len(empty) for column in parts.items)
    if len(empty) and options.empty_rows is None and not parts.ids and any(has_gaps):
        raise InputError(
            f"{table.place(int(empty[0]))} has only empty cells: pass "
            'empty_rows="keep" if that is a transaction with no items, or empty_rows="skip" if it is none'
        )
    return table.without(empty)
