"""Writing files, for databases and results alike.

Invariant: a path holds either its old content or all of the new, never a part.
"""

import gzip
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

from ufmine.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

_GZIP_LEVEL = 3
"""Several times as fast as gzip's default, for files about a tenth larger."""
_DESCRIPTORS = re.compile(r"/dev/(std(out|err)|fd/\d+)|/proc/\w+/fd/\d+")


def extension(path: PathLike) -> str:
    """The extension that names a path's format, in lower case: `csv` for `Out.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def is_gzip(path: PathLike) -> bool:
    """Whether a path's name asks for gzip."""
    return Path(path).suffix.lower() == ".gz"


def refuse_to_replace(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise if writing to `path` would replace one of `inputs`, under whatever name."""
    target = Path(path).expanduser()
    if target.is_file() and any(Path(source).is_file() and target.samefile(source) for source in inputs):
        raise InputError(f"{path} is also the input; write to another file")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` once the block ends without an error.

    A name that ends in `.gz` is compressed. A pipe or a device is written to as it is.
    """
    target = Path(path).expanduser()
    is_stream = _DESCRIPTORS.fullmatch(str(target)) or (target.exists() and not target.is_file())
    try:
        with target.open("ab") if is_stream else _draft(target.resolve()) as file:
            if is_gzip(target):
                with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as compressed:
                    yield cast(BinaryIO, compressed)
            else:
                yield file
    except OSError as error:
        if error.errno is None:
            raise
        # The draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


@contextmanager
def _draft(target: Path) -> Iterator[BinaryIO]:
    """A new file beside `target`, renamed to it when complete."""
    replaces = target.exists()
    if replaces:
        target.open("ab").close()  # Renaming would get round a file's write protection.
    draft = target.with_name(f".ufmine-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if replaces:
                shutil.copymode(target, draft)
            yield file
            if replaces:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
