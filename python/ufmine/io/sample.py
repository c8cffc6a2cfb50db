"""Finding lines in a large text."""

import io
from collections.abc import Iterator
from itertools import islice

MAX_LINE_BYTES = 256 << 20
SAMPLE_ROWS = 200

_HEAD_BYTES = 1 << 16
_HEAD_LINES = 12


def head(data: bytes, start: int = 0) -> bytes:
    """Whole lines from `start`: some kilobytes of them, and a dozen at least."""
    end = start
    for _ in range(_HEAD_LINES):
        end = data.find(b"\n", end) + 1 or len(data)
    return data[start : data.find(b"\n", max(end - 1, start + _HEAD_BYTES)) + 1 or len(data)]


def line_at(data: bytes, offset: int) -> int:
    """The line that a byte is on, counted as an editor does."""
    return data.count(b"\n", 0, offset) + 1


def filled_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(io.BytesIO(data), 1) if line.strip())


def line_of_row(data: bytes, row: int) -> str:
    """Where a row is, in a text that has one on each line that is not blank."""
    return next((f"line {number}" for number, _ in islice(filled_lines(data), row, None)), f"row {row}")


def long_line(data: bytes, limit: int) -> int | None:
    """Where the first line of more than `limit` bytes starts, if there is one."""
    start = 0
    while len(data) - start > limit:
        end = data.rfind(b"\n", start, start + limit + 1)
        if end < 0:
            return start
        start = end + 1
    return None


def block_size(data: bytes) -> int:
    """A size of block for pyarrow that holds many lines, and always the longest."""
    size = 1 << 20
    while size < 2 * MAX_LINE_BYTES and long_line(data, size // 32) is not None:
        size *= 2
    return size
