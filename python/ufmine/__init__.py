"""Exact frequent patterns in uncertain data, where each item is present only with some probability."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ufmine import datasets as datasets
    from ufmine import plot as plot
    from ufmine import spark as spark
    from ufmine._core import __version__ as __version__
    from ufmine.apriori import UApriori as UApriori
    from ufmine.counting import support_distribution as support_distribution
    from ufmine.database import Database as Database
    from ufmine.database import read as read
    from ufmine.errors import InputError as InputError
    from ufmine.errors import LimitError as LimitError
    from ufmine.mining import mine as mine
    from ufmine.muf.evolve import uf_evolve as uf_evolve
    from ufmine.muf.tree import MufTree as MufTree
    from ufmine.ranges import mine_ranges as mine_ranges
    from ufmine.results.itemsets import Itemsets as Itemsets
    from ufmine.results.ranges import RangePatterns as RangePatterns
    from ufmine.results.reading import read_result as read_result
    from ufmine.results.rules import RangeRules as RangeRules
    from ufmine.results.rules import Rules as Rules

# Names load on first use, so that `ufmine --help` does not wait for numpy and pyarrow.
_HOMES = {
    "__version__": "_core",
    "Database": "database",
    "InputError": "errors",
    "Itemsets": "results.itemsets",
    "LimitError": "errors",
    "MufTree": "muf.tree",
    "uf_evolve": "muf.evolve",
    "RangePatterns": "results.ranges",
    "RangeRules": "results.rules",
    "Rules": "results.rules",
    "UApriori": "apriori",
    "mine": "mining",
    "read": "database",
    "read_result": "results.reading",
    "mine_ranges": "ranges",
    "support_distribution": "counting",
}
_SUBMODULES = ("datasets", "plot", "spark")

if not TYPE_CHECKING:
    __all__ = [name for name in _HOMES if not name.startswith("_")]

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"ufmine.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'ufmine' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"ufmine.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*_HOMES, *_SUBMODULES]
