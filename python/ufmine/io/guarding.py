"""Cells of a CSV file that a spreadsheet takes for text, and never for a formula."""

import re

_FORMULA = re.compile(r"'*(\s*[-=+@]|[\t\r])")


def guard_cell(text: str) -> str:
    """Text as a CSV cell that no spreadsheet runs as a formula: `=1+1` becomes `'=1+1`."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_cells(cells: list[str]) -> list[str]:
    """Each of many cells unguarded, which few of them need."""
    return [*map(unguard_cell, cells)] if "'" in "".join(cells) else cells


def unguard_cell(cell: str) -> str:
    """The text that `guard_cell` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
