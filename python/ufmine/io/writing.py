"""Databases to files. Arrow spells and joins the entries, a batch of transactions at a time.

Invariant: what is written reads back equal with no option. A format that cannot hold the data is refused before
the first byte.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, NamedTuple, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ufmine.database import Database
from ufmine.errors import InputError
from ufmine.io import spelling
from ufmine.io.arrays import Floats, Integers
from ufmine.io.binary import PARQUET_KEY, PARQUET_VERSION
from ufmine.io.headings import is_id_name, is_unnamed
from ufmine.io.loaded import LAYOUT_NAMES, Layout, Options, check_choice
from ufmine.io.output import PathLike, extension
from ufmine.io.sample import SAMPLE_ROWS
from ufmine.io.text import from_text
from ufmine.names import Names

_BATCH_ENTRIES = 1 << 18
_TEXT = pa.large_string()
_TABLE_FORMATS = ("csv", "tsv", "parquet")
_LINE_LAYOUTS = {"jsonl": "jsonl", "ndjson": "jsonl", "spmf": "spmf", "txt": "spmf", "pami": "pami"}
_LINE_LAYOUTS |= {"fimi": "fimi", "dat": "fimi"}


class Target(NamedTuple):
    """What to write: a layout, the format that a table takes, and the extension that a reader will see."""

    layout: str
    format: str
    extension: str


@dataclass
class _Rows:
    """Some transactions in a row, of which the first has the number `first`."""

    first: int
    offsets: Integers
    ids: Integers
    probabilities: Floats

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def part(self, start: int, stop: int) -> "_Rows":
        ends = self.offsets[start : stop + 1]
        entries = slice(ends[0], ends[-1])
        return _Rows(self.first + start, ends - ends[0], self.ids[entries], self.probabilities[entries])

    def batches(self, columns: int = 0) -> Iterator["_Rows"]:
        sizes = self.offsets + np.arange(len(self.offsets)) * (columns + 1)
        starts = np.unique(np.searchsorted(sizes, np.arange(0, sizes[-1], _BATCH_ENTRIES), "right") - 1).tolist()
        return map(self.part, starts, [*starts[1:], len(self)])

    def filled(self, item: int) -> "_Rows":
        """With an entry of probability 0 in each empty transaction, which would otherwise leave no trace."""
        is_empty = np.diff(self.offsets) == 0
        at = self.offsets[:-1][is_empty]
        offsets = self.offsets + np.append(0, np.cumsum(is_empty))
        return _Rows(self.first, offsets, np.insert(self.ids, at, item), np.insert(self.probabilities, at, 0))

    def numbers(self) -> Integers:
        """The number of each entry's transaction."""
        return np.repeat(np.arange(self.first, self.first + len(self)), np.diff(self.offsets))

    def dense(self, columns: int) -> Floats:
        matrix = np.zeros((len(self), columns))
        matrix[self.numbers() - self.first, self.ids] = self.probabilities
        return matrix


def choose_target(path: PathLike | None, layout: str | None, format: str | None) -> Target:
    """What the options ask for, or else the path's extension. Without a path, that is CSV."""
    ending = extension(path) if path else ""
    if layout is not None:
        check_choice("layout", layout, get_args(Layout))
    if format is not None:
        check_choice("format", format, _TABLE_FORMATS)
    if layout in _LINE_LAYOUTS or (not layout and not format and ending in _LINE_LAYOUTS):
        if format or ending == "parquet":
            raise InputError(f"{LAYOUT_NAMES[layout or '']} is a format of its own, and cannot be {format or ending}")
        return Target(layout or _LINE_LAYOUTS[ending], "", ending)
    format = format or {"": "csv", "txt": "csv", "pq": "parquet"}.get(ending, ending)
    if format not in _TABLE_FORMATS:
        endings = ".csv, .tsv, .parquet" + ("" if layout else ", .jsonl, .spmf, .pami, .dat (FIMI)")
        raise InputError(f"{path}: end the name in one of {endings}, or give format=")
    if (layout, format) == ("baskets", "parquet"):
        raise InputError("baskets are written as CSV or TSV, not as Parquet")
    return Target(layout or "long", format, ending)


def writer(db: Database, target: Target) -> Callable[[BinaryIO], None]:
    """Check that the target can hold the database, and return the function that writes it."""
    rows, names = _Rows(0, *db.to_csr()), db.items
    if target.layout == "wide" and not names:
        raise InputError("a wide table needs an item, and there is none; write a long one")
    if target.format == "parquet":
        spelling.check_typed(names)
        spelling.distinct_texts(names)
        if target.layout == "wide" and any(is_id_name(name) or is_unnamed(name) for name in names):
            raise InputError("a wide table cannot hold an item that is named like a column of ids; write a long one")
        return lambda file: _write_parquet(rows, db._names, target.layout, file)
    _check_rows(rows, target.layout)
    if target.layout != "wide":
        # Only the names that will be written need to fit.
        used = np.flatnonzero(db._core.item_counts())
        moved = np.zeros(len(names), np.uint32)
        moved[used] = np.arange(len(used))
        rows, names = replace(rows, ids=moved[rows.ids]), [names[item] for item in used.tolist()]
    header, lines = _text_layout(rows, names, target)
    if target.layout != "jsonl" or target.extension not in _LINE_LAYOUTS:
        sample = rows.part(0, SAMPLE_ROWS)
        _check_recognised(header + _bytes(lines(sample)).to_pybytes(), sample, names, target)

    def write(file: BinaryIO) -> None:
        file.write(header)
        for batch in rows.batches(len(names) if target.layout == "wide" else 0):
            file.write(_bytes(lines(batch)))

    return write


def _check_rows(rows: _Rows, layout: str) -> None:
    is_certain_only = layout in ("fimi", "baskets")
    if layout in LAYOUT_NAMES and not len(rows):
        lack = "a database with no transaction"
    elif is_certain_only and (rows.probabilities < 1).any():
        lack = "probabilities below 1"
    elif is_certain_only and (np.diff(rows.offsets) == 0).any():
        lack = "an empty transaction"
    else:
        return
    raise InputError(f"{LAYOUT_NAMES[layout]} cannot hold {lack}; write a long CSV or Parquet")


def _check_recognised(text: bytes, rows: _Rows, names: list[Any], target: Target) -> None:
    """A reader tells the layout from the first lines, and some names would mislead it."""

    def spelled(db: Database) -> Database:
        return Database(db._core, Names(map(str, db.items)))

    try:
        read = Database._of(from_text(text.decode("utf-8-sig").encode(), target.extension, Options()))
        if spelled(read) == spelled(Database.from_csr(rows.offsets, rows.ids, rows.probabilities, names)):
            return
    except InputError:
        pass
    title = LAYOUT_NAMES.get(target.layout, f"a {target.layout} table")
    raise InputError(f"as {title}, these items would be taken for another layout; write a long CSV or Parquet")


def _text_layout(rows: _Rows, names: list[Any], target: Target) -> tuple[bytes, Callable[[_Rows], pa.Array]]:
    """The header, and the function that spells some transactions as lines."""
    layout, gap = target.layout, "\t" if target.format == "tsv" else ","
    texts = spelling.as_json(names) if layout == "jsonl" else spelling.as_text(names, layout)
    # The name after the last is that of the entry which stands for an empty transaction.
    words = pa.array([*texts, "" if layout == "long" else [*texts, "0"][0]], _TEXT)
    is_certain, is_keyed = bool((rows.probabilities == 1).all()), all(isinstance(name, str) for name in names)

    def lines(rows: _Rows) -> pa.Array:
        if layout == "wide":
            cells = pa.array(rows.dense(len(names)).ravel()).cast(_TEXT)
            numbers = pa.array(np.arange(rows.first, rows.first + len(rows))).cast(_TEXT)
            return _glued(numbers, gap, _joined(np.arange(len(rows) + 1) * len(names), cells, gap), "\n")
        if layout in ("long", "spmf", "pami"):
            rows = rows.filled(len(names))
        items = words.take(rows.ids)
        if layout in ("fimi", "baskets"):
            return _glued(_joined(rows.offsets, items, " " if layout == "fimi" else gap), "\n")
        if layout == "jsonl" and is_certain:
            return _glued("[", _joined(rows.offsets, items, ", "), "]\n")
        # Readers that guess a column's type from its first rows would take `1` for an integer.
        values = pc.if_else(rows.probabilities == 1, pa.scalar("1.0", _TEXT), pa.array(rows.probabilities).cast(_TEXT))
        if layout == "long":
            return _glued(pa.array(rows.numbers()).cast(_TEXT), gap, items, gap, values, "\n")
        if layout == "spmf":
            return _glued(_joined(rows.offsets, _glued(items, "(", values, ")"), " "), "\n")
        if layout == "pami":
            return _glued(_joined(rows.offsets, items, "\t"), ":", _joined(rows.offsets, values, "\t"), "\n")
        if is_keyed:
            return _glued("{", _joined(rows.offsets, _glued(items, ": ", values), ", "), "}\n")
        return _glued("[", _joined(rows.offsets, _glued("[", items, ", ", values, "]"), ", "), "]\n")

    headings = {"long": ["transaction", "item", "probability"], "wide": ["id", *texts]}.get(layout)
    return f"{gap.join(headings)}\n".encode() if headings else b"", lines


def _glued(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*(pa.scalar(p, _TEXT) if isinstance(p, str) else p for p in (*parts, "")))


def _joined(offsets: Integers, cells: pa.Array, separator: str) -> pa.Array:
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, cells), pa.scalar(separator, _TEXT))


def _bytes(lines: pa.Array) -> pa.Buffer:
    _, offsets, text = lines.buffers()
    return text[: int(np.frombuffer(offsets, np.int64)[len(lines)])] if len(lines) else pa.py_buffer(b"")


def _write_parquet(rows: _Rows, names: Names, layout: str, file: BinaryIO) -> None:
    import pyarrow.parquet

    def table(rows: _Rows) -> pa.Table:
        if layout == "wide":
            numbers = np.arange(rows.first, rows.first + len(rows))
            return pa.table([numbers, *rows.dense(len(names)).T], ["id", *map(str, names.values)])
        rows = rows.filled(0)
        items = names.arrow.take(pa.array(rows.ids, mask=rows.probabilities == 0))
        return pa.table({"transaction": rows.numbers(), "item": items, "probability": rows.probabilities})

    about = {"version": PARQUET_VERSION, "layout": layout, "items": names.values}
    schema = table(rows.part(0, 0)).schema.with_metadata({PARQUET_KEY: json.dumps(about)})
    with pyarrow.parquet.ParquetWriter(file, schema, use_dictionary=["item"] if layout == "long" else False) as out:
        for batch in rows.batches(len(names) // 16 if layout == "wide" else 0):
            out.write_table(table(batch))
