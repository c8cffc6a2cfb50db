"""Which passes to run: local mining and one exact count, or where that would explode, a pass for each length.

An itemset that reaches the threshold reaches its share of it in at least one block (Savasere, Omiecinski and
Navathe). So the blocks' own itemsets hold all frequent ones, and counting them settles which they are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ufmine import _core
from ufmine.control import DEFAULT_LIMIT, controlled
from ufmine.errors import LimitError
from ufmine.results.columns import ItemLists, take
from ufmine.spark.blocks import Blocks

if TYPE_CHECKING:
    from ufmine._core import _Itemsets

SLACK = 1 - 1e-6
"""Filters on the way let a little more through than the threshold, which only the core applies."""
LEAST_LOCAL_COUNT = 8
"""In a block, a threshold below this is reached by chance, and all subsets of a few long transactions with it."""
_ANY_COUNT = 5e-324


@dataclass
class Search:
    """The search for itemsets of the `names`, under the lengths and constraints in `options`."""

    blocks: Blocks
    names: list[Any]
    min_count: float
    options: dict[str, Any]
    limit: int | None
    announce: Callable[[str], None]

    def run(self) -> "_Itemsets":
        """The frequent itemsets in the row order."""
        if not self.names:
            return self._frequent(joined([]), np.zeros(0), self.limit)
        is_whole, share = self.blocks.number == 1, self.min_count / self.blocks.number
        if is_whole or share >= LEAST_LOCAL_COUNT:
            self.announce("mining each block")
            local = {"min_count": share, "limit": self.limit}
            if not is_whole:
                local = {"min_count": share * SLACK, "limit": self._most_candidates}
            if found := self.blocks.mine(self.names, self.options | local):
                self.announce("counting candidates")
                unsure = np.flatnonzero(~found.is_complete)
                found.counts[unsure] = self.blocks.count(self.names, _rows(found.itemsets, unsure))
                return self._frequent(found.itemsets, found.counts, self.limit)
            if is_whole:
                raise _too_many(self.limit, "itemsets")
        return self._by_length()

    def _by_length(self) -> "_Itemsets":
        """Needs no local threshold: all short itemsets are summed, and longer ones come from Apriori-Gen."""
        included = np.array(sorted({self.names.index(name) for name in self.options["include"]}), np.uint32)
        min_len, max_len = self.options["min_len"], self.options["max_len"] or len(self.names)
        length = min(len(included) + 2, max_len)
        self.announce("summing short itemsets")
        short = {"min_count": _ANY_COUNT, "min_len": 1, "max_len": length, "limit": self._most_candidates}
        summed = self.blocks.mine(self.names, self.options | short, least_sum=self.min_count * SLACK)
        if summed is None:
            raise _too_many(self._most_candidates, "pairs", "raise the threshold, lower partition_size")
        itemsets, counts = summed.itemsets, summed.counts
        levels: list[NDArray[np.uint32]] = []
        while True:
            lists, counts, _ = self._frequent(itemsets, counts, self._most_candidates)
            itemsets = ItemLists(*lists)
            lengths = np.diff(itemsets.offsets)
            wanted = np.flatnonzero(lengths >= min_len)
            found = self._frequent(_rows(itemsets, wanted), counts[wanted], self.limit)
            if length >= max_len:
                return found
            last = _rows(itemsets, np.flatnonzero(lengths == length)).values
            levels.append(last[~np.isin(last, included)])
            with controlled(None, False, self._most_candidates) as control:
                added = _core.apriori_gen(len(self.names), levels, control).reshape(-1, len(levels) + 2)
            if not len(added):
                return found
            length += 1
            self.announce(f"counting itemsets of {length}")
            items = np.sort(np.hstack([added, np.tile(included, (len(added), 1))]), axis=1)
            candidates = ItemLists(np.arange(len(items) + 1) * length, items.ravel())
            itemsets = joined([itemsets, candidates])
            counts = np.concatenate([counts, self.blocks.count(self.names, candidates)])

    @property
    def _most_candidates(self) -> int | None:
        """A small limit is on the result, and must not refuse the candidates on the way to it."""
        return None if self.limit is None else max(self.limit, DEFAULT_LIMIT)

    def _frequent(self, itemsets: ItemLists, counts: NDArray[np.float64], limit: int | None) -> "_Itemsets":
        with controlled(None, False, limit) as control:
            return _core.keep_frequent(itemsets, counts, self.min_count, control)


def _rows(itemsets: ItemLists, rows: NDArray[np.intp]) -> ItemLists:
    return ItemLists(*take(itemsets, rows))


def joined(parts: list[ItemLists]) -> ItemLists:
    """Lists of itemsets, one after the other."""
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return ItemLists(np.cumsum(lengths), np.concatenate([np.zeros(0, np.uint32), *(part.values for part in parts)]))


def _too_many(
    limit: int | None, what: str, advice: str = "raise min_support or min_count, lower max_len"
) -> LimitError:
    return LimitError(f"more than {limit} {what}: {advice}, or raise limit")
