"""The library's messages in the command's words."""

import re
from collections.abc import Container

from ufmine.errors import InputError, LimitError
from ufmine.results.display import printable

_WORD = re.compile(
    r"""
    (?<!\w)'[^']*' | "[^"]*"                    # Quoted text is the user's own.
    | (?<![\w./\\-]) (?P<name>[a-z][a-z_]*) (?![\w/\\-]|\.\w)
      (?P<equals> = (?: (?P<quote>["']) (?P<text>[\w,;.-]*) (?P=quote) | (?P<constant>None|True|False) )? )?
    """,
    re.VERBOSE,
)
_PLAIN_OPTIONS = {"exclude", "exclusive", "include", "keep", "limit", "threads"}
"""Words that always mean the option, unlike `item` or `probability`."""


def as_flags(message: str, options: Container[str]) -> str:
    """A message with its keywords as flags: `min_support` as `--min-support`, `keep="all"` as `--keep all`."""

    def flag(word: re.Match[str]) -> str:
        name = word["name"]
        if name is None or name not in options:
            return word[0]
        rest = message[word.end() :]
        is_subject = word.start() == 0 and rest.startswith((":", " must ", " needs "))
        if not (word["equals"] or is_subject or "_" in name or name in _PLAIN_OPTIONS):
            return word[0]
        value = word["text"] or {"None": "none"}.get(word["constant"], "")
        gap = " " if value or (word["equals"] and re.match(r"[\w\[\"'-]", rest)) else ""
        return f"--{name.replace('_', '-')}{gap}{value}"

    return _WORD.sub(flag, message)


def describe(error: Exception, options: Container[str]) -> str:
    """An error in one line."""
    if isinstance(error, InputError | LimitError):
        text = as_flags(str(error), options)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    elif isinstance(error, MemoryError):
        text = "out of memory"
    else:
        text = str(error)
    return printable(text)
