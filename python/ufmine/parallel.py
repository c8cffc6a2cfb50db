"""Work on other threads, for calls that let go of the GIL, as those of Arrow and the core do.

The calling thread only waits, so Ctrl-C reaches it at once. A call that is under way then ends on its own.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_MOST_THREADS = 8
_BYTES_WORTH_A_THREAD = 1 << 22

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")


def in_parallel(
    function: Callable[[_Given], _Made], inputs: Iterable[_Given], threads: int | None = None
) -> Iterator[_Made]:
    """Like `map`, by default on all cores. Only a few results are made ahead, which bounds memory."""
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = min(threads or os.cpu_count() or 1, _MOST_THREADS)
    pool = ThreadPoolExecutor(threads)
    ahead: deque[Future[_Made]] = deque()
    try:
        for given in inputs:
            ahead.append(pool.submit(function, given))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        yield from (made.result() for made in ahead)
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()


def run_all(calls: list[Callable[[], _Made]], size: int, threads: int | None = None) -> list[_Made]:
    """The results of calls that go through about `size` bytes: side by side, unless that is little."""
    if size < _BYTES_WORTH_A_THREAD:
        return [call() for call in calls]
    return list(in_parallel(lambda call: call(), calls, threads))


def interruptibly(call: Callable[[], _Made], size: int) -> _Made:
    """The result of a call that goes through about `size` bytes without looking out for Ctrl-C."""
    return run_all([call], size)[0]
