"""What itemsets and range patterns share: their rules."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ufmine import _core
from ufmine.control import DEFAULT_LIMIT, Progress, controlled
from ufmine.counting import database_of
from ufmine.database import Database
from ufmine.options import number, whole_number
from ufmine.results.base import Result
from ufmine.results.columns import Column, ItemLists, NumberLists
from ufmine.results.rules import Peaks, RangeRules, Rules


class RuleQuery(NamedTuple):
    """The options of `rules` as the core takes them."""

    min_confidence: float
    min_lift: float
    max_consequent_len: int | None
    redundant: str


class Patterns(Result):
    """A result whose rows give rules: itemsets or range patterns."""

    def rules(
        self,
        *,
        min_confidence: float | None = None,
        min_lift: float | None = None,
        max_consequent_len: int | None = None,
        redundant: Literal["keep", "drop"] = "keep",
        threads: int | None = None,
        progress: Progress = None,
        limit: int | None = DEFAULT_LIMIT,
    ) -> Rules:
        """Split each pattern into an antecedent and a consequent, in every way that passes the thresholds.

        A side that is not itself in the result is counted on the database, so the rules are right whatever options
        chose the patterns.

        Args:
            min_confidence: The least share of the antecedent's count that also has the consequent.
            min_lift: The least factor by which the antecedent makes the consequent more likely.
            max_consequent_len: The most items in a consequent.
            redundant: "drop" leaves out a rule if another has the same consequent, a part of its antecedent, and
                at least its confidence.
            threads: As for `mine`.
            progress: As for `mine`.
            limit: The most rules to allow; None lifts it.

        Returns:
            The rules in the order of their patterns.

        Raises:
            InputError: An option is out of range, or a side has to be counted and there is no database.
            LimitError: There are more than `limit` rules.
        """
        query = RuleQuery(
            min_confidence=0.0 if min_confidence is None else number("min_confidence", min_confidence),
            min_lift=0.0 if min_lift is None else number("min_lift", min_lift),
            max_consequent_len=whole_number("max_consequent_len", max_consequent_len),
            redundant=str(redundant),
        )
        with controlled(threads, progress, limit) as control:
            kind, data, peaks = (self._range_rules if "lower" in self._columns else self._itemset_rules)(query, control)
        chosen = {name: value for name, value in query._asdict().items() if value and value != "keep"}
        rules = kind(
            data,
            self._names,
            transactions=self.transactions,
            thresholds=self.thresholds | chosen,
            database=self.database,
        )
        rules.peaks = Peaks(*peaks) if peaks else None
        rules._had_splits = bool(peaks or len(rules))
        return rules

    def _count_subsets(self, itemsets: ItemLists, control: _core.Control) -> NDArray[np.float64]:
        """The counts of itemsets that the result lacks. A result that was not mined from a `Database` overrides it."""
        return _core.count(self._mined_database._core, itemsets, control)

    @cached_property
    def _mined_database(self) -> Database:
        return database_of(self, "these rules need subsets to be counted on the transactions")

    def _counts(self) -> tuple[NDArray[np.float64], int]:
        return np.ascontiguousarray(self._columns["count"], np.float64), self.transactions or 0

    def _itemset_rules(self, query: RuleQuery, control: _core.Control) -> tuple[type[Rules], dict[str, Column], Any]:
        def count(itemsets: Any) -> NDArray[np.float64]:
            return np.ascontiguousarray(self._count_subsets(ItemLists(*itemsets), control), np.float64)

        left, right, measures, peaks = _core.rules(self._columns["itemsets"], (*self._counts(), count), query, control)
        return Rules, {"antecedents": ItemLists(*left), "consequents": ItemLists(*right), **dict(measures)}, peaks

    def _range_rules(self, query: RuleQuery, control: _core.Control) -> tuple[type[Rules], dict[str, Column], Any]:
        def count(patterns: Any) -> NDArray[np.float64]:
            return _core.count_ranges(self._mined_database._core, patterns, control).astype(np.float64)

        patterns = self._columns["itemsets"], self._columns["lower"].values, self._columns["upper"].values
        left, right, measures, peaks = _core.range_rules(patterns, (*self._counts(), count), query, control)
        data: dict[str, Column] = {}
        for side, ((offsets, items), lower, upper) in {"antecedent": left, "consequent": right}.items():
            data[f"{side}s"] = ItemLists(offsets, items)
            data[f"{side} lower"], data[f"{side} upper"] = NumberLists(offsets, lower), NumberLists(offsets, upper)
        return RangeRules, data | dict(measures), peaks
