"""Itemsets whose transactions are still on the cluster."""

import numpy as np
from numpy.typing import NDArray

from ufmine import _core
from ufmine.errors import InputError
from ufmine.results.columns import ItemLists
from ufmine.results.itemsets import Itemsets
from ufmine.spark.blocks import Blocks
from ufmine.spark.search import joined

_ROWS_CHECKED = 8


class SparkItemsets(Itemsets):
    """`Itemsets` whose rules count the subsets that they lack in one more pass over the Spark frame."""

    _blocks: Blocks | None = None

    def _count_subsets(self, itemsets: ItemLists, control: _core.Control) -> NDArray[np.float64]:
        if self._blocks is None or self.database is not None:
            return super()._count_subsets(itemsets, control)
        if not self._blocks.is_reachable:
            raise InputError("these rules need subsets to be counted on the frame, and its Spark session has stopped")
        # A few known counts go along, in case the frame's files have changed since it was mined.
        known = self[:_ROWS_CHECKED]._columns
        counts = self._blocks.count(self._names.values, joined([known["itemsets"], itemsets]))
        if not np.allclose(counts[: len(known["count"])], known["count"], rtol=1e-9, atol=0):
            raise InputError("these rules need subsets to be counted on the frame, which has changed; mine it again")
        return counts[len(known["count"]) :]
