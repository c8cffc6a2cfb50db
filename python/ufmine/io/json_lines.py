"""Tells from its first lines whether each line of JSON is a transaction, or the row of a table."""

from contextlib import suppress
from typing import Any

from ufmine import _core
from ufmine.errors import InputError
from ufmine.io.headings import is_id_name, usual_role
from ufmine.io.json_text import json_value
from ufmine.io.loaded import Options

_SAMPLE_LINES = 20


def first_fields(lines: list[str]) -> dict[str, Any]:
    """The keys of the first objects, each with its first value that is not null."""
    fields: dict[str, Any] = {}
    for position, line in enumerate(lines[:_SAMPLE_LINES]):
        value = None
        with suppress(ValueError):  # The parser will say what is wrong, and where.
            value = json_value(line)
        holds_objects = isinstance(value, list) and any(isinstance(member, dict) for member in value)
        if position == 0 and (line.strip() == "[" or holds_objects):
            raise InputError("this is one JSON array, and JSON Lines has one value on each line")
        if isinstance(value, dict):
            fields |= {key: cell for key, cell in value.items() if fields.get(key) is None}
    return fields


def id_keys(fields: dict[str, Any], options: Options) -> list[str]:
    """The keys that are no items, if each object is a transaction."""
    ids = [key for key, value in fields.items() if is_id_name(key) and not isinstance(value, float)]
    ids += [key for key in list(fields)[:1] if key in _text_keys(fields, options)]
    return list(dict.fromkeys([*ids, str(options.transaction)] if options.transaction else ids))


def is_table(fields: dict[str, Any], ids: list[str], options: Options) -> bool:
    """Whether the keys are the columns of a long table, or of one with lists."""
    texts = _text_keys(fields, options)
    return options.layout != "wide" and bool(
        options.layout == "long"
        or options.roles.keys() - {"transaction"}
        or any(isinstance(value, list) for key, value in fields.items() if key not in options.ignore)
        or any(usual_role(key) == "item" and not isinstance(value, float) for key, value in fields.items())
        or (len(fields) <= 3 and (texts - set(ids) or (texts and "probability" in map(usual_role, fields))))
    )


def _text_keys(fields: dict[str, Any], options: Options) -> set[str]:
    texts = {key for key, value in fields.items() if isinstance(value, str) and _core.cell_value(value) is None}
    return texts.difference(options.ignore)
