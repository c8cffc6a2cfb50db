"""The usual names of columns, in any letter case."""

import re
from collections.abc import Hashable

_IDS = {"id", "row", "index", "rowid", "tid", "transaction", "transactionid"}
_ROLES = {
    **dict.fromkeys(_IDS - {"row", "index", "rowid"}, "transaction"),
    **dict.fromkeys(["basket", "basketid", "orderid"], "transaction"),
    **dict.fromkeys(["item", "items", "itemid", "itemname", "label", "labels", "species", "product"], "item"),
    **dict.fromkeys(["probability", "probabilities", "p", "prob", "score", "scores", "confidence"], "probability"),
}
_UNNAMED = re.compile(r"\s*|Unnamed: \d+|__index_level_\d+__")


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
