"""Frequent itemsets by expected support."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal, NamedTuple

from ufmine import _core
from ufmine.apriori import UApriori
from ufmine.control import DEFAULT_LIMIT, Progress, controlled
from ufmine.database import Database, as_database
from ufmine.errors import InputError
from ufmine.names import as_names
from ufmine.options import check_choice, number, threshold, whole_number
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
    algorithm: UApriori | None = None,
    threads: int | None = None,
    progress: Progress = None,
    limit: int | None = DEFAULT_LIMIT,
) -> Itemsets:
    """Find the itemsets whose expected support reaches a threshold.

    An itemset's count is its expected support: over all transactions, the sum of the product of its items'
    probabilities. An itemset whose count is exactly at the threshold is frequent.

    Args:
        data: A `Database`, or a path, a frame or a matrix to make one from.
        min_support: The threshold as a fraction of the transactions, in (0, 1].
        min_count: The threshold as a number of transactions. Give this or `min_support`, not both.
        top_k: Return only the k itemsets with the highest counts. This needs no threshold, except together with
            `keep` or `min_probability`.
        min_len: The fewest items in an itemset.
        max_len: The most items in an itemset.
        include: Items that every itemset must hold, all of them.
        exclude: Items that no itemset may hold.
        exclusive: Groups of items that never occur together, such as the classes of one softmax.
        keep: "closed" drops each itemset that has a superset with the same count, and "maximal" each that has
            any superset, among those that pass the other options.
        min_probability: Ask not that the expected count reaches the threshold, but that the support does so with
            at least this probability. Adds the column `probability`.
        algorithm: A `UApriori` to run in place of the default, faster algorithm. The result then has `stats`.
        threads: How many threads to use; by default one for each core. The result is the same for any number.
        progress: None shows a bar on a terminal or in a notebook after a second, True anywhere, False nowhere.
            A function is called with the stage, its steps done, and its steps in all.
        limit: The most itemsets to allow; None lifts it. Nothing is ever cut short silently.

    Returns:
        The itemsets by falling count, then by length, then by the order of their items in `Database.items`.

    Raises:
        InputError: The data or the options make no sense.
        LimitError: There are more than `limit` itemsets.
    """
    only_top_k = top_k is not None and min_support is None and min_count is None
    if not only_top_k:
        threshold(1, min_support, min_count)  # A missing threshold is refused before a large file is read.
    if not isinstance(algorithm, UApriori | None):
        raise InputError(f"algorithm must be None or such as ufmine.UApriori(), not {algorithm!r}")
    check_choice("keep", keep, ["all", "closed", "maximal"])
    db = as_database(data)
    query = Query(
        min_count=None if only_top_k else threshold(len(db), min_support, min_count),
        top_k=whole_number("top_k", top_k),
        min_len=whole_number("min_len", min_len),
        max_len=whole_number("max_len", max_len),
        include=db._names.ids("include", () if include is None else include),
        exclude=db._names.ids("exclude", () if exclude is None else exclude),
        exclusive=[db._names.ids("exclusive", group) for group in exclusive_groups(exclusive)],
        keep=keep,
        min_probability=None if min_probability is None else number("min_probability", min_probability),
    )
    with controlled(threads, progress, limit) as control:
        if algorithm is None:
            found, stats = _core.mine(db._core, query, control), None
        else:
            found, stats = algorithm._mine(db._core, query, control)
    return Itemsets._from_core(found, db, _thresholds(query, min_support, db), stats)


def exclusive_groups(exclusive: object) -> list[list[Hashable]]:
    """The value of `exclusive`, checked to be groups of names."""
    groups = [] if exclusive is None else as_names(exclusive)
    for group in groups:
        if isinstance(group, str) or not isinstance(group, Iterable):
            raise InputError(
                f"exclusive takes groups of items, such as [['cat', 'dog']], not the single item {group!r}"
            )
    return [list(group) for group in groups]


def _thresholds(query: Query, min_support: float | None, db: Database) -> dict[str, Any]:
    """The options that chose the rows, as a result remembers them: by name, and without the defaults."""

    def named(ids: list[int]) -> list[Any]:
        return [db._names.values[item] for item in ids]

    options = query._asdict() | {
        "min_len": None if query.min_len == 1 else query.min_len,
        "include": named(query.include) or None,
        "exclude": named(query.exclude) or None,
        "exclusive": [named(group) for group in query.exclusive] or None,
        "keep": None if query.keep == "all" else query.keep,
    }
    if min_support is None:
        return options
    return {"min_support": number("min_support", min_support), **options, "min_count": None}
