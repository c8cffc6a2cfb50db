"""Transactions whose items are each present with some probability."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ufmine import _core
from ufmine.names import Names


class Database:
    """Transactions whose items are each present with some probability."""

    def __init__(self, core: _core.Database, names: Names) -> None:
        self._core = core
        self._names = names

    @classmethod
    def from_csr(
        cls, offsets: ArrayLike, item_ids: ArrayLike, probabilities: ArrayLike, items: Iterable[Hashable] | None = None
    ) -> Self:
        """Row `r` holds the entries from `offsets[r]` up to `offsets[r + 1]`."""
        ids = np.ascontiguousarray(item_ids, np.uint32)
        names = Names(range(int(ids.max()) + 1 if len(ids) else 0) if items is None else items)
        values = np.ascontiguousarray(probabilities, np.float64)
        return cls(_core.Database(np.ascontiguousarray(offsets, np.int64), ids, values, len(names), "max"), names)

    def __len__(self) -> int:
        return len(self._core)

    @property
    def items(self) -> list[Any]:
        """The names of the items."""
        return list(self._names.values)


def as_database(data: object) -> Database:
    """What a miner was given, as a database."""
    if isinstance(data, Database):
        return data
    raise TypeError(f"cannot mine a {type(data).__name__}")
