"""The bytes of a file, for databases and results alike: unzipped, and as UTF-8 if they are text."""

import codecs
import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, TypeAlias

from ufmine.errors import InputError
from ufmine.io.output import PathLike, extension
from ufmine.io.sample import MAX_LINE_BYTES, line_at, long_line
from ufmine.parallel import interruptibly

Source: TypeAlias = PathLike | IO[Any]
Binary: TypeAlias = Literal["parquet", "npy", "xlsx"]

_FIRST_BYTES: dict[Binary, bytes] = {"parquet": b"PAR1", "npy": b"\x93NUMPY", "xlsx": b"PK\x03\x04"}


class Content(NamedTuple):
    """What a file holds, its encoding in case that is text, and the extension of its name."""

    data: bytes
    encoding: str = "utf-8"
    extension: str = ""

    @property
    def binary(self) -> Binary | None:
        """The format that the first bytes show, or None for text."""
        kind = next((kind for kind, start in _FIRST_BYTES.items() if self.data.startswith(start)), None)
        return kind if kind and b"\0" in self.data else None

    def text(self) -> bytes:
        """As UTF-8 without a byte order mark, in lines that end in a line feed and are within the limit."""
        data = self._as_utf8().removeprefix(codecs.BOM_UTF8)
        if data.find(b"\n", 0, MAX_LINE_BYTES // 64) < 0:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if (start := long_line(data, MAX_LINE_BYTES)) is not None:
            raise InputError(f"line {line_at(data, start)} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
        return data

    def _as_utf8(self) -> bytes:
        data, encoding, _ = self
        advice = 'name its encoding, such as encoding="cp1252" or encoding="utf-16"'
        try:
            if encoding != "utf-8":
                data = data.decode(encoding).encode()
            elif not data.isascii():
                data.decode()
        except LookupError:
            raise InputError(f"encoding: there is no text encoding {encoding!r}") from None
        except UnicodeError as error:
            line = line_at(data, getattr(error, "start", 0))
            raise InputError(f"line {line}: the text is not {encoding.upper()}; {advice}") from None
        if (null := data.find(b"\0")) >= 0:
            raise InputError(f"line {line_at(data, null)}: there is a null byte; if this is text, {advice}")
        return data


@contextmanager
def opened(source: Source, encoding: str) -> Iterator[Content]:
    """The content of a path, of an open file or of "-". An `InputError` in the block gets the file's name."""
    try:
        data, ending = _read(source), extension(source_name(source))
        if isinstance(data, str):
            yield Content(data.encode(errors="surrogatepass"), "utf-8", ending)
        else:
            yield Content(_unzipped(data) if data.startswith(b"\x1f\x8b") else data, encoding, ending)
    except InputError as error:
        raise InputError(f"{source_name(source)}: {error}") from None


def source_name(source: Source) -> str:
    """What a message calls a file."""
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
    return str(getattr(source, "name", "the stream"))


def _read(source: Source) -> bytes | str:
    if source == "-":
        source = getattr(sys.stdin, "buffer", sys.stdin)
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        return interruptibly(path.read_bytes, path.stat().st_size)
    if not hasattr(source, "read"):
        raise TypeError(f"expected a path or an open file, not {type(source).__name__}")
    content: bytes | str = source.read()
    return content


def _unzipped(data: bytes) -> bytes:
    try:
        return interruptibly(lambda: gzip.decompress(data), len(data))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"the gzip data are damaged: {error}") from None
