"""Association rules, from itemsets or from range patterns."""

from typing import Any, NamedTuple, Self

import numpy as np

from ufmine.errors import InputError
from ufmine.results.base import Result
from ufmine.results.display import items_text, pattern_text


class Peaks(NamedTuple):
    """The highest confidence and lift among all rules. Unless `is_exact`, some rule may have a higher lift."""

    confidence: float
    lift: float
    is_exact: bool


class Rules(Result):
    """Rules by falling support.

    The columns have mlxtend's names: `antecedents`, `consequents`, `antecedent support`, `consequent support`,
    `support`, `confidence`, `lift`, `leverage`, `conviction`, `zhangs_metric`, `jaccard`, `certainty` and
    `kulczynski`.

    Attributes:
        peaks: If no rule passed the thresholds, how high confidence and lift did reach; otherwise None.
    """

    noun = "rule"
    peaks: Peaks | None = None
    _had_splits = True
    _shown = ("support", "confidence", "lift")

    def ranked(self, by: str = "lift") -> Self:
        """The rules by falling value of one measure. Ties keep their order."""
        measures = [name for name, column in self._columns.items() if isinstance(column, np.ndarray)]
        if by not in measures:
            raise InputError(f"rules can be ranked by {', '.join(measures)}, but not by {by!r}")
        return self[np.argsort(-self._columns[by], kind="stable")]

    def _label(self, row: Any) -> str:
        return f"{items_text(row.antecedents)} => {items_text(row.consequents)}"

    def _remark(self) -> str:
        if self.peaks is None:
            return "" if self._had_splits else "no pattern has two items"
        confidence, lift, is_exact = self.peaks
        return f"confidence reaches {_floor(confidence)} and lift {'' if is_exact else 'at least '}{_floor(lift)}"


class RangeRules(Rules):
    """Rules between range patterns, such as `fever[0.7-0.9] => cough[0.4-0.5]`.

    Beside the columns of `Rules`, `antecedent lower`, `antecedent upper`, `consequent lower` and `consequent upper`
    hold the ends of the ranges, in step with the items.
    """

    _items_are_sets = False

    def _label(self, row: Any) -> str:
        antecedent = pattern_text(row.antecedents, row.antecedent_lower, row.antecedent_upper)
        return f"{antecedent} => {pattern_text(row.consequents, row.consequent_lower, row.consequent_upper)}"


def _floor(value: float) -> str:
    """Three digits, rounded down, so that the number works as a threshold."""
    scale = 10.0 ** (2 - np.floor(np.log10(value)))
    return f"{np.floor(value * scale * (1 + 1e-10)) / scale:g}"
