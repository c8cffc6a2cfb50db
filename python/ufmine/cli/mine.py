"""Find the itemsets whose expected support reaches a threshold."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

import ufmine
from ufmine.cli import flags
from ufmine.cli.apriori import add_algorithm_arguments, algorithm, show_stats
from ufmine.cli.show import add_output_arguments, check_output, show
from ufmine.cli.source import add_source_arguments, read_source, source_paths

if TYPE_CHECKING:
    from ufmine import Database, Itemsets


def add_arguments(parser: ArgumentParser) -> None:
    add_mining_arguments(parser)
    parser.add_argument(
        "--intervals",
        type=flags.fraction,
        metavar="LEVEL",
        help="add each count's deviation and interval: 0.95 or 95%%",
    )
    add_output_arguments(parser)
    add_source_arguments(parser)
    flags.add_control_arguments(parser)


def run(args: Namespace) -> None:
    check_output(args, source_paths(args))
    found = mine_itemsets(read_source(args), args)
    if args.intervals is not None:
        found = found.with_intervals(args.intervals, **flags.keywords(args, "threads", "progress"))
    show(found, args)


def add_mining_arguments(parser: ArgumentParser) -> None:
    """Add the flags that choose itemsets, for any command that mines them."""
    flags.add_threshold_arguments(parser)
    flags.add_length_arguments(parser)
    group = parser.add_argument_group("which itemsets")
    group.add_argument("--top-k", type=int, metavar="K", help="the K most frequent; needs no threshold")
    names: dict[str, Any] = {"nargs": "+", "metavar": "ITEM", "default": []}
    group.add_argument("--include", action="extend", **names, help="only those with all of these items")
    group.add_argument("--exclude", action="extend", **names, help="only those with none of these items")
    group.add_argument("--exclusive", action="append", **names, help="items that never occur together; may be repeated")
    group.add_argument("--keep", choices=["all", "closed", "maximal"], help="condense the result (default: all)")
    group.add_argument(
        "--min-probability",
        type=flags.fraction,
        metavar="P",
        help="those that reach the threshold in at least this share of the possible worlds",
    )
    add_algorithm_arguments(parser)


def mine_itemsets(db: "Database", args: Namespace) -> "Itemsets":
    """Mine as the flags of `add_mining_arguments` and `flags.add_control_arguments` say."""
    # A flag holds text, and the items may be integers.
    by_text = {str(name): name for name in db.items} if args.include or args.exclude or args.exclusive else {}

    def named(texts: list[str]) -> list[Any]:
        return [by_text.get(text, text) for text in texts]

    found = ufmine.mine(
        db,
        algorithm=algorithm(args),
        include=named(args.include),
        exclude=named(args.exclude),
        exclusive=[named(group) for group in args.exclusive],
        **flags.keywords(args, *flags.THRESHOLDS, *flags.LENGTHS, *flags.CONTROL, "top_k", "keep", "min_probability"),
    )
    show_stats(found, args)
    return found
