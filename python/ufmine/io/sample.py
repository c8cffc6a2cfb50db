"""Looking at a large text without going through it."""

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
