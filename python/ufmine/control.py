"""What every miner takes: `threads`, `progress` and `limit`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from ufmine import _core
from ufmine.errors import InputError
from ufmine.options import whole_number

DEFAULT_LIMIT = _core.DEFAULT_LIMIT
MAX_THREADS = 1024

Progress: TypeAlias = bool | Callable[[str, int, int], None] | None
"""None shows a bar on a terminal or in a notebook, True anywhere, and False nowhere.

A function is called every 50 ms with the stage, its steps done, and its steps in all (0 if not known).
"""


@contextmanager
def controlled(threads: int | None, progress: Progress, limit: int | None) -> Iterator[_core.Control]:
    """The control for one call into the core."""
    threads = whole_number("threads", threads) or 0
    if threads > MAX_THREADS:
        raise InputError(f"threads must be at most {MAX_THREADS}, not {threads}")
    limit = whole_number("limit", limit)
    if callable(progress):
        yield _core.Control(threads, limit, progress)
        return
    bar = _Bar()
    try:
        shown = _someone_is_watching() if progress is None else progress
        yield _core.Control(threads, limit, bar.update if shown else None)
    finally:
        bar.close()


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    """A progress bar that appears once a call has run for a second."""

    def __init__(self) -> None:
        self._due = time.monotonic() + 1
        self._stage: tuple[str, int] | None = None
        self._bar: Any = None

    def update(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        if (stage, total) != self._stage:
            from tqdm.auto import tqdm

            self.close()
            self._stage = (stage, total)
            self._bar = tqdm(desc=stage, total=total or None, initial=done, leave=False, unit="", miniters=0)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
