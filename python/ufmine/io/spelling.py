"""How each format spells an item's name, and which names it cannot hold."""

import re
import unicodedata
from collections import Counter
from typing import Any

from ufmine.errors import InputError
from ufmine.io.guarding import guard_cell
from ufmine.io.json_text import spell_json
from ufmine.io.loaded import LAYOUT_NAMES
from ufmine.io.text import stray_name

_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^[#%@]')
_NOT_IN_CELL = re.compile(r"\A\s|\s\Z|\A\Z|[\0\ud800-\udfff]")
_NOT_IN_WORD = r"\A[#%@]|\A\Z|[\0\ud800-\udfff]"
_FORBIDDEN = {
    "long": _NOT_IN_CELL,
    "wide": _NOT_IN_CELL,
    "baskets": _NOT_IN_CELL,
    "fimi": re.compile(rf"{_NOT_IN_WORD}|\s"),
    "spmf": re.compile(rf"{_NOT_IN_WORD}|[\s()]"),
    "pami": re.compile(rf"{_NOT_IN_WORD}|[\s:]"),
}
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def as_text(names: list[Any], layout: str) -> list[str]:
    """The names as they stand in a text file of any layout but JSON Lines."""
    texts = distinct_texts(names)
    distinct_texts([unicodedata.normalize("NFC", text) for text in texts])
    misfit = next(filter(_FORBIDDEN[layout].search, texts), stray_name(texts, layout))
    if misfit is not None:
        title = LAYOUT_NAMES.get(layout, "a text table")
        raise InputError(f"{title} cannot hold the item {misfit!r}; write Parquet or JSON Lines")
    if layout in ("fimi", "spmf", "pami"):
        return texts
    cells = (text if type(name) is int else guard_cell(text) for name, text in zip(names, texts, strict=True))
    return ['"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell for cell in cells]


def as_json(names: list[Any]) -> list[str]:
    """The names as JSON values."""
    check_typed(names)
    return [*map(spell_json, names)]


def check_typed(names: list[Any]) -> None:
    """Raise unless a format that keeps the types of names can keep these."""
    for name in names:
        fits = -(2**63) <= name < 2**63 if type(name) is int else isinstance(name, str) and not _SURROGATE.search(name)
        if not fits:
            raise InputError(f"this format cannot hold the item {name!r}: its names are text or 64-bit integers")


def distinct_texts(names: list[Any]) -> list[str]:
    """The names as text, which must still tell them apart."""
    texts = [*map(str, names)]
    if len(set(texts)) < len(texts):
        raise InputError(f"two items would both be written as {Counter(texts).most_common(1)[0][0]}; write JSON Lines")
    return texts
