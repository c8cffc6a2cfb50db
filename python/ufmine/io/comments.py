"""Comment lines, told from data that start with the same mark, such as order numbers and hashtags.

A mark with a space after it always starts a comment. So does any other, unless its line would pass as data or
starts with a spreadsheet's error value.
"""

import re

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io.recognise import PAMI_LINE, SPMF_LINE, Form
from ufmine.io.sample import SAMPLE_ROWS, head

_MARKED = re.compile(r" *[#%@](?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_PLAIN_COMMENT = re.compile(r" *(#+([ =*-]|$)|[%@]+( |$)|@(ITEM=|CONVERTED_FROM))")
_PREAMBLE = re.compile(rb"(?:\s*+(?:[#%] |@ITEM=|@CONVERTED_FROM)[^\n]*+)*+(?:\s*\n)?")


def first_data_lines(data: bytes, comments: bool | None) -> list[str]:
    """The first lines that are not blank, without those that may be comments."""
    preamble = None if comments is False else _PREAMBLE.match(data)
    lines = [line.rstrip("\r") for line in head(data, preamble.end() if preamble else 0).decode().split("\n")]
    lines = [line for line in lines if line.strip()]
    if comments is not False:
        lines = [line for line in lines if not _PLAIN_COMMENT.match(line)]
        unmarked = [line for line in lines if not _MARKED.match(line)]
        lines = unmarked if comments or 2 * len(unmarked) > len(lines) else lines
    return lines[:SAMPLE_ROWS]


def blank_comments(data: bytes, form: Form, comments: bool | None) -> tuple[bytes, list[tuple[int, str]]]:
    """The text with its comment lines emptied, and those lines with their numbers."""
    marks = bytes(mark for mark in (b"#%@" if form.layout in ("fimi", "spmf", "pami") else b"#") if mark in data)
    if comments is False or not marks:
        return data, []
    sample = first_data_lines(data, None)
    in_names = comments is None and _starts_names(sample, form)
    has_quotes = form.layout in ("table", "baskets") and b'"' in data
    text = b"\n" + data
    pieces, found = [], []
    copied = scanned = line = quotes = 0
    for match in re.finditer(rb"\n( *[%s]%s[^\r\n]*)" % (marks, rb"(?![\w\x80-\xff])" * in_names), text):
        start, end = match.span(1)
        line += text.count(b"\n", scanned, start)
        quotes += text.count(b'"', scanned, start) if has_quotes else 0
        scanned, comment = start, match[1].decode()
        is_plain = comments or _PLAIN_COMMENT.match(comment)
        if quotes % 2 or (in_names and not is_plain) or not _MARKED.match(comment):
            continue
        if not is_plain and _passes_as_data(comment, form, sample):
            raise InputError(
                f"line {line} starts with {comment.lstrip()[0]!r}: pass comments=True to skip such lines, "
                "or comments=False to read them as data"
            )
        pieces.append(text[max(copied, 1) : start])
        found.append((line, comment))
        copied = scanned = end
    return b"".join([*pieces, text[copied:]]) if found else data, found


def _starts_names(sample: list[str], form: Form) -> bool:
    """Whether marks start the names in this file: most lines start with one, or other cells do."""
    elsewhere = re.compile(rf"[\t{re.escape(form.separator)}] ?[#@]\w")
    in_cells = form.layout != "table" and any(elsewhere.search(line) for line in sample)
    return in_cells or any(_MARKED.match(line) for line in sample)


def _passes_as_data(line: str, form: Form, sample: list[str]) -> bool:
    if form.layout == "table":
        records = _core.first_records(f"{line}\n{sample[-1] if sample else ''}".encode(), form.separator, 2)
        own, other = [cells for _, _, cells in records] if len(records) == 2 else ([], [])
        has_numbers = [any(_core.cell_value(cell) is not None for cell in cells if cell) for cells in (own, other)]
        return len(own) == len(other) > 0 and has_numbers[0] >= has_numbers[1]
    if form.layout == "fimi":
        return not all(word.isdigit() for text in sample for word in text.split())
    pattern = {"spmf": SPMF_LINE, "pami": PAMI_LINE}.get(form.layout)
    return form.layout == "baskets" or bool(pattern and pattern.search(line))
