"""U-Apriori with the savings of Chui's talk: its options, and what it counts on its way."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, get_args

from ufmine import _core
from ufmine.errors import InputError
from ufmine.extras import needs_extra
from ufmine.options import number

if TYPE_CHECKING:
    import pandas as pd

    from ufmine._core import _Itemsets
    from ufmine.mining import Query

Trimming: TypeAlias = Literal["global", "local"]
GrowFrom: TypeAlias = Literal["potential", "frequent"]
PatchUp: TypeAlias = Literal["one-pass", "multi-pass"]
Decremental: TypeAlias = Literal["counters", "by-item", "hash-tree"]


@dataclass(frozen=True, kw_only=True)
class UApriori:
    """The level-wise miner, for `mine(..., algorithm=UApriori(...))`. Without options it is the plain algorithm.

    Every combination finds the same itemsets as the default algorithm, which is faster. The result's `stats` say
    what each level did.

    Attributes:
        trimming: Mine a database without the unlikely entries, and then patch up the counts. The error is bounded
            from "global" statistics of what was trimmed, or more tightly from "local" ones for blocks of rows.
        trim_below: With trimming, the probability below which entries go. "knee" takes each item's mean probability,
            and at most 0.5. None does too, but goes lower where that would leave the error bound useless.
            "crossing" takes the probability at which the item's cumulative support reaches the threshold.
        grow_from: With trimming, whether candidates are made from the "potential"ly frequent itemsets too, or from
            the "frequent" ones alone.
        patch_up: With trimming, whether the true counts are found in "one-pass", or in a pass for each length.
        decremental: Drop candidates during a scan, by "counters" for each candidate, by one counter for each item
            ("by-item"), or by counters in the nodes of the "hash-tree".
        candidate_filter: Drop candidates before a scan, by their subsets' counts and their items' highest
            probabilities.
    """

    trimming: Trimming | None = None
    trim_below: float | Literal["knee", "crossing"] | None = None
    grow_from: GrowFrom = "potential"
    patch_up: PatchUp = "one-pass"
    decremental: Decremental | None = None
    candidate_filter: bool = False

    def __post_init__(self) -> None:
        choices = {
            "trimming": (None, *get_args(Trimming)),
            "grow_from": get_args(GrowFrom),
            "patch_up": get_args(PatchUp),
            "decremental": (None, *get_args(Decremental)),
            "candidate_filter": (False, True),
        }
        for option, allowed in choices.items():
            if (value := getattr(self, option)) not in allowed:
                raise InputError(f"{option} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
        object.__setattr__(self, "candidate_filter", bool(self.candidate_filter))
        if (below := self.trim_below) not in (None, "knee", "crossing"):
            if isinstance(below, str) or not 0 <= (below := number("trim_below", below)) <= 1:
                raise InputError(f"trim_below must be between 0 and 1, or 'knee' or 'crossing', not {below!r}")
            object.__setattr__(self, "trim_below", below)

    def _mine(self, db: _core.Database, query: "Query", control: _core.Control) -> tuple["_Itemsets", "Stats"]:
        found, levels, patch_up = _core.u_apriori(db, query, self, control)
        return found, Stats([Pass(**fields) for fields in levels], [Pass(**fields) for fields in patch_up])


class Pass(NamedTuple):
    """What one pass over the transactions did. All but `seconds` is the same for any number of threads.

    Attributes:
        level: The length of its candidates, or of the longest.
        candidates: Their number, before any is pruned.
        frequent: Those that it showed to be frequent.
        potentially_frequent: Those infrequent in the trimmed database that the error bound cannot rule out.
        pruned_by_filter: Those that candidate filtering dropped before the scan.
        pruned_by_decremental: Those that decremental pruning dropped during it.
        pruned_by_trimming: Those that trimming's pruning module dropped after it.
        increments: The subset increments: how often a transaction added to a candidate's count.
        entries_read: The entries of the database that it scanned.
        seconds: Its time, from making its candidates to judging them.
        pruned_along_scan: Those that decremental pruning dropped after each twentieth of the transactions.
    """

    level: int
    candidates: int
    frequent: int
    potentially_frequent: int
    pruned_by_filter: int
    pruned_by_decremental: int
    pruned_by_trimming: int
    increments: int
    entries_read: int
    seconds: float
    pruned_along_scan: list[int]


_HEADINGS = ("candidates", "frequent", "potential", "filtered", "decremented", "bounded", "increments", "entries read")


@dataclass(frozen=True, repr=False)
class Stats:
    """The passes of a run of U-Apriori.

    Attributes:
        levels: A pass for each length. The first also makes the database that the others scan.
        patch_up: With trimming, the passes over the original database that follow.
    """

    levels: list[Pass]
    patch_up: list[Pass]

    @property
    def increments(self) -> int:
        """The subset increments of all passes."""
        return sum(one.increments for one in self.levels + self.patch_up)

    @property
    def entries_read(self) -> int:
        """The entries that all passes read."""
        return sum(one.entries_read for one in self.levels + self.patch_up)

    @property
    def seconds(self) -> float:
        """The time of all passes."""
        return sum(one.seconds for one in self.levels + self.patch_up)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each pass, whose `phase` is "level" or "patch-up"."""
        with needs_extra("pandas"):
            import pandas as pd

        return pd.DataFrame([{"phase": phase, **one._asdict()} for phase, one in self._phases()])

    def __repr__(self) -> str:
        table: list[Any] = [("", *_HEADINGS, "seconds")]
        for phase, one in self._phases():
            counts = (f"{count:,}" for count in one[1 : 1 + len(_HEADINGS)])
            table.append((f"{phase} {one.level}", *counts, f"{one.seconds:.3f}"))
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in table)

    def _phases(self) -> list[tuple[str, Pass]]:
        return [("level", one) for one in self.levels] + [("patch-up", one) for one in self.patch_up]
