"""Tells a text's layout from its first lines. What each column holds is judged later, on the whole of it."""

import re
from collections import Counter
from typing import NamedTuple

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io.headings import names_columns
from ufmine.io.loaded import Options

SPMF_LINE = re.compile(r"(\S\([-+]?[\d.][\d.,eE%+-]*\)|\( ?[01]?\.\d+ ?\))\s*(# .*)?$")
PAMI_LINE = re.compile(r":\s*[-+]?[\d.][\d.,eE%\s+-]*+(# .*)?$")

_NUMBER = r"[-+]?(?:\d*+[.,])?\d++(?:[eE][-+]?\d++)?%?"
_SPACED_NUMBERS = re.compile(rf"\s*(?:{_NUMBER}\t+)*+{_NUMBER} \s*+{_NUMBER}(?:\s++{_NUMBER})*+\s*")
_SPACED_FRACTION = re.compile(r"\S +0?\.\d+( |$)")
_INTEGER = re.compile(r"[-+]?\d+")
_JSON_LINE = re.compile(r'\s*(\{\s*["}]|\[\s*([]["{]|$|-?\d+\s*[],]))')
_EXTENSIONS = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl", "spmf": "spmf", "pami": "pami", "fimi": "fimi"}
_SEPARATORS = {"csv": ",", "tsv": "\t", "tab": "\t"}


class Form(NamedTuple):
    """A layout of `read`, or "table" for both wide and long, with what parts the cells or the names."""

    layout: str
    separator: str


def recognise(lines: list[str], extension: str, separator: str | None, options: Options) -> Form:
    """The form of a text that starts with these lines."""
    is_table = options.layout in ("wide", "long") or (not options.layout and bool(options.roles or options.ignore))
    if options.layout is None and re.search(r" #SUP: ?[\d.eE-]+\s*$", lines[0]):
        raise InputError("this holds the itemsets that a miner found, not transactions")
    if options.layout is None and re.fullmatch(r"```\w*\s*", lines[0]):
        raise InputError(f"it starts with {lines[0].strip()!r}, the fence of a Markdown block; remove both fences")
    layout = _EXTENSIONS.get(extension) or _notation(lines, is_delimited=extension in _SEPARATORS)
    if layout != "jsonl" or not is_table:
        layout = None if is_table else options.layout or layout
    if layout in ("spmf", "pami", "fimi", "jsonl"):
        return Form(layout, separator or ("\t" if any("\t" in line.strip() for line in lines) else " "))
    separator = separator or _separator(lines, extension)
    text = "\n".join(" ".join(line.split()) for line in lines) if separator == " " else "\n".join(lines)
    rows = [cells for _, _, cells in _core.first_records(text.encode(), separator, len(lines)) if any(cells)]
    if layout == "baskets" or not (rows or is_table):
        return Form("baskets", separator)
    if is_table or _is_table(rows, separator):
        return Form("table", separator)
    numbered = [all(_INTEGER.fullmatch(cell) for cell in row if cell) for row in rows]
    if separator == " " or (separator == "\t" and extension not in _SEPARATORS and all(numbered)):
        if len(rows) > 3 and all(numbered[1:]) and not options.header and not any(map(_INTEGER.fullmatch, rows[0])):
            raise InputError(
                f"{lines[0][:60]!r} stands above lines of numbers: pass header=True to skip it, "
                'or layout="fimi" to read its words as items'
            )
        return Form("fimi", " ")
    _refuse_doubtful_baskets(rows, all(numbered), options)
    return Form("baskets", separator)


def _notation(lines: list[str], *, is_delimited: bool) -> str | None:
    """The line format that most lines follow. A table's last column may look like one, but its header will not."""
    if _JSON_LINE.match(lines[0]) and lines[0].rstrip()[-1] in "}][{" and not is_delimited:
        return "jsonl"
    for layout, pattern in [("spmf", SPMF_LINE), ("pami", PAMI_LINE)]:
        matches = [bool(pattern.search(line)) for line in lines]
        if is_delimited:
            matches = [match and "." in line for match, line in zip(matches, lines, strict=True)]
        if 2 * sum(matches) >= len(lines) and (matches[0] or not (is_delimited or re.search("[,;\t]", lines[0]))):
            return layout
    return None


def _separator(lines: list[str], extension: str) -> str:
    """The character that splits the most lines. A comma comes late, as it also stands in names and numbers."""
    for mark in "\t;,|":
        if mark in lines[0] and names_columns(lines[0].split(mark)):
            return mark
    unquoted = re.sub(r'"[^"]*"', "", "\n".join(lines)).split("\n")
    splits = {mark: sum(mark in line.strip(" ") for line in unquoted) for mark in "\t;,|"}
    best = max(splits, key=splits.__getitem__)
    usual = _SEPARATORS.get(extension)
    if splits[best] <= sum(bool(_SPACED_NUMBERS.fullmatch(line)) for line in lines) > 0:
        return " "
    if usual == "\t" and splits[usual]:
        return usual
    spaced = 0 if usual else sum(" " in line.strip() and best not in line for line in unquoted)
    if 5 * splits[best] >= len(lines) or splits[best] > spaced:
        return best
    has_spaced_fractions = 2 * sum(bool(_SPACED_FRACTION.search(line)) for line in lines) >= len(lines)
    return " " if has_spaced_fractions else usual or " "


def _is_table(rows: list[list[str]], separator: str) -> bool:
    """Whether rows of cells hold probabilities or have a header, as baskets of names do not."""
    if any(names_columns(row) for row in rows[:10]):
        return True
    body = rows[1:] or rows
    with_fractions = sum(any(_is_spelled_as_probability(cell) for cell in row) for row in body)
    if 2 * with_fractions >= len(body):
        return True
    width, regular = Counter(map(len, body)).most_common(1)[0]
    values = [[_core.cell_value(cell) for cell in row[width > 1 :] if cell] for row in body]
    in_range = sum(value is not None and not value > 1 for row in values for value in row)
    has_repeats = any(row.count("0") > 1 or row.count("1") > 1 for row in body)
    if in_range > 0.9 * sum(map(len, values)) and (has_repeats or (separator != " " and regular == len(body))):
        return True
    if separator == " " or regular < 0.8 * len(body):
        return False
    # A column of numbers makes a table, if there is text above it or beside it.
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    numeric = [all(_core.cell_value(cell) is not None for cell in column[1:]) and any(column[1:]) for column in columns]
    return any(numeric) and any(cell and _core.cell_value(cell) is None for column in columns for cell in column)


def _is_spelled_as_probability(cell: str) -> bool:
    value = _core.cell_value(cell)
    return value is not None and value == value and not _INTEGER.fullmatch(cell)


def _refuse_doubtful_baskets(rows: list[list[str]], all_numbers: bool, options: Options) -> None:
    """Raise where baskets could as well be a table."""
    filled = [[cell for cell in row if cell] for row in rows]
    widths = set(map(len, filled))
    if len(rows) > 1 and len(widths) == 1 and widths != {1} and all_numbers:
        raise InputError(
            'these whole numbers are not probabilities: if they name items, pass layout="baskets" or layout="long"; '
            "if they are percentages or quantities, convert them first"
        )
    if len(rows) < 4:
        return
    if widths == {2}:
        ids, items = ({row[side] for row in filled} for side in (0, 1))
        if len(ids) < len(rows) and ids.isdisjoint(items):
            raise InputError('each row is an id and an item (layout="long") or a basket of two (layout="baskets")')
    seen = Counter(cell for row in filled for cell in row)
    is_new = all(seen[cell] == 1 for cell in filled[0])
    others = [seen[cell] == 1 for row in filled[1:] for cell in row]
    novelty = sum(others) / len(others)
    could_be_header = len(filled[0]) == max(widths) > 1 and novelty < 0.3
    could_be_title = len(rows) >= 8 and novelty < 0.02
    if options.header is None and is_new and (could_be_header or could_be_title):
        raise InputError(
            f"these are baskets of names, but the first row ({filled[0][0][:40]!r}) is unlike the rest: "
            "pass header=True to skip it, or header=False to read it as a basket"
        )
