"""Which column of a Spark frame is what, from the options and the schema alone, since no row may reach the driver."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql

from ufmine.errors import InputError
from ufmine.io.headings import find, is_id_name, is_unnamed, named_roles, unnamed_probability, usual_role
from ufmine.io.loaded import Options
from ufmine.phrases import listed


class Reading(NamedTuple):
    """How an executor reads its rows. Long: transaction, item, probability. Lists: items, probabilities."""

    layout: Literal["long", "wide", "lists"]
    names: list[str]
    """What the user calls the columns. Without the last of those above, all items are certain."""
    options: Options
    has_integer_items: bool = False


class _Field(NamedTuple):
    name: str
    kind: types.DataType
    column: Column


def arrange(frame: DataFrame, options: Options) -> tuple[DataFrame, Reading]:
    """The columns that matter, named by their positions, and how to read them."""
    schema, frame = frame.schema, _numbered(frame)
    fields = [_Field(field.name, field.dataType, frame[at]) for at, field in enumerate(schema)]
    named = named_roles(fields, options)
    ignored = {find(fields, "ignore", name).name for name in options.ignore}
    fields = [field for field in fields if field.name not in ignored]

    item = None if options.layout == "wide" else named.get("item") or _item(fields, named)
    if item is None and (options.layout == "long" or named.keys() - {"transaction"}):
        raise InputError(f"name the column of items with item=, and no other layout; there are {_listed(fields)}")
    if item is None:
        chosen = _wide(fields, named.get("transaction"))
        reading = Reading("wide", [field.name for field in chosen], options)
    else:
        chosen = _with_items(fields, item, named, options)
        kind = chosen[0].kind.elementType if isinstance(chosen[0].kind, types.ArrayType) else item.kind
        if not isinstance(kind, types.IntegralType | types.StringType):
            raise InputError(f"column {item.name!r}: items must be integers or text, not {kind.simpleString()}")
        names, are_integers = [field.name for field in chosen], isinstance(kind, types.IntegralType)
        reading = Reading("lists" if _is_nested(item) else "long", names, options, are_integers)
    return _numbered(frame.select([field.column for field in chosen])), reading


def _numbered(frame: DataFrame) -> DataFrame:
    """Spark would read a dot or a backtick in a name as syntax."""
    return frame.toDF(*(f"_{at}" for at in range(len(frame.columns))))


def _with_items(fields: list[_Field], item: _Field, named: dict[str, _Field], options: Options) -> list[_Field]:
    if isinstance(item.kind, types.MapType):
        if "probability" in named:
            raise InputError(f"probability: the maps in {item.name!r} hold their own")
        keys = _Field(f"keys of {item.name}", types.ArrayType(item.kind.keyType), sql.map_keys(item.column))
        return [keys] if options.probability is None else [keys, item._replace(column=sql.map_values(item.column))]
    taken = {item.name, *(field.name for field in named.values())}
    rest = [field for field in fields if field.name not in taken and _is_nested(field) == _is_nested(item)]
    chosen = [item]
    if not _is_nested(item):
        transaction = named.get("transaction") or _usual(rest, "transaction")
        if transaction is None:
            raise InputError(f"name the column of transaction ids with transaction=; there are {_listed(fields)}")
        chosen, rest = [transaction, item], [field for field in rest if field is not transaction]
    if options.probability is None:
        return chosen
    if probability := named.get("probability") or _usual(rest, "probability"):
        if _is_nested(probability) != _is_nested(item):
            raise InputError(f"either both or neither of {item.name!r} and {probability.name!r} must hold arrays")
        return [*chosen, probability]
    if numeric := [field for field in rest if isinstance(field.kind, types.NumericType | types.ArrayType)]:
        raise unnamed_probability(numeric)
    return chosen


def _item(fields: list[_Field], named: dict[str, _Field]) -> _Field | None:
    """The column of items, where no option names it. A wide frame has none."""
    fields = [field for field in fields if field.name not in {field.name for field in named.values()}]
    if maps := [field for field in fields if isinstance(field.kind, types.MapType)]:
        return _only(maps, "item")
    labels = [field for field in fields if not isinstance(field.kind, types.FractionalType | types.BooleanType)]
    return _usual(labels, "item") or _only([field for field in fields if _is_nested(field)], "item")


def _wide(fields: list[_Field], transaction: _Field | None) -> list[_Field]:
    def is_id(field: _Field) -> bool:
        if isinstance(field.kind, types.FractionalType | types.BooleanType):
            return field is transaction
        is_leading_text = transaction is None and field is fields[0] and isinstance(field.kind, types.StringType)
        return field is transaction or is_id_name(field.name) or is_unnamed(field.name) or is_leading_text

    items = [field for field in fields if not is_id(field)]
    for field in items:
        if not isinstance(field.kind, types.NumericType | types.BooleanType):
            raise InputError(
                f"column {field.name!r} holds {field.kind.simpleString()}, not probabilities; cast it, or leave it out "
                "with ignore=, or if the frame is long, name its columns with transaction=, item= and probability="
            )
    if not items:
        raise InputError(f"no column holds probabilities: there are only {_listed(fields)}")
    return items


def _usual(fields: list[_Field], role: str) -> _Field | None:
    return _only([field for field in fields if usual_role(field.name) == role], role)


def _only(fields: list[_Field], option: str) -> _Field | None:
    if len(fields) > 1:
        raise InputError(f"{option}: it could be any of {_listed(fields)}; choose one with {option}=")
    return fields[0] if fields else None


def _is_nested(field: _Field) -> bool:
    return isinstance(field.kind, types.ArrayType | types.MapType)


def _listed(fields: Sequence[_Field]) -> str:
    return listed([field.name for field in fields], 12)
