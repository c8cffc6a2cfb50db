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
_NEVER_PROSE = ("include", "exclude", "exclusive")
_LEADS_TO_OPTION = re.compile(r"\b(raise|lower|use|give|with|by|both) $")
_FOLLOWS_OPTION = (":", " must ", " needs ", " takes ")


def as_flags(message: str, options: Container[str]) -> str:
    """A message with its keywords as flags: `min_support` as `--min-support`, `keep="all"` as `--keep all`."""

    def flag(word: re.Match[str]) -> str:
        name = word["name"]
        if name is None or name not in options:
            return word[0]
        rest = message[word.end() :]
        # A plain word, such as `item` or `keep`, is the option only where the sentence shows it.
        is_subject = word.start() == 0 and rest.startswith(_FOLLOWS_OPTION)
        is_object = _LEADS_TO_OPTION.search(message, 0, word.start()) and not re.match(r" (?!or |and )\w", rest)
        if not (word["equals"] or "_" in name or name in _NEVER_PROSE or is_subject or is_object):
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
