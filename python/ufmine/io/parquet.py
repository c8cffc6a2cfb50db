"""Parquet files, and the notes in those that ufmine writes: a format version, the items in their order, and more."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, BinaryIO, Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ufmine.buffers import as_numpy
from ufmine.errors import InputError
from ufmine.io.arrays import unsigned
from ufmine.io.columns import Column, Table
from ufmine.io.frames import from_arrow
from ufmine.io.json_text import json_value
from ufmine.io.loaded import Loaded, Options
from ufmine.io.tables import from_table
from ufmine.names import Names
from ufmine.parallel import interruptibly

Key: TypeAlias = Literal["ufmine.database", "ufmine.result"]
"""Where the notes stand in the schema's metadata, as a JSON object."""

_VERSION = 1


def write_parquet(
    file: BinaryIO, schema: pa.Schema, parts: Iterable[Any], key: Key, about: dict[str, Any], **options: Any
) -> None:
    """Write tables or record batches with these notes. `options` are pyarrow's."""
    notes = json.dumps({"version": _VERSION, **about}, default=str)
    with pq.ParquetWriter(file, schema.with_metadata({key: notes}), **options) as writer:
        for part in parts:
            writer.write(part)


def read_parquet(data: bytes, key: Key) -> tuple[Table, dict[str, Any]]:
    """The table and its notes, if it has any. The table may have been edited since, and the notes kept."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data), thrift_string_size_limit=2**31 - 1)
        cells = interruptibly(file.read, len(data))
        cells.validate(full=True)
        about = json_value((cells.schema.metadata or {}).get(key.encode(), b"{}").decode())
        table = from_arrow(cells)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"the Parquet data are damaged: {error}") from None
    if about != {}:
        _check_notes(about)
    return table, about


def _check_notes(about: Any) -> None:
    match about:
        case {"version": int(version)} if version > _VERSION:
            raise InputError(f"this has format version {version}, which needs a newer ufmine")
        case {"version": int(), "items": list(items)} if {*map(type, items)} <= {int, str}:
            if len(set(items)) == len(items):
                return
    raise InputError("the Parquet data are damaged: the metadata lack a version or a list of distinct items")


def from_parquet(data: bytes, options: Options) -> Loaded:
    """Any wide or long table. One that ufmine wrote gets its items back exactly."""
    table, about = read_parquet(data, "ufmine.database")
    if about.get("layout") == "wide":
        by_text = {str(name): name for name in about["items"]}
        for column in table.columns:
            column.name = by_text.get(str(column.name), column.name)
    elif about:
        table.columns = [_StoredItems(c, Names(about["items"])) if c.name == "item" else c for c in table.columns]
    return from_table(table, replace(options, layout=options.layout or about.get("layout")))


class _StoredItems(Column):
    """A long table's items, which take their ids from the notes if they are all there."""

    def __init__(self, column: Column, stored: Names) -> None:
        super().__init__(column.name, column.cells)
        self._stored = stored

    def items(self) -> tuple[list[Any], NDArray[np.uint32]]:
        found, stored = self.labels.values, self._stored.arrow
        if len(found) and found.type != stored.type:
            return super().items()
        ids = pc.index_in(found.cast(stored.type), value_set=stored)
        return super().items() if ids.null_count else (self._stored.values, unsigned(as_numpy(ids)))
