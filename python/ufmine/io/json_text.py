"""Single values as JSON, both ways."""

import json
from typing import Any


def spell_json(name: int | str) -> str:
    """A name as JSON, with nothing in it that a terminal would obey."""
    return json.dumps(name, ensure_ascii=not str(name).isprintable())


def json_value(text: str) -> Any:
    """What some JSON stands for. Every fault is a `ValueError`."""
    try:
        value = json.loads(text, parse_constant=_refuse_constant)
        json.dumps(value, ensure_ascii=False).encode()  # An escape may stand for half a character.
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg} at column {error.pos + 1}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word} is no part of JSON; write null")
