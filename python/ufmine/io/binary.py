"""Parquet, .npy and .xlsx files. Each library is imported only when its format turns up."""

import csv
import io
import json
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ufmine.errors import InputError
from ufmine.extras import needs_extra
from ufmine.io import arrays
from ufmine.io.loaded import Loaded, Options, listed
from ufmine.io.text import from_text

PARQUET_KEY = b"ufmine.database"
"""Holds the format version, the layout, and the items in their order and with their types."""
PARQUET_VERSION = 1


def from_parquet(data: bytes, options: Options) -> Loaded:
    """Any wide or long table. One that ufmine wrote gets its items back exactly."""
    import pyarrow as pa
    import pyarrow.parquet

    from ufmine.io import frames, tables

    try:
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(data), thrift_string_size_limit=2**31 - 1).read()
        stored = json.loads((table.schema.metadata or {}).get(PARQUET_KEY, "{}"))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"the Parquet data are damaged: {error}") from None
    if stored and stored.get("version") != PARQUET_VERSION:
        raise InputError(f"this has format version {stored.get('version')}, which needs a newer ufmine")
    loaded = tables.from_table(
        frames.from_arrow(table), replace(options, layout=options.layout or stored.get("layout"))
    )
    # The table may have been edited since, and its metadata kept.
    ids = {str(name): item_id for item_id, name in enumerate(stored.get("items", []))}
    if not ids or options.ignore or any(str(name) not in ids for name in loaded.names):
        return loaded
    if loaded.names == stored["items"]:
        return loaded
    offsets, item_ids, probabilities = loaded.core.to_csr()
    moved = np.array([ids[str(name)] for name in loaded.names], np.uint32)
    restored = arrays.from_csr(offsets, moved[item_ids], probabilities, stored["items"], "max")
    return loaded._replace(core=restored.core, names=restored.names)


def from_npy(data: bytes, options: Options) -> Loaded:
    """A matrix with a column for each item, or a structured array as a table."""
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # numpy's reader of headers raises half a dozen kinds.
        raise InputError(f"cannot read the array: {error}") from None
    if array.dtype.names or options.roles or options.ignore or options.layout not in (None, "wide"):
        from ufmine.io import frames, tables

        is_matrix = array.ndim == 2 and not array.dtype.names
        return tables.from_table(frames.as_table(dict(enumerate(array.T)) if is_matrix else array), options)
    return arrays.from_matrix(array, None)._replace(notes=("matrix",))


def from_xlsx(data: bytes, options: Options) -> Loaded:
    """A sheet, read as the CSV that it would be saved as."""
    with needs_extra("xlsx"):
        import openpyxl

    def cells(*, data_only: bool) -> dict[str, list[tuple[Any, ...]]]:
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs understate them, which would cut rows off.
            return {sheet.title: list(sheet.values) for sheet in book.worksheets}

    try:
        sheets = cells(data_only=False)
        name = _sheet_name(sheets, options.sheet)
        rows = sheets[name]
        if any(_is_formula(cell) for row in rows for cell in row):
            rows = _computed(rows, cells(data_only=True)[name])
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(f"this is not an .xlsx workbook: {error}") from None
    text, width = io.StringIO(), max(map(len, rows), default=0)
    is_blank = [all(cell is None for cell in row) for row in rows]
    padded = [[*row, *[None] * (width - len(row))] for row in rows[: len(rows) - is_blank[::-1].index(False)]]
    csv.writer(text, lineterminator="\n").writerows(padded)
    loaded = from_text(text.getvalue().encode(), "csv", replace(options, separator=","))
    return loaded._replace(notes=(*loaded.notes, f"sheet {name!r}"))


def _sheet_name(sheets: dict[str, list[tuple[Any, ...]]], wanted: str | None) -> str:
    filled = [name for name, rows in sheets.items() if any(cell is not None for row in rows for cell in row)]
    matches = [name for name in filled if wanted is None or name.casefold() == str(wanted).casefold()]
    if len(matches) != 1:
        raise InputError(f"choose one of the sheets {listed(filled, 12)} with sheet=" if filled else "it is empty")
    return matches[0]


def _is_formula(cell: object) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else type(cell).__name__.endswith("Formula")


def _computed(formulas: list[tuple[Any, ...]], values: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """The values, unless a formula that should give a number has never been worked out."""
    for line, (asked, got) in enumerate(zip(formulas, values, strict=True), 1):
        for formula, value in zip(asked, got, strict=True):
            if value is None and _is_formula(formula) and '""' not in str(formula):
                raise InputError(f"line {line}: a formula has no stored value; open the workbook and save it again")
    return values
