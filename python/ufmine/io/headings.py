"""Columns by their names, in any letter case: the usual ones, and those that options give."""

import re
from collections.abc import Hashable, Sequence
from typing import Protocol, TypeVar

from ufmine.errors import InputError
from ufmine.io.loaded import Options
from ufmine.phrases import did_you_mean, listed

_IDS = {"id", "row", "index", "rowid", "tid", "transaction", "transactionid"}
_ROLES = {
    **dict.fromkeys(_IDS - {"row", "index", "rowid"}, "transaction"),
    **dict.fromkeys(["basket", "basketid", "orderid"], "transaction"),
    **dict.fromkeys(["item", "items", "itemid", "itemname", "label", "labels", "species", "product"], "item"),
    **dict.fromkeys(["probability", "probabilities", "p", "prob", "score", "scores", "confidence"], "probability"),
}
_UNNAMED = re.compile(r"\s*|Unnamed: \d+|__index_level_\d+__")


class _HasName(Protocol):
    @property
    def name(self) -> Hashable: ...


_Column = TypeVar("_Column", bound=_HasName)


def named_roles(columns: Sequence[_Column], options: Options) -> dict[str, _Column]:
    """The columns that the options name, by their role."""
    named = {role: find(columns, role, name) for role, name in options.roles.items()}
    if len({id(column) for column in named.values()}) < len(named):
        raise InputError("transaction=, item= and probability= must name different columns")
    return named


def find(columns: Sequence[_Column], option: str, name: Hashable) -> _Column:
    """The column that an option names, in any letter case."""
    matches = [column for column in columns if column.name == name]
    matches = matches or [c for c in columns if str(c.name).strip().casefold() == str(name).strip().casefold()]
    if len(matches) > 1:
        raise InputError(f"{option}: {len(matches)} columns are named {name!r}")
    if not matches:
        names = [column.name for column in columns]
        offer = did_you_mean(name, names) or f"; the columns are {listed(names, 12)}"
        raise InputError(f"{option}: there is no column {name!r}{offer}")
    return matches[0]


def unnamed_probability(candidates: Sequence[_HasName]) -> InputError:
    """The error for columns of numbers beside the items, of which none has a usual name."""
    return InputError(
        f"no column is named as the probability: choose among {listed([column.name for column in candidates], 12)} "
        "with probability=, or take every item as certain with probability=None"
    )


def usual_role(name: Hashable) -> str | None:
    """The part that a column of this name plays in a long table."""
    return _ROLES.get(_letters(name))


def is_id_name(name: Hashable) -> bool:
    """Whether a column of this name holds the ids of a wide table."""
    return _letters(name) in _IDS


def names_columns(cells: list[str]) -> bool:
    """Whether a row is a header by its words alone."""
    return is_id_name(cells[0]) or len({usual_role(cell) for cell in cells} - {None}) > 1


def is_unnamed(name: Hashable) -> bool:
    """Whether a name is empty, or is what pandas makes of an empty one."""
    return isinstance(name, str) and bool(_UNNAMED.fullmatch(name))


def _letters(name: Hashable) -> str:
    return name.casefold().replace("_", "").replace(" ", "") if isinstance(name, str) else ""
