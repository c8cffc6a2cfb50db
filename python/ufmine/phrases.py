"""Pieces of the messages that several modules write."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: `1 item`, `2,500 items`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
