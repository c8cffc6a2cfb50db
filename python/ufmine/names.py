"""Item names. The core knows an item only by its position among them."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ufmine.errors import InputError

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

        if self.values and all(type(name) is int and -(2**63) <= name < 2**63 for name in self.values):
            return number_array(self.values)
        return text_array([str(name) for name in self.values])

    def ids(self, option: str, names: Any) -> list[int]:
        """The ids of the names given in an option. A name that the data lack is an error."""
        several = isinstance(names, Iterable) and not isinstance(names, str)
        return [self._id(option, name) for name in (names if several else [names])]

    @cached_property
    def _ids(self) -> dict[Hashable, int]:
        return {name: item_id for item_id, name in enumerate(self.values)}

    def _id(self, option: str, name: Hashable) -> int:
        if isinstance(name, Hashable) and name in self._ids:
            return self._ids[name]
        raise InputError(f"{option}: the data have no item {name!r}{did_you_mean(name, self.values)}")


def did_you_mean(name: object, known: Iterable[object]) -> str:
    """The end of a message about an unknown name, which offers the known ones that are close to it."""
    import difflib

    by_text = {str(other).casefold(): other for other in known}
    close = [repr(by_text[text]) for text in difflib.get_close_matches(str(name).casefold(), by_text)]
    return f"; did you mean {' or '.join(close)}?" if close else ""
