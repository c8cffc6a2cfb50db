"""Find the rules that say what comes with what.

With a threshold or --top-k, FILE holds data, which are mined first. Otherwise it holds itemsets or range patterns
that an earlier command saved.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import ufmine
from ufmine.cli import flags
from ufmine.cli.mine import add_mining_arguments, mine_itemsets
from ufmine.cli.show import add_output_arguments, check_output, show
from ufmine.cli.source import add_source_arguments, read_source, source_paths
from ufmine.errors import InputError

if TYPE_CHECKING:
    from ufmine.results.patterns import Patterns

_RULES = ("min_confidence", "min_lift", "max_consequent_len", "redundant")
_ONLY_FOR_DATA = (*flags.LENGTHS, "include", "exclude", "exclusive", "keep", "min_probability")
_ONLY_FOR_SAVED = ("database", "transactions")
_TO_MINE = "min_support, min_count or top_k"


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("which rules")
    group.add_argument("--min-confidence", type=flags.fraction, metavar="F", help="a fraction: 0.6 or 60%%")
    group.add_argument("--min-lift", type=float, metavar="X", help="1 means that the two sides are independent")
    group.add_argument("--max-consequent-len", type=int, metavar="N", help="the most items on the right side")
    group.add_argument(
        "--redundant", choices=["keep", "drop"], help="rules no more confident than a more general one (default: keep)"
    )
    group.add_argument("--rank-by", metavar="MEASURE", help="a column such as lift or confidence (default: support)")
    add_mining_arguments(parser)
    group = parser.add_argument_group("saved patterns")
    group.add_argument("--database", nargs="+", metavar="FILE", help="the data, to count subsets that were not saved")
    group.add_argument("--transactions", type=int, metavar="N", help="how many were mined, if the file does not say")
    add_output_arguments(parser)
    add_source_arguments(parser)
    flags.add_control_arguments(parser)


def run(args: Namespace) -> None:
    mined = Namespace(**vars(args) | {"files": args.database or []})
    check_output(args, [*source_paths(args), *source_paths(mined)])
    if flags.keywords(args, *flags.THRESHOLDS, "top_k"):
        _refuse(args, _ONLY_FOR_SAVED, f"is for saved patterns, and does not go with {_TO_MINE}")
        found: Patterns = mine_itemsets(read_source(args), args)
    else:
        _refuse(args, _ONLY_FOR_DATA, f"is for mining data, which needs {_TO_MINE} too")
        found = _read_saved(args, mined)
    rules = found.rules(**flags.keywords(args, *_RULES, *flags.CONTROL))
    show(rules.ranked(args.rank_by) if args.rank_by else rules, args)


def _refuse(args: Namespace, names: tuple[str, ...], why: str) -> None:
    for name in names:
        if getattr(args, name):
            raise InputError(f"{name}= {why}")


def _read_saved(args: Namespace, mined: Namespace) -> "Patterns":
    from ufmine.results.parsing import NOT_A_RESULT
    from ufmine.results.patterns import Patterns

    path, *others = args.files
    if others:
        raise InputError(f"several files can only be data, and mining them needs {_TO_MINE}")
    database = read_source(mined) if mined.files else None
    try:
        found = ufmine.read_result(path, database=database, **flags.keywords(args, "transactions", "encoding"))
    except InputError as error:
        if database is not None or NOT_A_RESULT not in str(error):
            raise
        raise InputError(f"{error}; if the file holds data, give {_TO_MINE}") from None
    if not isinstance(found, Patterns):
        raise InputError(f"{path} holds rules already, and not the patterns to make them from")
    return found
