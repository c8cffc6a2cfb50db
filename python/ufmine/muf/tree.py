"""The mUF-tree, to inspect, draw and shuffle one pair of paths at a time."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ufmine import _core
from ufmine.control import DEFAULT_LIMIT, Progress, controlled
from ufmine.database import Database, as_database
from ufmine.errors import InputError
from ufmine.muf import drawing
from ufmine.muf.options import PatternQuery, ShuffleKind, TreeOptions, thresholds
from ufmine.muf.parts import HeaderEntry, Label, Node, PathPair, Shuffle, Step
from ufmine.options import whole_number
from ufmine.phrases import counted
from ufmine.results.ranges import RangePatterns

if TYPE_CHECKING:
    from ufmine._core import _ItemLists, _Label, _PathPair

_REPR_NODES = 100


class MufTree:
    """Wang and Ng's mUF-tree: a prefix tree of the transactions, whose nodes each hold an item and a range.

    `len` counts its nodes, and `print` draws it. Shuffling it until `shuffle` returns None goes through the same
    trees as `uf_evolve` does with the same options.

    Args:
        data: A `Database`, or a path, a frame or a matrix.
        max_width: The widest range that a merge may make.
        ignore_below: Probabilities under this count as absent.
        shuffle: How pairs are chosen: "best-pair" (UF-Shuffle) or "every-pair" (UF-Shuffle_2).
    """

    def __init__(
        self, data: object, *, max_width: float = 0.3, ignore_below: float = 0.1, shuffle: ShuffleKind = "best-pair"
    ) -> None:
        self._construct(as_database(data), None, TreeOptions.checked(max_width, ignore_below, shuffle))

    @classmethod
    def as_written(
        cls,
        records: Iterable[Mapping[Any, float]],
        *,
        max_width: float = 0.3,
        ignore_below: float = 0.1,
        shuffle: ShuffleKind = "best-pair",
    ) -> Self:
        """The tree in which labels of equal support keep the order that these dicts of probabilities give them.

        The paper's figures depend on that order, which a `Database` does not keep.
        """
        records = list(records)
        if not all(isinstance(record, Mapping) for record in records):
            raise InputError("as_written takes a dict of probabilities for each record")
        db = Database.from_records(records)
        ids = {name: item for item, name in enumerate(db.items)}
        written = [[ids[name] for name in record if name in ids] for record in records]
        offsets = np.cumsum([0, *map(len, written)], dtype=np.int64)
        items = np.fromiter((item for record in written for item in record), np.uint32)
        tree = cls.__new__(cls)
        tree._construct(db, (offsets, items), TreeOptions.checked(max_width, ignore_below, shuffle))
        return tree

    def _construct(self, db: Database, written: "_ItemLists | None", options: TreeOptions) -> None:
        self.database, self._options = db, options
        with controlled(1, None, None) as control:
            self._core = _core.MufTree(db._core, written, options, control)

    def __len__(self) -> int:
        return len(self._core)

    @property
    def iteration(self) -> int:
        """The iteration of the last shuffle; 0 before the first."""
        return self._core.iteration

    @property
    def nodes(self) -> list[Node]:
        """The nodes as they are now, from left to right, each before its children."""
        return [
            Node(number, parent, self._label(label), frequency, records)
            for number, parent, label, frequency, records in self._core.nodes()
        ]

    @property
    def header_table(self) -> list[HeaderEntry]:
        """The labels as they are now, by falling support."""
        return [HeaderEntry(self._label(label), support, nodes) for label, support, nodes in self._core.header_table()]

    def compare(self, leaf: int, other_leaf: int) -> PathPair:
        """Compare the paths that end at the nodes with these numbers."""
        numbers = (whole_number("a leaf's number", number) or 0 for number in (leaf, other_leaf))
        return self._pair(self._core.compare(*(min(number, 2**32 - 1) for number in numbers)))

    def shuffle(self) -> Shuffle | None:
        """Shuffle and merge the next pair of paths, and say what that did. None means that no pair is eligible."""
        with controlled(1, None, None) as control:
            done = self._core.shuffle(control)
        if done is None:
            return None
        pair, steps, gains = done
        relabelled: dict[Label, list[int]] = {}
        for label, rows in gains:
            relabelled.setdefault(self._label(label), []).extend(rows)
        for rows in relabelled.values():
            rows.sort()
        return Shuffle(self.iteration, self._pair(pair), [Step(*step) for step in steps], relabelled)

    def mine(
        self,
        *,
        min_support: float | None = None,
        min_count: float | None = None,
        min_len: int = 1,
        max_len: int | None = None,
        threads: int | None = None,
        progress: Progress = None,
        limit: int | None = DEFAULT_LIMIT,
    ) -> RangePatterns:
        """UF-Mine: the patterns that are frequent in the tree as it is now. The options are those of `uf_evolve`."""
        query = PatternQuery.checked(len(self.database), min_support, min_count, min_len, max_len)
        with controlled(threads, progress, limit) as control:
            found = self._core.mine(query, control)
        return RangePatterns._from_core(found, self.database, thresholds(min_support, query, self._options))

    def to_graphviz(self, *, node_links: bool = False) -> str:
        """The tree in Graphviz's language, with the node-links as dashed arrows if asked for."""
        return drawing.as_graphviz(self.nodes, self.header_table if node_links else [])

    def __str__(self) -> str:
        return drawing.as_text(self.nodes)

    def __repr__(self) -> str:
        sizes = f"{counted(len(self), 'node')} for {counted(len(self.database), 'transaction')}"
        summary = f"<MufTree: {sizes}, iteration {self.iteration}>"
        return summary if len(self) > _REPR_NODES else f"{summary}\n{self}"

    def _name(self, item: int) -> Hashable:
        name: Hashable = self.database._names.values[item]
        return name

    def _label(self, label: "_Label") -> Label:
        item, lower, upper = label
        return Label(self._name(item), lower, upper)

    def _pair(self, pair: "_PathPair") -> PathPair:
        (ancestors, first, second), common_items, case, eligible = pair
        return PathPair(ancestors, first, second, [self._name(item) for item in common_items], case, eligible)
