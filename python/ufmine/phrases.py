"""Pieces of the messages that several modules write."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: `1 item`, `2,500 items`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[object], most: int = 6) -> str:
    """The first of some names, for a message."""
    return ", ".join(map(repr, names[:most])) + (", ..." if len(names) > most else "")


def did_you_mean(name: object, known: Iterable[object]) -> str:
    """The end of a message about an unknown name, which offers the known ones that are close to it."""
    import difflib

    by_text = {str(other).casefold(): other for other in known}
    close = [repr(by_text[text]) for text in difflib.get_close_matches(str(name).casefold(), by_text)]
    return f"; did you mean {' or '.join(close)}?" if close else ""
