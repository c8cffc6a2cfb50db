"""What a `MufTree` tells of itself. Nodes go by their numbers, as in the paper's N15."""

from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple

from ufmine.phrases import counted
from ufmine.results.display import items_text, pattern_text


class Label(NamedTuple):
    """An item with a closed range of probabilities."""

    item: Hashable
    lower: float
    upper: float

    def __str__(self) -> str:
        return pattern_text([self.item], [self.lower], [self.upper])


class Node(NamedTuple):
    """One node.

    Attributes:
        number: Nodes are numbered from 1 as they are made, and a merge makes a new one.
        parent: The number of its parent, or None under the root.
        label: Its item and range.
        frequency: How many records pass through it.
        records: The rows, from 0, of the records that end at it.
    """

    number: int
    parent: int | None
    label: Label
    frequency: int
    records: list[int]

    def __str__(self) -> str:
        return f"N{self.number} {self.label}:{self.frequency}"


class HeaderEntry(NamedTuple):
    """One row of the header table: a label, the sum of its nodes' frequencies, and its node-links."""

    label: Label
    support: int
    nodes: list[int]


class PathPair(NamedTuple):
    """Two paths compared, as in a row of the paper's Table 4.

    Attributes:
        common_ancestor_path: The nodes that both pass through.
        first: The rest of the left path.
        second: The rest of the right path.
        common_items: The items that both hold within range, in the order in which they would be merged.
        case: The shuffle case: 1 if neither path overlaps another, 2 if the second does, 3 if the first does, 4 if
            both do, and 0 if one that overlaps would have to be shuffled.
        eligible: Whether they may be merged.
    """

    common_ancestor_path: list[int]
    first: list[int]
    second: list[int]
    common_items: list[Hashable]
    case: int
    eligible: bool

    def __str__(self) -> str:
        paths = f"{_path_text(self.first)} and {_path_text(self.second)}"
        return f"{paths}: common items {{{items_text(self.common_items)}}}, case {self.case}"


class Step(NamedTuple):
    """One edit of the tree.

    The `nodes` of a "split" are the old node and the new one; of a "raise", the node and the one that it now stands
    over; and of a "merge", the two old nodes and the new one.
    """

    action: Literal["split", "raise", "merge"]
    nodes: list[int]

    def __str__(self) -> str:
        return _STEP_TEXTS[self.action].format(*self.nodes)


class Shuffle(NamedTuple):
    """What one shuffle and merge did.

    Attributes:
        iteration: The iteration that it belongs to, from 1.
        pair: The two paths, as they were before.
        steps: The edits of the tree, in order.
        relabelled: Each wider label, with the rows of the records that now have it in place of their old one.
    """

    iteration: int
    pair: PathPair
    steps: list[Step]
    relabelled: dict[Label, list[int]]

    def __str__(self) -> str:
        gains = (f"{counted(len(rows), 'record')} gained {label}" for label, rows in self.relabelled.items())
        return "\n  ".join([f"iteration {self.iteration}: {self.pair}", *map(str, self.steps), *gains])


_STEP_TEXTS = {"split": "split N{1} off N{0}", "raise": "raise N{} over N{}", "merge": "merge N{} and N{} into N{}"}


def _path_text(nodes: Iterable[int]) -> str:
    return f"<{' '.join(f'N{node}' for node in nodes)}>"
