"""UF-Evolve, from start to end in one call."""

from typing import NamedTuple

from ufmine import _core
from ufmine.control import DEFAULT_LIMIT, Progress, controlled
from ufmine.database import as_database
from ufmine.muf.options import PatternQuery, ShuffleKind, TreeOptions, thresholds
from ufmine.results.ranges import RangePatterns


class EvolveStats(NamedTuple):
    """What UF-Evolve did on its way.

    Attributes:
        shuffles: The pairs of paths that were shuffled and merged.
        iterations: The iterations that changed the tree. With "best-pair" each has one shuffle.
        splits: The nodes that shuffles split.
        initial_nodes: The nodes of the tree before any shuffle.
        final_nodes: The nodes that were left.
    """

    shuffles: int
    iterations: int
    splits: int
    initial_nodes: int
    final_nodes: int


def uf_evolve(
    data: object,
    *,
    min_support: float | None = None,
    min_count: float | None = None,
    max_width: float = 0.3,
    ignore_below: float = 0.1,
    shuffle: ShuffleKind = "best-pair",
    min_len: int = 1,
    max_len: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    limit: int | None = DEFAULT_LIMIT,
) -> RangePatterns:
    """Find range patterns by Wang and Ng's UF-Evolve, which merges paths of an mUF-tree and mines each version.

    It finds only the patterns that its merges happen to reach, and which those are depends on the order of the
    transactions. `mine_ranges` finds them all.

    The result has each pattern's true `count`, the highest `tree_count` that the tree gave it, and the first
    `iteration` in which it was frequent. Its `stats` are an `EvolveStats`.

    Args:
        data: A `Database`, or a path, a frame or a matrix.
        min_support: The least count in the tree, as a fraction of the transactions.
        min_count: The same, as a number of transactions.
        max_width: The widest range: the paper's maximum merging threshold.
        ignore_below: Probabilities under this count as absent. The result's `ignored` says how many there were.
        shuffle: What one iteration merges: "best-pair" for the two paths with the most common items (UF-Shuffle),
            or "every-pair" for each path that has a partner (UF-Shuffle_2).
        min_len: The fewest items in a pattern. The shorter patterns still count towards `limit`.
        max_len: The most items in a pattern.
        threads: None for one on each core. The result is the same for any number.
        progress: Whether to show a bar, or a function to call.
        limit: Raise `LimitError` past this many patterns. None lifts it.
    """
    db = as_database(data)
    tree = TreeOptions.checked(max_width, ignore_below, shuffle)
    query = PatternQuery.checked(len(db), min_support, min_count, min_len, max_len)
    with controlled(threads, progress, limit) as control:
        found, stats = _core.uf_evolve(db._core, tree, query, control)
    return RangePatterns._from_core(found, db, thresholds(min_support, query, tree), EvolveStats(*stats))
