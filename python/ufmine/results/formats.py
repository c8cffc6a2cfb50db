"""The formats that hold results, and how a name is spelled in a cell such as `{fever, 7, "007"}`."""

import re
from collections.abc import Hashable
from typing import Literal, TypeAlias, cast, get_args

from ufmine.errors import InputError
from ufmine.io.json_text import json_value, spell_json
from ufmine.io.output import PathLike, extension
from ufmine.options import check_choice

Format: TypeAlias = Literal["csv", "tsv", "jsonl", "parquet", "spmf"]

FORMATS: tuple[Format, ...] = get_args(Format)
PLOTS = {"itemset": ("bars", "lift", "distribution"), "rule": ("scatter", "graph"), "range pattern": ("ranges",)}
"""The pictures of each kind of result, the default first."""
SPMF_COUNT = "#SUP:"
INTEGER = re.compile(r"0|-?[1-9][0-9]*")
"""An integer in its plain spelling."""

_OTHER_EXTENSIONS = {"": "csv", "ndjson": "jsonl", "pq": "parquet", "txt": "spmf"}
_PUNCTUATION = re.compile(r'[",;{}]')
_FORMULA_AFTER_SEMICOLON = re.compile(r";(?=\s*[-=+@\\])")


def choose_format(path: PathLike | None, format: str | None) -> Format:
    """The format that was asked for, or else the one that the path's extension names."""
    if format is None:
        ending = extension(path) if path else ""
        format = _OTHER_EXTENSIONS.get(ending, ending)
        if format not in FORMATS:
            raise InputError(f"{path}: end the name in .csv, .tsv, .jsonl, .parquet or .txt (SPMF), or give format=")
    check_choice("format", format, FORMATS)
    return cast(Format, format)


def stored_name(name: Hashable) -> int | str:
    """A name as a file holds it: an integer, or else text."""
    return name if type(name) is int else str(name)


def spell(name: int | str) -> str:
    """A name as it stands between braces: bare, or as a JSON string where bare it would read as something else."""
    if isinstance(name, int):
        return str(name)
    if (
        name
        and name == name.strip()
        and name.isprintable()
        and not (_PUNCTUATION.search(name) or INTEGER.fullmatch(name))
    ):
        return name
    # Where decimals take a comma, a spreadsheet starts a new cell after a semicolon.
    return _FORMULA_AFTER_SEMICOLON.sub(r"\\u003b", spell_json(name))


def unspell(text: str) -> int | str:
    """The name that `spell` was given. Spaces around the text do not count."""
    if not (text := text.strip()):
        raise ValueError("no name")
    return cast(int | str, json_value(text)) if text.startswith('"') or INTEGER.fullmatch(text) else text


def spell_spmf(name: int | str) -> str:
    """A name in SPMF's format, which has no quotes."""
    text = str(name)
    if not text or " " in text or not text.isprintable() or text.startswith(("#", "{")):
        raise InputError(f"SPMF's format cannot hold the item {name!r}; write CSV, JSON Lines or Parquet")
    return text
