"""Text files: recognise the layout, blank the comments, and hand the rest to its parser.

Invariant: no step adds or removes a line, so every message counts lines as an editor does.
"""

import json
import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io.arrays import from_csr
from ufmine.io.comments import blank_comments, first_data_lines
from ufmine.io.headings import is_id_name, usual_role
from ufmine.io.loaded import LAYOUT_NAMES, Loaded, Options, explaining
from ufmine.io.output import unguard_cell
from ufmine.io.recognise import Form, recognise
from ufmine.io.sample import MAX_LINE_BYTES, long_line
from ufmine.phrases import counted

_SEPARATOR_LINE = re.compile(rb'"?sep=([,;|\t])"?(?=\r?\n)')
_NUMBERS_FOR_EACH_WORD = 10
_JSON_SAMPLE_LINES = 20
_PROBABILITY_IN_NAME = re.compile(r"(?:^|[(:=])[01]?\.\d+\)?$")


def from_text(data: bytes, extension: str, options: Options) -> Loaded:
    """Read UTF-8 text. The file's `extension` settles only what its content leaves open."""
    if data.find(b"\n", 0, MAX_LINE_BYTES // 64) < 0:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (start := long_line(data, MAX_LINE_BYTES)) is not None:
        line = data.count(b"\n", 0, start) + 1
        raise InputError(f"line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
    separator = options.separator
    if declared := _SEPARATOR_LINE.match(data):
        data, separator = data[declared.end() :], separator or declared[1].decode()
    lines = first_data_lines(data, options.comments)
    if not lines:
        if options.per_file:
            return Loaded(*_core.from_records([], "max"))
        raise InputError("there is no transaction in it")
    form = recognise(lines, extension, separator, options)
    data, comments = blank_comments(data, form, options.comments)
    if form.layout == "table":
        from ufmine.io.delimited import from_delimited

        loaded = from_delimited(data, form.separator, comments, options)
    elif form.layout == "jsonl":
        loaded = _from_json(data, lines, options)
    else:
        loaded = _from_lines(data, form, options)
    if form.layout != "jsonl":
        loaded = _with_one_spelling(loaded, options)
    skipped = (f"{counted(len(comments), 'comment line')} skipped",) if comments else ()
    return loaded._replace(notes=loaded.notes + skipped)


def _from_lines(data: bytes, form: Form, options: Options, ignored: list[str] | None = None) -> Loaded:
    title = LAYOUT_NAMES[form.layout]
    if ignored is None and (options.roles or options.ignore):
        raise InputError(f"{next(iter(options.roles), 'ignore')}= names a column, but this was read as {title}")
    if options.header and ignored is None:
        data = re.sub(rb"[^\r\n]*\S[^\r\n]*", b"", data, count=1)
    with explaining(lambda line, item: f"line {line}, item {item!r}"):
        try:
            control = _core.Control(1, None, None)
            core, names = _core.from_lines(
                data, form.layout, form.separator, ignored or [], options.duplicates, control
            )
        except InputError as error:
            guessed = "" if options.layout or form.layout == "jsonl" else f" (read as {title}; layout= overrides that)"
            raise InputError(f"{error}{guessed}") from None
    if not options.layout and (odd := stray_name(names, form.layout)):
        line = data.count(b"\n", 0, max(data.find(odd.encode()), 0)) + 1
        why = "seems to hold a probability" if _PROBABILITY_IN_NAME.search(odd) else "is no whole number"
        raise InputError(
            f'line {line}: {odd[:60]!r} {why}, unlike the other items; if it is a name, pass layout="{form.layout}"'
        )
    loaded = Loaded(core, names, (title, "all certain") if form.layout in ("fimi", "baskets") else (title,))
    return _renamed(loaded, [*map(unguard_cell, names)], options) if form.layout == "baskets" else loaded


def stray_name(names: list[Any], layout: str) -> str | None:
    """A name among certain items that shows a line to be broken, or to be in another format."""
    if layout not in ("fimi", "baskets") or not names or not isinstance(names[0], str):
        return None
    words: list[str] = [name for name in names if not name.lstrip("-").isdecimal()]
    if layout == "fimi" and 0 < _NUMBERS_FOR_EACH_WORD * len(words) < len(names):
        return words[0]
    return next(filter(_PROBABILITY_IN_NAME.search, words), None)


def _with_one_spelling(loaded: Loaded, options: Options) -> Loaded:
    """`é` is one character on some systems and two on others. Where a file has both, they are one item."""
    if all(not isinstance(name, str) or name.isascii() for name in loaded.names):
        return loaded
    composed = [unicodedata.normalize("NFC", name) for name in loaded.names]
    spellings = Counter(composed)
    names = [new if spellings[new] > 1 else old for old, new in zip(loaded.names, composed, strict=True)]
    return _renamed(loaded, names, options)


def _renamed(loaded: Loaded, names: list[str], options: Options) -> Loaded:
    """With new names for the items, of which those that now share a name become one."""
    if names == loaded.names:
        return loaded
    ids = {name: item for item, name in enumerate(dict.fromkeys(names))}
    offsets, items, probabilities = loaded.core.to_csr()
    moved = np.array([ids[name] for name in names], np.uint32)
    merged = from_csr(offsets, moved[items], probabilities, list(ids), options.duplicates)
    return loaded._replace(core=merged.core, names=merged.names)


def _from_json(data: bytes, lines: list[str], options: Options) -> Loaded:
    """Objects whose keys are columns make a table. Otherwise each line is a transaction."""
    values = [*map(_json_value, lines[:_JSON_SAMPLE_LINES])]
    if lines[0].strip() == "[" or (isinstance(values[0], list) and any(isinstance(cell, dict) for cell in values[0])):
        raise InputError("this is one JSON array, and JSON Lines has one value on each line")
    fields: dict[str, Any] = {}
    for value in values:
        if isinstance(value, dict):
            fields |= {key: cell for key, cell in value.items() if fields.get(key) is None}
    roles = {usual_role(key) for key in fields}
    texts = [key for key, value in fields.items() if isinstance(value, str) and _core.cell_value(value) is None]
    texts = [key for key in texts if key not in options.ignore]
    ids = [key for key, value in fields.items() if is_id_name(key) and not isinstance(value, float)]
    ids += [key for key in list(fields)[:1] if key in texts] + [str(options.transaction)] * bool(options.transaction)
    is_table = (
        options.layout == "long"
        or options.roles.keys() - {"transaction"}
        or any(isinstance(value, list) for key, value in fields.items() if key not in options.ignore)
        or any(usual_role(key) == "item" and not isinstance(value, float) for key, value in fields.items())
        or (set(texts) - set(ids) and len(fields) <= 3)
        or ("probability" in roles and texts and len(fields) <= 3)
    )
    if is_table and options.layout != "wide":
        from ufmine.io.json_table import from_json_table

        return from_json_table(data, fields, options)
    loaded = _from_lines(data, Form("jsonl", ","), options, [*map(str, options.ignore), *ids])
    return loaded._replace(notes=(*loaded.notes, *(f"id key {key!r}" for key in dict.fromkeys(ids))))


def _json_value(line: str) -> object:
    try:
        value = json.loads(line)
        json.dumps(value, ensure_ascii=False).encode()  # An escape may stand for half a character.
    except (ValueError, RecursionError):
        return None  # The parser will say what is wrong, and where.
    return value
