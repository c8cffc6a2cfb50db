"""Itemsets with their expected support."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from ufmine.database import Database
from ufmine.results.base import Result
from ufmine.results.columns import Column, ItemLists
from ufmine.results.display import items_text

if TYPE_CHECKING:
    from ufmine._core import _Itemsets


class Itemsets(Result):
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

    def _label(self, row: Any) -> str:
        return items_text(row.itemsets)
