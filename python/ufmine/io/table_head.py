"""The head of a delimited table: its title rows, its header, and where its data start."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io.guarding import unguard_cells
from ufmine.io.headings import names_columns
from ufmine.io.loaded import Options
from ufmine.io.sample import SAMPLE_ROWS, head
from ufmine.phrases import counted

_MOST_TITLE_ROWS = 50


class Row(NamedTuple):
    """A row with its line, and the offsets at which it starts and ends."""

    line: int
    start: int
    end: int
    cells: list[str]


class Head(NamedTuple):
    """The names of the columns, the offset at which the data start, and what was taken for what."""

    names: list[Hashable]
    start: int
    notes: list[str]


def find_head(data: bytes, separator: str, comments: list[tuple[int, str]], options: Options) -> Head:
    """`comments` are the lines that were blanked, of which one may be the header."""
    rows = first_rows(data, separator)
    first, has_header = _first_row(rows, options)
    below = [row for row in rows if row.line > first.line or (row is first and not has_header)]
    width = _usual_width(below) if below else len(first.cells)
    names = None
    if has_header:
        names = _fitted(unguard_cells(first.cells), width, below)
    elif options.header is None:
        names = _commented_header(comments, first.line, separator, width)
    notes = [] if names else ["no header"]
    if first is not rows[0]:
        notes.append(f"{counted(rows.index(first), 'title row')} skipped")
    return Head(names or [*range(width)], first.end if has_header else first.start, notes)


def first_rows(data: bytes, separator: str) -> list[Row]:
    """The first rows that hold anything."""
    blank = re.match(rb"[\r\n]*", data)
    skip = blank.end() if blank else 0
    records = _core.first_records(data[:skip] + head(data, skip), separator, SAMPLE_ROWS)
    starts = [0, *(end for _, end, _ in records)]
    rows = [Row(line, start, end, cells) for start, (line, end, cells) in zip(starts, records, strict=False)]
    if not any(any(row.cells) for row in rows):
        _core.record_shapes(data, separator)  # This names the line of an unclosed quote.
        raise InputError("there is no transaction in it")
    return [row for row in rows if any(row.cells)]


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def _is_word(cell: str) -> bool:
    return bool(cell) and _core.cell_value(cell) is None


def _is_number(cell: str) -> bool:
    value = _core.cell_value(cell)
    return value is not None and value == value


def _first_row(rows: list[Row], options: Options) -> tuple[Row, bool]:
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


def _header_by_its_words(rows: list[Row], width: int, options: Options) -> Row | None:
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


def _is_header(rows: list[Row]) -> bool | None:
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


def _fitted(names: list[str], width: int, below: list[Row]) -> list[Hashable]:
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
