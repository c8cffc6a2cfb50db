"""Text files: recognise the layout, blank the comments, and hand the rest to its parser.

Invariant: no step adds or removes a line, so every message counts lines as an editor does.
"""

import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io.arrays import from_csr
from ufmine.io.comments import blank_comments, first_data_lines
from ufmine.io.guarding import unguard_cells
from ufmine.io.json_lines import first_fields, id_keys, is_table
from ufmine.io.loaded import LAYOUT_NAMES, Loaded, Options, explaining
from ufmine.io.recognise import Form, recognise
from ufmine.io.sample import line_at
from ufmine.phrases import counted

_SEPARATOR_LINE = re.compile(rb'"?sep=([,;|\t])"?(?=\r?\n)')
_NUMBERS_FOR_EACH_WORD = 10
_PROBABILITY_IN_NAME = re.compile(r"(?:^|[(:=])[01]?\.\d+\)?$")


def from_text(data: bytes, extension: str, options: Options) -> Loaded:
    """Read UTF-8 text. The file's `extension` settles only what its content leaves open."""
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
        data = re.sub(rb"\S[^\r\n]*", b"", data, count=1)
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
        line = line_at(data, max(data.find(odd.encode()), 0))
        why = "seems to hold a probability" if _PROBABILITY_IN_NAME.search(odd) else "is no whole number"
        raise InputError(
            f'line {line}: {odd[:60]!r} {why}, unlike the other items; if it is a name, pass layout="{form.layout}"'
        )
    loaded = Loaded(core, names, (title, "all certain") if form.layout in ("fimi", "baskets") else (title,))
    return _renamed(loaded, unguard_cells(names), options) if form.layout == "baskets" else loaded


def stray_name(names: list[Any], layout: str) -> str | None:
    """A name among certain items that shows a line to be broken, or to be in another format."""
    if layout not in ("fimi", "baskets") or not names or not isinstance(names[0], str):
        return None
    if layout == "baskets" and "." not in "".join(names):
        return None
    words: list[str] = [name for name in names if not name.lstrip("-").isdecimal()]
    if layout == "fimi" and 0 < _NUMBERS_FOR_EACH_WORD * len(words) < len(names):
        return words[0]
    return next(filter(_PROBABILITY_IN_NAME.search, words), None)


def _with_one_spelling(loaded: Loaded, options: Options) -> Loaded:
    """`é` is one character on some systems and two on others. Where a file has both, they are one item."""
    if not (loaded.names and isinstance(loaded.names[0], str)) or "".join(loaded.names).isascii():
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
    fields = first_fields(lines)
    ids = id_keys(fields, options)
    if is_table(fields, ids, options):
        from ufmine.io.json_table import from_json_table

        return from_json_table(data, fields, options)
    loaded = _from_lines(data, Form("jsonl", ","), options, [*map(str, options.ignore), *ids])
    return loaded._replace(notes=(*loaded.notes, *(f"id key {key!r}" for key in ids)))
