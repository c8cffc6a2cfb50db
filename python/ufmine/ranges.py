"""The complete miner of range patterns."""

from typing import Literal, NamedTuple

from ufmine import _core
from ufmine.control import DEFAULT_LIMIT, Progress, controlled
from ufmine.database import as_database
from ufmine.options import number, threshold, whole_number
from ufmine.results.ranges import RangePatterns


class RangeQuery(NamedTuple):
    """The options of `mine_ranges` as the core takes them."""

    min_count: float
    max_width: float
    ignore_below: float
    step: float | None
    keep: str
    min_len: int | None
    max_len: int | None


def mine_ranges(
    data: object,
    *,
    min_support: float | None = None,
    min_count: float | None = None,
    max_width: float = 0.3,
    step: float | None = 0.05,
    ignore_below: float = 0.1,
    keep: Literal["best", "all"] = "best",
    min_len: int = 1,
    max_len: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    limit: int | None = DEFAULT_LIMIT,
) -> RangePatterns:
    """Find at which likelihoods items go together: patterns such as `fever[0.7-0.9] cough[0.4-0.5]`.

    A pattern counts the transactions whose probabilities all lie in its closed ranges. Each range lies in a window
    `[g, g + max_width]`, where `g` is a multiple of `step`, and ends at probabilities that those transactions have.

    Args:
        data: A `Database`, or a path, a frame or a matrix.
        min_support: The least count, as a fraction of the transactions.
        min_count: The least count, as a number of transactions.
        max_width: The widest range.
        step: The distance between windows. Off their grid, a pattern wider than `max_width - step` can be missed.
            None starts a window at each distinct probability, which misses nothing and is slower. A step above
            `max_width` would leave gaps, and counts as None.
        ignore_below: Probabilities under this count as absent. The result's `ignored` says how many there were.
        keep: "best" for each itemset's pattern with the most transactions; "all" for each pattern whose
            transactions are not all among those of another of its itemset.
        min_len: The fewest items in a pattern, at most 500.
        max_len: The most items in a pattern.
        threads: None for one on each core. The result is the same for any number.
        progress: Whether to show a bar, or a function to call.
        limit: Raise `LimitError` past this many patterns. None lifts it.
    """
    threshold(1, min_support, min_count)  # A missing threshold is refused before a large file is read.
    db = as_database(data)
    query = RangeQuery(
        min_count=threshold(len(db), min_support, min_count),
        max_width=number("max_width", max_width),
        ignore_below=number("ignore_below", ignore_below),
        step=None if step is None else number("step", step),
        keep=str(keep),
        min_len=whole_number("min_len", min_len),
        max_len=whole_number("max_len", max_len),
    )
    with controlled(threads, progress, limit) as control:
        found = _core.mine_ranges(db._core, query, control)
    thresholds = {
        "min_support": None if min_support is None else number("min_support", min_support),
        "min_count": None if min_count is None else query.min_count,
        "max_width": query.max_width,
        "step": query.step,
        "ignore_below": query.ignore_below,
        "keep": None if keep == "best" else keep,
        "min_len": None if min_len == 1 else query.min_len,
        "max_len": query.max_len,
    }
    return RangePatterns._from_core(found, db, thresholds)
