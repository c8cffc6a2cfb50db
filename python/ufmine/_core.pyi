from collections.abc import Callable, Iterable
from typing import Any, Literal, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ufmine.apriori import UApriori
from ufmine.mining import Query
from ufmine.ranges import RangeQuery
from ufmine.results.patterns import RuleQuery

_Floats: TypeAlias = NDArray[np.float64]
_Offsets: TypeAlias = NDArray[np.int64]
_ItemIds: TypeAlias = NDArray[np.uint32]
_ItemLists: TypeAlias = tuple[_Offsets, _ItemIds]
_Itemsets: TypeAlias = tuple[_ItemLists, _Floats, _Floats | None]

__version__: str

# Control

DEFAULT_LIMIT: int

@final
class Control:
    def __new__(cls, threads: int, limit: int | None, report: Callable[[str, int, int], None] | None) -> Self: ...

def count_of_support(min_support: float, transactions: int) -> float: ...

# Transactions

@final
class Database:
    def __new__(
        cls, offsets: _Offsets, item_ids: _ItemIds, probabilities: _Floats, item_count: int, duplicates: str
    ) -> Self: ...
    @staticmethod
    def from_entries(
        rows: _ItemIds, item_ids: _ItemIds, probabilities: _Floats, shape: tuple[int, int], duplicates: str
    ) -> Database: ...
    @staticmethod
    def from_blocks(blocks: Iterable[_Floats], shape: tuple[int, int]) -> Database: ...
    def __len__(self) -> int: ...
    @property
    def entry_count(self) -> int: ...
    def item_counts(self) -> _Floats: ...
    def to_csr(self) -> tuple[_Offsets, _ItemIds, _Floats]: ...

class BadEntry(ValueError): ...

MAX_ROWS: int
MAX_ITEMS: int

def from_records(records: Iterable[object], duplicates: str) -> tuple[Database, list[Any]]: ...
def from_lines(
    data: bytes, layout: str, separator: str, ignored: list[str], duplicates: str, control: Control
) -> tuple[Database, list[Any]]: ...
def natural_order(names: list[Any]) -> _Offsets: ...
def common_order(columns: list[_ItemLists], item_count: int) -> list[int] | None: ...
def first_records(data: bytes, separator: str, most: int) -> list[tuple[int, int, list[str]]]: ...
def record_shapes(data: bytes, separator: str) -> tuple[_Offsets, _Offsets]: ...
def cell_value(cell: str) -> float | None: ...

_Chunks: TypeAlias = list[tuple[NDArray[np.int32], NDArray[np.uint8]]]
_Labelled: TypeAlias = tuple[NDArray[np.int32], _Offsets, NDArray[np.uint8]]

def cell_values(chunks: _Chunks) -> _Floats: ...
def cell_labels(chunks: _Chunks, trim: bool) -> _Labelled: ...
def integer_labels(
    chunks: list[NDArray[np.int64]], bounds: tuple[int, int]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
def member_labels(chunks: _Chunks) -> tuple[_Offsets, _Labelled]: ...
def counted_itemsets(data: bytes, control: Control) -> tuple[_Offsets, _Labelled, _Floats]: ...

# Given itemsets

def count(database: Database, itemsets: _ItemLists, control: Control) -> _Floats: ...
def support_distribution(database: Database, itemset: list[int], control: Control) -> _Floats: ...
def spreads(
    database: Database, itemsets: _ItemLists, level: float, control: Control
) -> tuple[_Floats, NDArray[np.int64], NDArray[np.int64]]: ...

# Itemsets

def mine(database: Database, query: Query, control: Control) -> _Itemsets: ...
def u_apriori(
    database: Database, query: Query, options: UApriori, control: Control
) -> tuple[_Itemsets, list[dict[str, Any]], list[dict[str, Any]]]: ...

# Range patterns

_Counts: TypeAlias = NDArray[np.int64]
_LabelLists: TypeAlias = tuple[_ItemLists, _Floats, _Floats]
_RangePatterns: TypeAlias = tuple[_LabelLists, _Counts, tuple[_Counts, _Counts] | None, int]

def count_ranges(database: Database, patterns: _LabelLists, control: Control) -> _Counts: ...

# Rules

_Measures: TypeAlias = list[tuple[str, _Floats]]
_Peaks: TypeAlias = tuple[float, float, bool]

def rules(
    itemsets: _ItemLists,
    counts: tuple[_Floats, int, Callable[[_ItemLists], _Floats]],
    query: RuleQuery,
    control: Control,
) -> tuple[_ItemLists, _ItemLists, _Measures, _Peaks | None]: ...
def range_rules(
    patterns: _LabelLists,
    counts: tuple[_Floats, int, Callable[[_LabelLists], _Floats]],
    query: RuleQuery,
    control: Control,
) -> tuple[_LabelLists, _LabelLists, _Measures, _Peaks | None]: ...

# Results

def named_lists(lists: _ItemLists, names: list[Any], sets: bool) -> list[Any]: ...
def whole_count(min_count: float) -> int: ...
def mine_ranges(database: Database, query: RangeQuery, control: Control) -> _RangePatterns: ...

# The mUF-tree

_TreeOptions: TypeAlias = tuple[float, float, str]
_PatternQuery: TypeAlias = tuple[float, int | None, int | None]
_Label: TypeAlias = tuple[int, float, float]
_PathPair: TypeAlias = tuple[list[list[int]], list[int], int, bool]
_Step: TypeAlias = tuple[Literal["split", "raise", "merge"], list[int]]

def uf_evolve(
    database: Database, tree: _TreeOptions, query: _PatternQuery, control: Control
) -> tuple[_RangePatterns, list[int]]: ...

@final
class MufTree:
    def __new__(
        cls, database: Database, written: _ItemLists | None, options: _TreeOptions, control: Control
    ) -> Self: ...
    def __len__(self) -> int: ...
    @property
    def iteration(self) -> int: ...
    def nodes(self) -> list[tuple[int, int | None, _Label, int, list[int]]]: ...
    def header_table(self) -> list[tuple[_Label, int, list[int]]]: ...
    def compare(self, one: int, other: int) -> _PathPair: ...
    def shuffle(self, control: Control) -> tuple[_PathPair, list[_Step], list[tuple[_Label, list[int]]]] | None: ...
    def mine(self, query: _PatternQuery, control: Control) -> _RangePatterns: ...

# Spark

def keep_frequent(itemsets: _ItemLists, counts: _Floats, min_count: float, control: Control) -> _Itemsets: ...
def apriori_gen(item_count: int, levels: list[_ItemIds], control: Control) -> _ItemIds: ...
