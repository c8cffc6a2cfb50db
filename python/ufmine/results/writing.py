"""Results to files.

Every text format is a line for each row, made of the row's cells between fixed pieces of text. Arrow spells and
joins them, a batch of rows at a time on each core.
"""

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ufmine.buffers import text_array
from ufmine.errors import InputError
from ufmine.results import formats
from ufmine.results.base import Result
from ufmine.results.columns import Column, ItemLists, to_arrow
from ufmine.results.formats import Format

_NOTHING, _POINT_ZERO, _NULL = text_array(["", ".0", "null"])


class _Layout(NamedTuple):
    header: str
    columns: list[str]
    pieces: list[str]
    """What stands before each cell of a line, and after the last."""
    spell: Callable[[int | str], str]
    separator: str = ", "
    """What stands between the members of a list."""
    holds_infinity: bool = True


def write(result: Result, file: BinaryIO, format: Format) -> None:
    """Write a result to an open file."""
    names = _stored_names(result)
    # Only CSV, TSV and JSON Lines tell the integer 7 from the text "7".
    spelled = Counter(map(str, names.values()) if format in ("parquet", "spmf") else names.values())
    if len(spelled) < len(names):
        raise InputError(f"two items would both be written as {spelled.most_common(1)[0][0]!r}; rename one")
    if format == "parquet":
        _write_parquet(result, names, file)
        return
    layout = _layout(result, format)
    spellings = [""] * len(result._names)
    for item, name in names.items():
        spellings[item] = layout.spell(name)
    file.write(layout.header.encode())
    for text in result._map_batches(partial(_lines, layout, text_array(spellings))):
        file.write(text)


def _stored_names(result: Result) -> dict[int, int | str]:
    """The names of the items that occur in a result, by rising id."""
    occurs = np.zeros(len(result._names), bool)
    for batch in result._batches():  # Between two of them, Ctrl-C gets through.
        for column in batch._columns.values():
            if isinstance(column, ItemLists):
                occurs[column.values] = True
    return {item: formats.stored_name(result._names.values[item]) for item in np.flatnonzero(occurs).tolist()}


def _write_parquet(result: Result, names: dict[int, int | str], file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    about = {
        "version": formats.PARQUET_VERSION,
        "transactions": result.transactions,
        "thresholds": result.thresholds,
        "items": list(names.values()),
    }
    lists = [f"{name}.list.element" for name, column in result._columns.items() if isinstance(column, tuple)]
    schema = result[:0].to_arrow().schema.with_metadata({formats.PARQUET_KEY: json.dumps(about, default=str)})
    with pq.ParquetWriter(file, schema, use_dictionary=lists, write_statistics=False) as writer:
        for batch in result._map_batches(Result._arrow_batch):
            writer.write_batch(batch)


def _layout(result: Result, format: Format) -> _Layout:
    if format == "spmf":
        if result.columns != ["support", "itemsets", "count"]:
            raise InputError("SPMF's format holds only itemsets and their counts; write CSV, JSON Lines or Parquet")
        return _Layout("", ["itemsets", "count"], ["", f"  {formats.SPMF_COUNT} ", "\n"], formats.spell_spmf, " ")

    def pieces(labels: list[str], opening: str, closing: str, end: str) -> list[str]:
        cells = [f"{opening}\0{closing}" if isinstance(data, tuple) else "\0" for data in result._columns.values()]
        return ("".join(label + cell for label, cell in zip(labels, cells, strict=True)) + end).split("\0")

    names = result.columns
    if format == "jsonl":
        keys = [f'{", " if at else "{"}"{name}": ' for at, name in enumerate(names)]
        return _Layout("", names, pieces(keys, "[", "]", "}\n"), formats.spell_json, holds_infinity=False)
    delimiter, quote = (",", '"') if format == "csv" else ("\t", "")
    return _Layout(
        delimiter.join(names) + "\n",
        names,
        pieces(["", *delimiter * (len(names) - 1)], quote + "{", "}" + quote, "\n"),
        lambda name: formats.spell(name).replace('"', quote + '"'),
    )


def _lines(layout: _Layout, spellings: pa.Array, batch: Result) -> pa.Buffer:
    *before, end = text_array(layout.pieces)
    parts = []
    for piece, name in zip(before, layout.columns, strict=True):
        parts += [piece, _cells(batch._columns[name], layout, spellings)]
    _, offsets, text = pc.binary_join_element_wise(*parts, end, _NOTHING).buffers()
    return text[: int(np.frombuffer(offsets, np.int64)[len(batch)])]


def _cells(column: Column, layout: _Layout, spellings: pa.Array) -> pa.Array:
    values = to_arrow(column, spellings)
    if isinstance(column, tuple):
        return pc.binary_join(values.cast(pa.large_list(pa.large_string())), text_array([layout.separator])[0])
    cells = values.cast(pa.large_string())
    if column.dtype.kind == "f" and (column == np.floor(column)).any():
        # Readers that guess a column's type from its first rows would take `1` for an integer.
        cells = pc.binary_join_element_wise(
            cells, pc.if_else(pc.ascii_is_decimal(cells), _POINT_ZERO, _NOTHING), _NOTHING
        )
    if not layout.holds_infinity and not np.isfinite(column).all():
        cells = pc.if_else(pc.is_finite(values), cells, _NULL)
    return cells
