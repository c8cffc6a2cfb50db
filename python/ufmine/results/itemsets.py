"""Itemsets with their expected support."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from ufmine.control import Progress
from ufmine.counting import with_intervals
from ufmine.database import Database
from ufmine.results.columns import Column, ItemLists
from ufmine.results.display import items_text
from ufmine.results.patterns import Patterns

if TYPE_CHECKING:
    from ufmine._core import _Itemsets


class Itemsets(Patterns):
    """Itemsets by falling count.

    The columns are `support` (a fraction of the transactions), `itemsets` and `count` (the expected number of
    transactions), and with `min_probability` also `probability` (the chance of reaching the threshold).
    """

    noun = "itemset"
    _shown = ("support", "count", "probability", "std", "low", "high")

    @classmethod
    def _from_core(cls, found: "_Itemsets", db: Database, thresholds: Mapping[str, Any], stats: Any = None) -> Self:
        items, counts, probabilities = found
        data: dict[str, Column] = {"support": counts / max(len(db), 1), "itemsets": ItemLists(*items), "count": counts}
        if probabilities is not None:
            data["probability"] = probabilities
        return cls(data, db._names, transactions=len(db), thresholds=thresholds, database=db, stats=stats)

    def with_intervals(self, level: float = 0.95, *, threads: int | None = None, progress: Progress = None) -> Self:
        """These itemsets with three more columns on how their support varies between the possible worlds.

        `std` is its standard deviation. From `low` to `high`, both included, runs the exact central interval that
        holds it with a probability of at least `level`.
        """
        return with_intervals(self, level, threads, progress)

    def _label(self, row: Any) -> str:
        return items_text(row.itemsets)
