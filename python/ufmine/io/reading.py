"""`read`: from files to a database. The kind of each file is told from its first bytes, then from its text."""

import codecs
import gzip
import os
import sys
import zlib
from collections.abc import Hashable, Iterable
from pathlib import Path
from types import EllipsisType
from typing import IO, Any, TypeAlias

from ufmine.database import Database, as_names
from ufmine.errors import InputError
from ufmine.io import binary
from ufmine.io.combine import combine
from ufmine.io.loaded import Duplicates, EmptyRows, Layout, Loaded, Options, SharedIds
from ufmine.io.output import PathLike, extension
from ufmine.io.text import from_text

Source: TypeAlias = PathLike | IO[Any]

_BINARY_READERS = {b"PAR1": binary.from_parquet, b"\x93NUMPY": binary.from_npy, b"PK\x03\x04": binary.from_xlsx}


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
    is_one = isinstance(source, str | os.PathLike) or hasattr(source, "read")
    sources: list[Any] = [source] if is_one else list(source)  # type: ignore[arg-type]
    if not sources:
        raise InputError("there is no file to read")
    parts = [_read_one(one, options) for one in sources]
    is_whole = len(parts) == 1 and not per_file
    db = Database._of(parts[0] if is_whole else combine(parts, [_name(one) for one in sources], options))
    db._files = tuple(Path(one).expanduser().absolute() for one in sources if isinstance(one, str | os.PathLike))
    return db


def _name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
    return str(getattr(source, "name", "the stream"))


def _read_one(source: Source, options: Options) -> Loaded:
    try:
        data = _content(source)
        if isinstance(data, str):
            return from_text(data.removeprefix("\ufeff").encode(), extension(_name(source)), options)
        if data.startswith(b"\x1f\x8b"):
            data = _unzipped(data)
        for start, reader in _BINARY_READERS.items():
            if data.startswith(start) and b"\0" in data:
                return reader(data, options)
        if (kind := extension(_name(source))) in ("parquet", "xlsx", "npy", "xls"):
            raise InputError("save it as .xlsx or CSV" if kind == "xls" else f"this is not a whole .{kind} file")
        return from_text(_as_utf8(data, options.encoding), kind, options)
    except InputError as error:
        raise InputError(f"{_name(source)}: {error}") from None


def _content(source: Source) -> bytes | str:
    if source == "-":
        source = getattr(sys.stdin, "buffer", sys.stdin)
    if isinstance(source, str | os.PathLike):
        return Path(source).expanduser().read_bytes()
    if not hasattr(source, "read"):
        raise TypeError(f"expected a path or an open file, not {type(source).__name__}")
    content: bytes | str = source.read()
    return content


def _unzipped(data: bytes) -> bytes:
    try:
        return gzip.decompress(data)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"the gzip data are damaged: {error}") from None


def _as_utf8(data: bytes, encoding: str) -> bytes:
    advice = 'name its encoding, such as encoding="cp1252" or encoding="utf-16"'
    try:
        if not (encoding == "utf-8" and data.isascii()):
            data = data.decode(encoding).encode()
    except LookupError:
        raise InputError(f"encoding: there is no text encoding {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line}: the text is not {encoding.upper()}; {advice}") from None
    if (null := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, null) + 1
        raise InputError(f"line {line}: there is a null byte; if this is text, {advice}")
    return data.removeprefix(codecs.BOM_UTF8)
