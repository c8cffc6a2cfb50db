"""What every way of loading data takes and gives, and the words for a bad entry."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, get_args

from ufmine import _core
from ufmine.errors import InputError
from ufmine.options import check_choice

if TYPE_CHECKING:
    import pyarrow as pa

Duplicates: TypeAlias = Literal["max", "noisy-or", "error"]
Layout: TypeAlias = Literal["wide", "long", "baskets", "fimi", "spmf", "pami", "jsonl"]
EmptyRows: TypeAlias = Literal["skip", "keep"]
SharedIds: TypeAlias = Literal["merge", "separate"]

LAYOUT_NAMES = {"baskets": "baskets", "fimi": "FIMI", "spmf": "SPMF", "pami": "PAMI", "jsonl": "JSON Lines"}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `ufmine.read`, which describes them."""

    layout: Layout | None = None
    transaction: Hashable | None = None
    item: Hashable | None = None
    probability: Hashable | EllipsisType | None = ...
    ignore: Sequence[Hashable] = ()
    duplicates: Duplicates = "max"
    encoding: str = "utf-8"
    separator: str | None = None
    header: bool | None = None
    comments: bool | None = None
    empty_rows: EmptyRows | None = None
    sheet: str | None = None
    per_file: bool = False
    shared_ids: SharedIds | None = None

    def __post_init__(self) -> None:
        check_choice("duplicates", self.duplicates, get_args(Duplicates))
        for option, choices in [("layout", Layout), ("empty_rows", EmptyRows), ("shared_ids", SharedIds)]:
            if getattr(self, option) is not None:
                check_choice(option, getattr(self, option), get_args(choices))
        if self.separator is not None and self.separator not in list(",;\t| :^~"):
            raise InputError(f"separator must be a tab, a space or one of , ; | : ^ ~, not {self.separator!r}")

    @property
    def roles(self) -> dict[str, Hashable]:
        """The columns that were named, by their role."""
        given = {"transaction": self.transaction, "item": self.item, "probability": self.probability}
        return {role: name for role, name in given.items() if name is not None and name is not ...}


class Loaded(NamedTuple):
    """The makings of a `Database`."""

    core: _core.Database
    names: list[Any]
    notes: tuple[str, ...] = ()
    """What was taken for what."""
    ids: "pa.Array | None" = None
    """Each transaction's id, if its entries may go on in another file."""


@contextmanager
def explaining(place: Callable[[int, Any], str]) -> Iterator[None]:
    """Put the core's complaint about an entry into words. `place` names a row and an item as the user would."""
    try:
        yield
    except _core.BadEntry as bad:
        row, item, value = bad.args
        fault = 'it is repeated, which duplicates="error" forbids' if value is None else not_a_probability(value)
        raise InputError(f"{place(row, item)}: {fault}") from None


def not_a_probability(value: float) -> str:
    """Why a number is refused, and what it may be instead."""
    shown = repr(float(value)).removesuffix(".0")
    if not math.isfinite(value):
        hint = ""
    elif value < 0:
        hint = "; if these are logits or log probabilities, convert them first"
    elif value < 1.001:
        hint = "; if that is a rounding error, clip the values first"
    else:
        percent = f"percentages, divide them by 100 or write {shown}%; if " if value <= 100 else ""
        hint = f"; if these are {percent}quantities or logits, convert them first"
    return f"{shown} is not a probability between 0 and 1{hint}"
