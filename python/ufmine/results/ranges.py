"""Range patterns, from either range miner."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from ufmine.database import Database
from ufmine.results.columns import Column, ItemLists, NumberLists
from ufmine.results.display import pattern_text
from ufmine.results.patterns import Patterns

if TYPE_CHECKING:
    from ufmine._core import _RangePatterns


class RangePatterns(Patterns):
    """Range patterns by falling count.

    The columns are `support` (a fraction of the transactions), `itemsets`, `lower` and `upper` (the ends of each
    item's range, in step with `itemsets`), and `count` (the transactions whose probabilities all lie in the ranges).
    `uf_evolve` adds `tree_count` (the highest count in its tree) and `iteration` (the first that found the pattern).

    Attributes:
        ignored: How many entries of the database were under `ignore_below`, or None for a result read from a file.
    """

    noun = "range pattern"
    ignored: int | None = None
    _shown = ("support", "count", "tree_count", "iteration")
    _items_are_sets = False

    @classmethod
    def _from_core(
        cls, found: "_RangePatterns", db: Database, thresholds: Mapping[str, Any], stats: Any = None
    ) -> Self:
        ((offsets, items), lower, upper), counts, evolution, ignored = found
        data: dict[str, Column] = {
            "support": counts / max(len(db), 1),
            "itemsets": ItemLists(offsets, items),
            "lower": NumberLists(offsets, lower),
            "upper": NumberLists(offsets, upper),
            "count": counts,
        }
        if evolution is not None:
            data["tree_count"], data["iteration"] = evolution
        patterns = cls(data, db._names, transactions=len(db), thresholds=thresholds, database=db, stats=stats)
        patterns.ignored = ignored
        return patterns

    def labels(self) -> list[str]:
        """Each pattern in words, as in `fever[0.7-0.9] cough[0.4-0.5]`."""
        return [self._label(row) for row in self]

    def _label(self, row: Any) -> str:
        return pattern_text(row.itemsets, row.lower, row.upper)

    def _remark(self) -> str:
        if not self.ignored:
            return ""
        return f"left out {self.ignored:,} {'entry' if self.ignored == 1 else 'entries'} under ignore_below"
