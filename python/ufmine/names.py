"""Item names. The core knows an item only by its position among them."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ufmine.errors import InputError
from ufmine.phrases import did_you_mean

if TYPE_CHECKING:
    import pyarrow as pa


class Names:
    """The distinct names of a database's items, by id."""

    def __init__(self, names: Iterable[Hashable]) -> None:
        self.values: list[Any] = list(names)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def arrow(self) -> "pa.Array":
        """The names as one Arrow array: integers if they all are, and otherwise text."""
        from ufmine.buffers import number_array, text_array

        if set(map(type, self.values)) == {int}:
            with suppress(OverflowError):
                return number_array(np.array(self.values, np.int64))
        return text_array([*map(str, self.values)])

    def ids(self, option: str, names: Any) -> list[int]:
        """The ids of the names given in an option. A name that the data lack is an error."""
        return [self._id(option, name) for name in as_names(names)]

    @cached_property
    def _ids(self) -> dict[Hashable, int]:
        return {name: item_id for item_id, name in enumerate(self.values)}

    def _id(self, option: str, name: Hashable) -> int:
        if isinstance(name, Hashable) and name in self._ids:
            return self._ids[name]
        raise InputError(f"{option}: the data have no item {name!r}{did_you_mean(name, self.values)}")


def as_names(given: object) -> list[Any]:
    """The value of an option that takes one name or several."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
