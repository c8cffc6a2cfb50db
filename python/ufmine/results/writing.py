"""Results to files."""

import json
import re
from collections.abc import Hashable
from typing import BinaryIO, Literal, TypeAlias, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ufmine.errors import InputError
from ufmine.io.output import PathLike, extension, replacing
from ufmine.results import columns
from ufmine.results.base import Result

Format: TypeAlias = Literal["csv"]


def choose_format(path: PathLike | None, format: str | None) -> str:
    """The format that was asked for, or else the one that the path's extension names."""
    chosen = format or (extension(path) if path else "") or "csv"
    if chosen not in get_args(Format):
        raise InputError(f"format must be one of {', '.join(get_args(Format))}, not {chosen!r}")
    return chosen


def write(result: Result, path: PathLike, format: str | None) -> None:
    """Replace the file at `path`."""
    chosen = choose_format(path, format)
    with replacing(path) as file:
        write_to(result, file, chosen)


def write_to(result: Result, file: BinaryIO, format: str) -> None:
    """Write to an open file."""
    text = pa.large_string()
    names = pa.array([_spelling(name) for name in result._names.values], text)
    cells = {}
    for name, column in result._columns.items():
        cells[name] = columns.to_arrow(column, names)
        if not isinstance(column, np.ndarray):
            opening, closing, comma, nothing = pa.array(["{", "}", ", ", ""], text)
            joined = pc.binary_join(cells[name].cast(pa.large_list(text)), comma)
            cells[name] = pc.binary_join_element_wise(opening, joined, closing, nothing)
    pyarrow.csv.write_csv(pa.table(cells), file)


def _spelling(name: Hashable) -> str:
    text = str(name)
    return text if isinstance(name, int) or re.fullmatch(r"[^\W\d]\w*", text) else json.dumps(text, ensure_ascii=False)
