"""Packages that only some features need."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turns a failed import into a message that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or extra).partition(".")[0]
        message = f"this needs {package}, of ufmine's [{extra}] extra: pip install {package}"
        raise ModuleNotFoundError(message, name=error.name) from None
