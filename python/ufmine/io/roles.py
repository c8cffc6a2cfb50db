"""Which column of a table is what: from the options, then the usual names, then what the columns hold.

Where two readings remain, the error names both. No column of numbers is passed over in silence.
"""

import re
from typing import NamedTuple

import numpy as np

from ufmine.errors import InputError
from ufmine.io.columns import Column, Table
from ufmine.io.headings import find, is_id_name, is_unnamed, named_roles, unnamed_probability, usual_role
from ufmine.io.loaded import Options
from ufmine.phrases import listed

_SUMMARY = re.compile(r"\s*(grand )?(totals?|sum|mean|average):?\s*", re.IGNORECASE)


class Long(NamedTuple):
    """A row for each entry. Without `transaction`, the whole table is one; without `probability`, all is certain."""

    transaction: Column | None
    item: Column
    probability: Column | None


class Wide(NamedTuple):
    """A row for each transaction, and a column for each item."""

    ids: list[Column]
    items: list[Column]


def assign(table: Table, options: Options) -> Long | Wide:
    """The part that each column plays."""
    everything = [*table.index, *table.columns]
    named = named_roles(everything, options)
    ignored = {find(everything, "ignore", name) for name in options.ignore}
    columns = [c for c in table.columns if c not in ignored and not (is_unnamed(c.name) and c.holds == "nothing")]
    if options.layout == "wide" and named.keys() - {"transaction"}:
        raise InputError('item= and probability= name the columns of a long table, but layout="wide"')
    if options.layout != "wide":
        index = [column for column in table.index if column not in ignored]
        for candidates in [columns, index + columns] if index else [columns]:
            is_last_chance = len(candidates) > len(columns) or not index
            if long := _long(candidates, named, options, insist=is_last_chance):
                return long
    first = columns[0] if columns and not named and ignored.isdisjoint(table.columns[:1]) else None
    ids = [*named.values(), *(c for c in columns if c not in named.values() and _is_id(c, is_first=c is first))]
    if ids and table.rows and _SUMMARY.fullmatch(str(last := ids[0].cells[-1].as_py())):
        raise InputError(f"{table.place(table.rows - 1)}: {last!r} sums up the other rows; remove that row")
    return Wide(ids, [column for column in columns if column not in ids])


def _is_id(column: Column, *, is_first: bool) -> bool:
    if is_first and is_unnamed(column.name):
        return column.holds != "fractions"
    if is_id_name(column.name):
        # Rowing is an item too.
        return column.holds != "fractions" and not (column.holds == "truths" and column.repeats and not is_first)
    if not is_first or column.holds_probabilities:
        return False
    if column.holds == "text":
        return True
    numbers = np.sort(column.numbers[np.isfinite(column.numbers)])
    return bool(
        numbers.max(initial=0) > 1 and (numbers == np.floor(numbers)).all() and (numbers[1:] != numbers[:-1]).all()
    )


def _long(columns: list[Column], named: dict[str, Column], options: Options, *, insist: bool) -> Long | None:
    """The long reading, or None if the table is not long. Unless told to `insist`, also None if it is incomplete."""
    found = _by_name(columns, named, options)
    if not (options.layout == "long" or named.keys() - {"transaction"} or _looks_long(columns, found, options)):
        return None
    if not insist and "transaction" not in found:
        return None
    if options.per_file:
        found.pop("transaction", None)
    rest = [column for column in columns if all(column not in matches for matches in found.values())]
    needed = [role for role in ("transaction", "item")[options.per_file :] if role not in found]
    if len(rest) > len(needed) and is_unnamed(rest[0].name) and not rest[0].repeats:
        del rest[0]  # The numbers of the rows, as pandas and R save them.
    if options.probability is None and len(rest) == len(needed) + 1 and rest[-1].holds != "text":
        del rest[-1]
    if "probability" not in found and options.probability is not None and len(rest) > len(needed):
        found |= _probability_by_content(rest, spare=len(rest) - len(needed))
        rest = [column for column in rest if column not in found.get("probability", [])]
    if needed and len(rest) != len(needed):
        what, ask = " and the ".join(needed), " and ".join(f"{role}=" for role in needed)
        fault = (
            f"cannot tell which column holds the {what}: name one of {listed([c.name for c in rest], 12)} with {ask}"
        )
        whole = "; per_file=True makes each file one transaction" if "transaction" in needed else ""
        raise InputError((fault if rest else f"no column holds the {what}") + whole)
    found |= {role: [column] for role, column in zip(needed, rest, strict=False)}
    for role, matches in found.items():
        if len(matches) > 1:
            raise InputError(f"any of {listed([c.name for c in matches])} could be the {role}; choose with {role}=")
    chosen = {role: matches[0] for role, matches in found.items()}
    return Long(chosen.get("transaction"), chosen["item"], chosen.get("probability"))


def _by_name(columns: list[Column], named: dict[str, Column], options: Options) -> dict[str, list[Column]]:
    """The candidates for each role: the column that an option names, or else those with its usual names."""
    found = {role: [column] for role, column in named.items()}
    for column in columns:
        role = usual_role(column.name)
        is_open = role not in named and not (role == "probability" and options.probability is None)
        if role and is_open and column not in named.values():
            found.setdefault(role, []).append(column)
    return found


def _looks_long(columns: list[Column], found: dict[str, list[Column]], options: Options) -> bool:
    if len(found) == 3 and len(columns) == 3:
        return found["item"][0].name == "item" or found["item"][0].holds != "fractions"
    if "item" in found and not all(column.holds_probabilities for column in found["item"]):
        return len(found) > 1 or (options.per_file and len(columns) <= 2) or _has_long_shape(columns, found)
    if len(columns) == 2 and found.keys() == {"transaction", "probability"}:
        return found["transaction"][0].repeats
    if options.per_file and len(columns) == 2:
        return False
    return _has_long_shape(columns, found)


def _has_long_shape(columns: list[Column], found: dict[str, list[Column]]) -> bool:
    """Whether the columns are ids that repeat, items, and perhaps probabilities, or numbers in their place."""
    columns = [column for column in columns if not is_unnamed(column.name) or column.repeats]
    if len(columns) not in (2, 3):
        return False
    ids = found.get("transaction", columns)[0]
    others = [column for column in columns if column is not ids]
    kinds = sorted("probabilities" if column.holds_probabilities else column.holds for column in others)
    is_long = kinds in (
        ["text"],
        ["numbers"],
        ["numbers", "probabilities"],
        ["probabilities", "text"],
        ["numbers", "text"],
    )
    return is_long and ("transaction" in found or not ids.holds_probabilities) and ids.repeats


def _probability_by_content(rest: list[Column], *, spare: int) -> dict[str, list[Column]]:
    """The probabilities among columns that no name has placed, of which `spare` are not needed for other roles."""
    numeric = [column for column in rest if column.holds not in ("text", "nothing")]
    fractions = [column for column in numeric if column.holds == "fractions"]
    if spare == 1 and numeric and (fractions or len(rest) == 1 or rest[-1] in numeric or numeric[-1].holds == "truths"):
        return {"probability": fractions or numeric[-1:]}
    if len(fractions) > 1 and spare == len(rest):
        names = listed([column.name for column in fractions])
        raise InputError(
            f"this is a long table if probability= names one of {names}, "
            'or a wide one if layout="wide" and ignore= leaves out the columns of text'
        )
    if fractions or (numeric and spare == len(rest)):
        raise unnamed_probability(fractions or numeric)
    return {}
