"""Results to files.

Every text format is a line for each row, made of the row's cells between fixed pieces of text. Arrow spells and
joins them, a batch of rows at a time on each core.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ufmine.buffers import number_array, text_array
from ufmine.errors import InputError
from ufmine.io.joining import as_bytes, glued, joined, plain_numbers, typed_numbers
from ufmine.io.json_text import spell_json
from ufmine.results import formats
from ufmine.results.columns import Column, ItemLists, NumberLists, to_arrow
from ufmine.results.formats import Format

if TYPE_CHECKING:
    from ufmine.results.base import Result


class _Layout(NamedTuple):
    header: str
    columns: list[str]
    pieces: list[str]
    """What stands before each cell of a line, and after the last."""
    spell: Callable[[int | str], str]
    separator: str = ", "
    """What stands between the members of a list."""
    holds_infinity: bool = True


def write(result: "Result", file: BinaryIO, format: Format) -> None:
    """Write a result to an open file."""
    occurs = _occurring_items(result)
    names = [formats.stored_name(result._names.values[item]) for item in np.flatnonzero(occurs).tolist()]
    # Only CSV, TSV and JSON Lines tell the integer 7 from the text "7".
    spelled = Counter(map(str, names) if format in ("parquet", "spmf") else names)
    if len(spelled) < len(names):
        raise InputError(f"two items would both be written as {spelled.most_common(1)[0][0]!r}; rename one")
    if format == "parquet":
        _write_parquet(result, names, file)
        return
    layout = _layout(result, format)
    spellings = text_array([*map(layout.spell, names)]).take(number_array(occurs.cumsum() - 1, is_valid=occurs))
    file.write(layout.header.encode())
    for text in result._map_batches(partial(_lines, layout, spellings)):
        file.write(text)


def _occurring_items(result: "Result") -> NDArray[np.bool_]:
    occurs = np.zeros(len(result._names), bool)
    for batch in result._batches():  # Between two of them, Ctrl-C gets through.
        for column in batch._columns.values():
            if isinstance(column, ItemLists):
                occurs[column.values] = True
    return occurs


def _write_parquet(result: "Result", names: list[int | str], file: BinaryIO) -> None:
    from ufmine.io.parquet import write_parquet

    write_parquet(
        file,
        result[:0].to_arrow().schema,
        result._arrow_batches(),
        "ufmine.result",
        {"transactions": result.transactions, "thresholds": result.thresholds, "items": names},
        use_dictionary=[f"{name}.list.element" for name, cells in result._columns.items() if isinstance(cells, tuple)],
        write_statistics=False,
    )


def _layout(result: "Result", format: Format) -> _Layout:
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
        return _Layout("", names, pieces(keys, "[", "]", "}\n"), spell_json, holds_infinity=False)
    delimiter, quote = (",", '"') if format == "csv" else ("\t", "")
    return _Layout(
        delimiter.join(names) + "\n",
        names,
        pieces(["", *delimiter * (len(names) - 1)], quote + "{", "}" + quote, "\n"),
        lambda name: formats.spell(name).replace('"', quote + '"'),
    )


def _lines(layout: _Layout, spellings: pa.Array, batch: "Result") -> pa.Buffer:
    *before, end = layout.pieces
    parts = []
    for piece, name in zip(before, layout.columns, strict=True):
        parts += [piece, _cells(batch._columns[name], layout, spellings)]
    return as_bytes(glued(*parts, end))


def _cells(column: Column, layout: _Layout, spellings: pa.Array) -> pa.Array:
    if isinstance(column, ItemLists):
        return joined(column.offsets, to_arrow(column, spellings).values, layout.separator)
    if isinstance(column, NumberLists):
        return joined(column.offsets, plain_numbers(column.values), layout.separator)
    if layout.holds_infinity or np.isfinite(column).all():
        return typed_numbers(column)
    return pc.if_else(pc.is_finite(number_array(column)), typed_numbers(column), text_array(["null"])[0])
