"""`Database`, and the ways to make one."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain, pairwise
from pathlib import Path
from types import EllipsisType
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ufmine import _core
from ufmine.control import Progress
from ufmine.errors import InputError
from ufmine.io import arrays
from ufmine.io.content import Source
from ufmine.io.loaded import Duplicates, EmptyRows, Layout, Loaded, Options, SharedIds
from ufmine.io.output import PathLike, replacing
from ufmine.io.reading import from_files
from ufmine.names import Names, as_names
from ufmine.phrases import counted

_ROWS_AT_A_TIME = 4096


class Database:
    """Transactions whose items are each present with some probability.

    Build one with `ufmine.read` or a `from_` method. It never changes afterwards. Iterating gives each transaction
    as a dict of its items' probabilities, and two databases are equal if those are.

    Where `duplicates` is an option, an item repeated in a transaction keeps its highest probability ("max"),
    counts as so many independent chances ("noisy-or"), or is refused ("error").
    """

    _files: tuple[PathLike, ...] = ()
    """Those that it was read from, which no result may replace."""

    def __init__(self, core: _core.Database, names: Names, notes: tuple[str, ...] = ()) -> None:
        self._core = core
        self._names = names
        self._notes = notes

    @classmethod
    def _of(cls, loaded: Loaded) -> Self:
        return cls(loaded.core, Names(loaded.names), loaded.notes)

    @property
    def _loaded(self) -> Loaded:
        return Loaded(self._core, self._names.values)

    @classmethod
    def from_records(cls, records: Iterable[Iterable[Any]], *, duplicates: Duplicates = "max") -> Self:
        """From transactions that are each a dict of probabilities, or a collection of items and (item, p) pairs."""
        if _is_frame(records):
            raise InputError("a frame or a dict of columns goes to Database.from_wide or Database.from_long")
        return cls._of(arrays.from_records(records, duplicates))

    @classmethod
    def from_wide(
        cls, data: Any, items: Iterable[Hashable] | None = None, *, ignore: Iterable[Hashable] | str = ()
    ) -> Self:
        """From a frame, an array or a SciPy sparse matrix with a row for each transaction and a column for each item.

        Args:
            data: Probabilities, among which 0, NaN and empty cells mean absent. A frame's id column is no item.
            items: The names of a matrix's columns, in place of their numbers. For a frame, the columns to take, or
                new names for all of them.
            ignore: Columns of a frame to leave out.
        """
        if _is_frame(data):
            return cls._of(_from_frame(data, Options(layout="wide", ignore=as_names(ignore)), items))
        if as_names(ignore):
            raise InputError("ignore names the columns of a frame, and this is a matrix")
        return cls._of(arrays.from_matrix(data, items))

    @classmethod
    def from_long(
        cls,
        frame: Any,
        transaction: Hashable | None = None,
        item: Hashable | None = None,
        probability: Hashable | EllipsisType | None = ...,
        *,
        duplicates: Duplicates = "max",
    ) -> Self:
        """From a pandas, polars or Arrow frame with a row for each item of each transaction, in any order.

        A column that is not named here is found by its usual name. With `probability=None` every item is certain.
        A row with an id and nothing else is an empty transaction.
        """
        options = Options(
            layout="long", transaction=transaction, item=item, probability=probability, duplicates=duplicates
        )
        return cls._of(_from_frame(frame, options))

    @classmethod
    def from_csr(
        cls,
        offsets: ArrayLike,
        item_ids: ArrayLike,
        probabilities: ArrayLike | None,
        items: Iterable[Hashable] | None = None,
        *,
        duplicates: Duplicates = "max",
    ) -> Self:
        """From sparse rows: row `r` holds the entries from `offsets[r]` up to `offsets[r + 1]`, in any order.

        `items` names the ids, which otherwise stand for themselves. Without `probabilities` every item is certain.
        """
        return cls._of(arrays.from_csr(offsets, item_ids, probabilities, items, duplicates))

    @property
    def items(self) -> list[Any]:
        """The names of the items: in the order of a wide table's columns, or else in their natural order."""
        return list(self._names.values)

    def to_csr(self) -> tuple[arrays.Integers, arrays.Integers, arrays.Floats]:
        """Copies of the offsets, item ids and probabilities, as `from_csr` takes them. Ids index `items`."""
        return self._core.to_csr()

    def count(self, itemsets: object, *, threads: int | None = None, progress: Progress = None) -> NDArray[Any]:
        """The count of each itemset in this database, such as of a result that was mined from other data.

        Args:
            itemsets: Lists of names, a result of itemsets or of range patterns, or a frame with a column
                `itemsets`. An item that this database lacks is in no transaction, so its itemsets count 0.
            threads: As for `mine`.
            progress: As for `mine`.
        """
        from ufmine.counting import count

        return count(self, itemsets, threads, progress)

    def write(
        self,
        path: PathLike,
        *,
        layout: Layout | None = None,
        format: Literal["csv", "tsv", "parquet"] | None = None,
    ) -> None:
        """Write a file that `ufmine.read` reads back equal, or refuse if its format cannot hold the data.

        Args:
            path: Its extension chooses the format: .csv, .tsv, .parquet, .jsonl, .spmf or .txt, .pami, and .fimi or
                .dat. A further .gz compresses it. An old file is replaced only once the new one is complete.
            layout: "long" (the default for tables), "wide" or "baskets"; or a line format, whatever the extension.
            format: The kind of table, whatever the extension.
        """
        from ufmine.io.writing import choose_target, writer

        write = writer(self._loaded, choose_target(path, layout, format))
        with replacing(path) as file:
            write(file)

    def __len__(self) -> int:
        return len(self._core)

    def __iter__(self) -> Iterator[dict[Any, float]]:
        offsets, ids, probabilities = self.to_csr()
        for first in range(0, len(self), _ROWS_AT_A_TIME):
            ends = offsets[first : first + _ROWS_AT_A_TIME + 1]
            names = [self._names.values[item] for item in ids[ends[0] : ends[-1]].tolist()]
            values = probabilities[ends[0] : ends[-1]].tolist()
            for start, end in pairwise((ends - ends[0]).tolist()):
                yield dict(zip(names[start:end], values[start:end], strict=True))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Database):
            return NotImplemented
        return arrays.are_equal(self._loaded, other._loaded)

    def __hash__(self) -> int:
        return hash((len(self), self._core.entry_count))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_csr, (*self.to_csr(), self._names.values), {"_notes": self._notes}

    def __repr__(self) -> str:
        return f"<Database: {self._summary()}>"

    def _summary(self) -> str:
        sizes = [counted(len(self), "transaction"), counted(len(self._names), "item")]
        sizes.append(counted(self._core.entry_count, "entry", "entries"))
        return "; ".join(", ".join(part) for part in (sizes, self._notes) if part)


def read(
    source: Source | Iterable[Source],
    *,
    layout: Layout | None = None,
    transaction: Hashable | None = None,
    item: Hashable | None = None,
    probability: Hashable | EllipsisType | None = ...,
    ignore: Iterable[Hashable] | str = (),
    duplicates: Duplicates = "max",
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool | None = None,
    comments: bool | None = None,
    empty_rows: EmptyRows | None = None,
    sheet: str | None = None,
    per_file: bool = False,
    shared_ids: SharedIds | None = None,
) -> Database:
    """Read CSV, TSV, Parquet, .xlsx, .npy, JSON Lines, SPMF, PAMI or FIMI data, gzipped or not.

    The layout is worked out from the file, and `repr` of the result says what was taken for what. Where two readings
    remain, the error names the option that settles it.

    Args:
        source: A path, an open file, "-" for standard input, or several of these for one database.
        layout: How the file holds its transactions.
        transaction: The column of ids.
        item: A long table's column of items.
        probability: Its column of probabilities, or None to take every item as certain.
        ignore: Columns to leave out.
        duplicates: An item repeated in a transaction keeps its highest probability ("max"), counts as so many
            independent chances ("noisy-or"), or is refused ("error").
        encoding: That of a text file.
        separator: The character between cells.
        header: Whether the first row names the columns.
        comments: Whether lines that start with # are comments.
        empty_rows: Whether a wide table's row of empty cells is an empty transaction ("keep") or none ("skip").
        sheet: The sheet of a workbook.
        per_file: Make each file one transaction.
        shared_ids: Whether an id that is in several long tables is one transaction ("merge") or several ("separate").

    Raises:
        InputError: The data are broken or ambiguous. The message names the file and the line.
    """
    options = Options(
        layout=layout,
        transaction=transaction,
        item=item,
        probability=probability,
        ignore=as_names(ignore),
        duplicates=duplicates,
        encoding=encoding,
        separator=separator,
        header=header,
        comments=comments,
        empty_rows=empty_rows,
        sheet=sheet,
        per_file=per_file,
        shared_ids=shared_ids,
    )
    sources: list[Any] = [source] if _is_path(source) or hasattr(source, "read") else list(source)  # type: ignore[arg-type]
    db = Database._of(from_files(sources, options))
    db._files = tuple(Path(one).expanduser().absolute() for one in sources if _is_path(one))
    return db


def as_database(data: object) -> Database:
    """What a miner was given, as a database: a path or several, a frame, a matrix, or records."""
    if isinstance(data, Database):
        return data
    if _is_path(data) or (isinstance(data, list | tuple) and data and all(map(_is_path, data))):
        return read(data)  # type: ignore[arg-type]
    if _is_frame(data):
        return Database._of(_from_frame(data, Options()))
    if hasattr(data, "tocoo") or getattr(data, "ndim", None) == 2 or _is_nested_matrix(data):
        return Database.from_wide(data)
    if isinstance(data, Iterable) and not isinstance(data, bytes | Mapping):
        return Database.from_records(data.to_pylist() if hasattr(data, "to_pylist") else data)
    raise TypeError(f"expected a Database, a path, a frame, a matrix or records, not {type(data).__name__}")


def _is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _is_frame(data: Any) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if isinstance(data, dict):
        return not hasattr(data, "tocoo")
    is_one_column = len(getattr(data, "shape", ())) == 1 or hasattr(data, "num_chunks")
    return hasattr(data, "__arrow_c_stream__") and not is_one_column


def _is_nested_matrix(data: object) -> bool:
    """Whether lists hold probabilities, and not items: floats or truths, or only 0 and 1 with some repeated."""
    if not isinstance(data, list | tuple) or not data or not all(isinstance(row, list | tuple) for row in data[:100]):
        return False
    cells = list(chain.from_iterable(data[:100]))
    kinds = set(map(type, cells))
    if len(cells) != len(data[0]) * len(data[:100]) or not all(issubclass(kind, int | float) for kind in kinds):
        return False
    return any(issubclass(kind, float | bool) for kind in kinds) or (len(data[0]) > 2 and set(cells) <= {0, 1})


def _from_frame(frame: object, options: Options, items: Iterable[Hashable] | None = None) -> Loaded:
    from ufmine.io import frames, tables

    return tables.from_table(frames.as_table(frame), options, items)
