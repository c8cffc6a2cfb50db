"""The options that `uf_evolve` and `MufTree` share, as the core takes them and as a result remembers them."""

from typing import Any, Literal, NamedTuple, Self, TypeAlias

from ufmine.options import number, threshold, whole_number

ShuffleKind: TypeAlias = Literal["best-pair", "every-pair"]


class TreeOptions(NamedTuple):
    """What decides how the tree is built and shuffled."""

    max_width: float
    ignore_below: float
    shuffle: str

    @classmethod
    def checked(cls, max_width: float, ignore_below: float, shuffle: ShuffleKind) -> Self:
        return cls(number("max_width", max_width), number("ignore_below", ignore_below), str(shuffle))


class PatternQuery(NamedTuple):
    """What decides which patterns are mined from it."""

    min_count: float
    min_len: int | None
    max_len: int | None

    @classmethod
    def checked(
        cls, transactions: int, min_support: float | None, min_count: float | None, min_len: int, max_len: int | None
    ) -> Self:
        lengths = whole_number("min_len", min_len), whole_number("max_len", max_len)
        return cls(threshold(transactions, min_support, min_count), *lengths)


def thresholds(min_support: float | None, query: PatternQuery, tree: TreeOptions) -> dict[str, Any]:
    """The options that chose a result's rows. Those that say nothing are None."""
    return {
        **(
            {"min_count": query.min_count}
            if min_support is None
            else {"min_support": number("min_support", min_support)}
        ),
        **tree._asdict(),
        "min_len": None if query.min_len == 1 else query.min_len,
        "max_len": query.max_len,
    }
