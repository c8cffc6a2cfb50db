"""What the benchmark scripts share: a stopwatch and Markdown tables."""

import time
from collections.abc import Callable, Iterable


def seconds(call: Callable[[], object], repeats: int = 3, enough: float = 3) -> float:
    """The shortest of some runs. It stops repeating once they have taken `enough` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < enough:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print("|---" + "|---:" * (len(titles) - 1) + "|")


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
