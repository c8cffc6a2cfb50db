"""Frequent itemsets by expected support."""

from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple

from ufmine import _core
from ufmine.control import DEFAULT_LIMIT, Progress, controlled
from ufmine.database import as_database
from ufmine.options import number, threshold, whole_number
from ufmine.results.itemsets import Itemsets


class Query(NamedTuple):
    """The options of `mine` as the core takes them."""

    min_count: float | None
    top_k: int | None
    min_len: int | None
    max_len: int | None
    include: list[int]
    exclude: list[int]
    exclusive: list[list[int]]
    keep: str
    min_probability: float | None


def mine(
    data: object,
    *,
    min_support: float | None = None,
    min_count: float | None = None,
    top_k: int | None = None,
    min_len: int = 1,
    max_len: int | None = None,
    include: Iterable[Hashable] = (),
    exclude: Iterable[Hashable] = (),
    exclusive: Iterable[Iterable[Hashable]] = (),
    keep: Literal["all", "closed", "maximal"] = "all",
    min_probability: float | None = None,
    threads: int | None = None,
    progress: Progress = None,
    limit: int | None = DEFAULT_LIMIT,
) -> Itemsets:
    """Find the itemsets whose expected support reaches a threshold."""
    db = as_database(data)
    only_top_k = top_k is not None and min_support is None and min_count is None
    query = Query(
        min_count=None if only_top_k else threshold(len(db), min_support, min_count),
        top_k=whole_number("top_k", top_k),
        min_len=whole_number("min_len", min_len),
        max_len=whole_number("max_len", max_len),
        include=db._names.ids("include", include),
        exclude=db._names.ids("exclude", exclude),
        exclusive=[db._names.ids("exclusive", group) for group in exclusive],
        keep=keep,
        min_probability=None if min_probability is None else number("min_probability", min_probability),
    )
    with controlled(threads, progress, limit) as control:
        found = _core.mine(db._core, query, control)
    thresholds = {"min_support": min_support, "min_count": min_count}
    return Itemsets._from_core(found, db, thresholds)
