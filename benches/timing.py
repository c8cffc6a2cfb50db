"""What the benchmark scripts share: a stopwatch and Markdown tables."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

_Value = TypeVar("_Value")


def timed(call: Callable[[], _Value], repeats: int = 3, enough: float = 3) -> tuple[float, _Value]:
    """The time and the value of the shortest of some runs. It stops repeating once they have taken `enough` seconds."""
    runs: list[tuple[float, _Value]] = []
    while len(runs) < repeats and sum(taken for taken, _ in runs) < enough:
        start = time.perf_counter()
        value = call()
        runs.append((time.perf_counter() - start, value))
    return min(runs, key=lambda run: run[0])


def seconds(call: Callable[[], object], repeats: int = 3, enough: float = 3) -> float:
    """Like `timed`, but no run's value is held while the next one runs."""
    return timed(lambda: call() is None, repeats, enough)[0]


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print("|---" + "|---:" * (len(titles) - 1) + "|")


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
