"""The flags that choose U-Apriori, for any command that mines itemsets."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import ufmine
from ufmine.cli import flags
from ufmine.errors import InputError

if TYPE_CHECKING:
    from ufmine import Itemsets, UApriori

_WITH_TRIMMING = ("trim_below", "grow_from", "patch_up")


def add_algorithm_arguments(parser: ArgumentParser) -> None:
    """Add the flags that `algorithm` and `show_stats` read."""
    group = parser.add_argument_group("U-Apriori", "A slower algorithm, for study. Any of these flags chooses it.")
    group.add_argument("--algorithm", choices=["u-apriori"], help="on its own, the plain algorithm")
    group.add_argument("--trimming", choices=["global", "local"], help="leave out unlikely entries, then patch up")
    group.add_argument("--trim-below", type=cut, metavar="P", help="a probability, knee or crossing")
    group.add_argument("--grow-from", choices=["potential", "frequent"], help="default: potential")
    group.add_argument("--patch-up", choices=["one-pass", "multi-pass"], help="default: one-pass")
    group.add_argument("--decremental", choices=["counters", "by-item", "hash-tree"], help="prune during a scan")
    group.add_argument("--candidate-filter", action="store_true", default=None, help="prune before a scan")
    group.add_argument("--stats", action="store_true", help="show what each level did, on standard error")


def algorithm(args: Namespace) -> "UApriori | None":
    """The algorithm that the flags choose."""
    if not args.trimming and (idle := flags.keywords(args, *_WITH_TRIMMING)):
        raise InputError(f"{next(iter(idle))} needs trimming=local or trimming=global")
    options = flags.keywords(args, "trimming", *_WITH_TRIMMING, "decremental", "candidate_filter")
    return ufmine.UApriori(**options) if options or args.algorithm or args.stats else None


def show_stats(found: "Itemsets", args: Namespace) -> None:
    """Print the result's statistics if the flags ask for them."""
    if args.stats:
        print(found.stats, file=sys.stderr)


def cut(text: str) -> float | str:
    """A probability, or the name of a rule."""
    return text if text in ("knee", "crossing") else flags.fraction(text)
