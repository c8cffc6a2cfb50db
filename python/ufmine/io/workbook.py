"""Workbooks in .xlsx files."""

import csv
import io
import warnings
from dataclasses import replace
from typing import Any

from ufmine.errors import InputError
from ufmine.extras import needs_extra
from ufmine.io.loaded import Loaded, Options
from ufmine.io.text import from_text
from ufmine.phrases import listed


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
