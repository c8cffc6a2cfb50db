"""Databases to files. Arrow spells and joins the entries, a batch of transactions at a time.

Invariant: what is written reads back equal with no option. A format that cannot hold the data is refused before
the first byte.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from ufmine.buffers import number_array, text_array
from ufmine.errors import InputError
from ufmine.io import spelling
from ufmine.io.arrays import Floats, Integers, are_equal, from_csr
from ufmine.io.content import Content
from ufmine.io.headings import is_id_name, is_unnamed
from ufmine.io.joining import as_bytes, glued, joined, plain_numbers, typed_numbers
from ufmine.io.loaded import LAYOUT_NAMES, Layout, Loaded, Options
from ufmine.io.output import PathLike, extension
from ufmine.io.sample import SAMPLE_ROWS
from ufmine.io.text import from_text
from ufmine.names import Names
from ufmine.options import check_choice
from ufmine.parallel import in_parallel

_BATCH_ENTRIES = 1 << 18
_LONG_COLUMNS = ["transaction", "item", "probability"]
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


def writer(db: Loaded, target: Target) -> Callable[[BinaryIO], None]:
    """Check that the target can hold the database, and return the function that writes it."""
    rows, names = _Rows(0, *db.core.to_csr()), db.names
    if target.layout == "wide" and not names:
        raise InputError("a wide table needs an item, and there is none; write a long one")
    if target.format == "parquet":
        spelling.check_typed(names)
        spelling.distinct_texts(names)
        if target.layout == "wide" and any(is_id_name(name) or is_unnamed(name) for name in names):
            raise InputError("a wide table cannot hold an item that is named like a column of ids; write a long one")
        return lambda file: _write_parquet(rows, Names(names), target.layout, file)
    _check_rows(rows, target.layout)
    if target.layout != "wide":
        # Only the names that will be written need to fit.
        used = np.flatnonzero(db.core.item_counts())
        moved = np.zeros(len(names), np.uint32)
        moved[used] = np.arange(len(used))
        rows, names = replace(rows, ids=moved[rows.ids]), [names[item] for item in used.tolist()]
    header, lines = _text_layout(rows, names, target)
    if target.layout != "jsonl" or target.extension not in _LINE_LAYOUTS:
        sample = rows.part(0, SAMPLE_ROWS)
        _check_recognised(header + as_bytes(lines(sample)).to_pybytes(), sample, names, target)

    def write(file: BinaryIO) -> None:
        file.write(header)
        for batch in in_parallel(lines, rows.batches(len(names) if target.layout == "wide" else 0)):
            file.write(as_bytes(batch))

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

    try:
        read = from_text(Content(text).text(), target.extension, Options())
        written = from_csr(rows.offsets, rows.ids, rows.probabilities, [*map(str, names)], "max")
        if are_equal(read._replace(names=[*map(str, read.names)]), written):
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
    words = text_array([*texts, "" if layout == "long" else [*texts, "0"][0]])
    is_certain, is_keyed = bool((rows.probabilities == 1).all()), all(isinstance(name, str) for name in names)

    def lines(rows: _Rows) -> pa.Array:
        if layout == "wide":
            cells = plain_numbers(rows.dense(len(names)).ravel())
            numbers = plain_numbers(np.arange(rows.first, rows.first + len(rows)))
            return glued(numbers, gap, joined(np.arange(len(rows) + 1) * len(names), cells, gap), "\n")
        if layout in ("long", "spmf", "pami"):
            rows = rows.filled(len(names))
        items = words.take(number_array(rows.ids))
        if layout in ("fimi", "baskets"):
            return glued(joined(rows.offsets, items, " " if layout == "fimi" else gap), "\n")
        if layout == "jsonl" and is_certain:
            return glued("[", joined(rows.offsets, items, ", "), "]\n")
        values = typed_numbers(rows.probabilities)
        if layout == "long":
            return glued(plain_numbers(rows.numbers()), gap, items, gap, values, "\n")
        if layout == "spmf":
            return glued(joined(rows.offsets, glued(items, "(", values, ")"), " "), "\n")
        if layout == "pami":
            return glued(joined(rows.offsets, items, "\t"), ":", joined(rows.offsets, values, "\t"), "\n")
        if is_keyed:
            return glued("{", joined(rows.offsets, glued(items, ": ", values), ", "), "}\n")
        return glued("[", joined(rows.offsets, glued("[", items, ", ", values, "]"), ", "), "]\n")

    headings = {"long": _LONG_COLUMNS, "wide": ["id", *texts]}.get(layout)
    return f"{gap.join(headings)}\n".encode() if headings else b"", lines


def _write_parquet(rows: _Rows, names: Names, layout: str, file: BinaryIO) -> None:
    from ufmine.io.parquet import write_parquet

    def table(rows: _Rows) -> pa.Table:
        if layout == "wide":
            columns = [np.arange(rows.first, rows.first + len(rows)), *rows.dense(len(names)).T]
            return pa.table([*map(number_array, columns)], ["id", *map(str, names.values)])
        rows = rows.filled(0)
        items = names.arrow.take(number_array(rows.ids, is_valid=rows.probabilities != 0))
        return pa.table([number_array(rows.numbers()), items, number_array(rows.probabilities)], _LONG_COLUMNS)

    write_parquet(
        file,
        table(rows.part(0, 0)).schema,
        map(table, rows.batches(len(names) // 16 if layout == "wide" else 0)),
        "ufmine.database",
        {"layout": layout, "items": names.values},
        use_dictionary=["item"] if layout == "long" else False,
    )
