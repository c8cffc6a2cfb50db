"""JSON Lines whose objects are the rows of a table."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.json

from ufmine.errors import InputError
from ufmine.io.columns import Table
from ufmine.io.frames import from_arrow
from ufmine.io.json_text import json_value
from ufmine.io.loaded import Loaded, Options
from ufmine.io.sample import block_size, filled_lines, line_of_row
from ufmine.io.tables import from_table
from ufmine.parallel import interruptibly


def from_json_table(data: bytes, fields: dict[str, Any], options: Options) -> Loaded:
    """Read a table, whose first lines have these keys and values."""
    # Left to itself, pyarrow would make timestamps of ids and names that look like dates.
    texts = {key: pa.string() for key, value in fields.items() if isinstance(value, str)}
    texts |= {key: pa.list_(pa.string()) for key, value in fields.items() if _holds_texts(value)}
    table = split_objects(data, texts)
    order = {key: position for position, key in enumerate(fields)}
    table.columns.sort(key=lambda column: order.get(str(column.name), len(order)))
    loaded = from_table(table, options)
    return loaded._replace(notes=(*loaded.notes, "JSON Lines"))


def split_objects(data: bytes, types: dict[str, pa.DataType]) -> Table:
    """A row for each line, and a column for each key. pyarrow finds the type of a key that is not in `types`."""
    try:
        options = pyarrow.json.ReadOptions(block_size=block_size(data)), pyarrow.json.ParseOptions(pa.schema(types))
        cells = interruptibly(lambda: pyarrow.json.read_json(pa.BufferReader(data), *options), len(data))
        cells.validate(full=True)
        table = from_arrow(cells)
    except (pa.ArrowException, UnicodeError) as error:
        _refuse_mixed_types(data)
        raise InputError(str(error)) from None
    table.place = partial(line_of_row, data)
    return table


def objects(data: bytes) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object. This is slow, but says which line is broken, as pyarrow does not."""
    for number, line in filled_lines(data):
        try:
            row = json_value(line.decode())
        except ValueError as error:
            raise InputError(f"line {number}: broken JSON: {error}") from None
        if not isinstance(row, dict):
            raise InputError(f"line {number}: expected an object")
        yield number, row


def _holds_texts(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(member, str) for member in value)


def _refuse_mixed_types(data: bytes) -> None:
    kinds: dict[str, type] = {}
    for number, row in objects(data):
        for key, value in row.items():
            kind = float if type(value) is int else type(value)
            if value is not None and kinds.setdefault(key, kind) is not kind:
                raise InputError(f"line {number}, column {key!r}: {value!r} is of another type than those above it")
