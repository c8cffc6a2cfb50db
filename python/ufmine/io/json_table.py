"""JSON Lines whose objects are the rows of a table."""

import json
import re
from typing import Any

import pyarrow as pa
import pyarrow.json

from ufmine.errors import InputError
from ufmine.io.frames import from_arrow
from ufmine.io.loaded import Loaded, Options
from ufmine.io.sample import block_size
from ufmine.io.tables import from_table


def from_json_table(data: bytes, fields: dict[str, Any], options: Options) -> Loaded:
    """Read a table, whose first lines have these keys and values."""
    # Left to itself, pyarrow would make timestamps of ids and names that look like dates.
    texts = {key: pa.string() for key, value in fields.items() if isinstance(value, str)}
    texts |= {key: pa.list_(pa.string()) for key, value in fields.items() if _holds_texts(value)}
    try:
        parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(texts))
        read = pyarrow.json.read_json(
            pa.BufferReader(data), pyarrow.json.ReadOptions(block_size=block_size(data)), parsing
        )
        read.validate(full=True)
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(_first_fault(data) or str(error)) from None
    order = [key for key in fields if key in read.column_names]
    table = from_arrow(read.select(order + [name for name in read.column_names if name not in order]))
    table.place = lambda row: f"line {[number for number, _ in _lines(data)][row]}"
    loaded = from_table(table, options)
    return loaded._replace(notes=(*loaded.notes, "JSON Lines"))


def _holds_texts(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(member, str) for member in value)


def _lines(data: bytes) -> list[tuple[int, bytes]]:
    return [(number, line) for number, line in enumerate(data.splitlines(), 1) if line.strip()]


def _first_fault(data: bytes) -> str | None:
    """What pyarrow refused, with the line that it does not give."""
    kinds: dict[str, Any] = {}
    for number, line in _lines(data):
        try:
            row = json.loads(line, parse_int=float)
            json.dumps(row, ensure_ascii=False).encode()  # An escape may stand for half a character.
        except (ValueError, RecursionError) as error:
            return f"line {number}: {re.sub(r': line 1 ', ' at ', str(error))}"
        if not isinstance(row, dict):
            return f"line {number}: expected an object"
        for key, value in row.items():
            if value is not None and kinds.setdefault(key, type(value)) is not type(value):
                return f"line {number}, column {key!r}: {value!r} is of another type than the values above it"
    return None
