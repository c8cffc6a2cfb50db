"""Generate a synthetic database from a name such as T10I4D100K or T100R75I6D100K, from flags, or from both.

In a name, T is the mean length of a transaction, I that of a hidden pattern, D the number of transactions, N of items
and L of patterns. R, HB, HD, LB or LD make the data bimodal: they are the last five flags below, as percentages.
"""

from argparse import ArgumentParser, Namespace

import ufmine
from ufmine.cli import flags
from ufmine.cli.convert import deliver
from ufmine.cli.source import LAYOUTS
from ufmine.errors import InputError

_SHAPE = {
    "transactions": (int, "D (default: 100000)"),
    "length": (float, "T, unlikely items included (default: 10; bimodal: 25 likely items)"),
    "pattern_length": (float, "I (default: 4; bimodal: 6)"),
    "items": (int, "N (default: 1000; bimodal: 4000)"),
    "patterns": (int, "L (default: 2000)"),
    "seed": (int, "default: 0"),
}
_QUEST = {"mean": "of the normal distribution (default: 0.8)", "sd": "its standard deviation (default: 0.15)"}
_BIMODAL = {
    "unlikely_share": "R, the share of entries that are unlikely (default: 0.75)",
    "high": "HB, the mean probability of a likely item (default: 0.9)",
    "high_sd": "HD, its standard deviation (default: 0.05)",
    "low": "LB, the mean probability of an unlikely item (default: 0.1)",
    "low_sd": "LD, its standard deviation (default: 0.05)",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="", metavar="NAME", help="flags override what it says")
    group = flags.add_output_group(parser, "in any format that `convert` writes")
    group.add_argument("--to", choices=LAYOUTS, help="the layout (default: by the extension, or long)")
    group = parser.add_argument_group("shape")
    for name, (kind, purpose) in _SHAPE.items():
        group.add_argument(_flag(name), type=kind, metavar="N", help=purpose)
    one, two = map(parser.add_argument_group, ["probabilities", "bimodal probabilities"])
    one.add_argument("--distribution", choices=["normal", "uniform", "tenths", "certain"], help="default: normal")
    for group, purposes in ((one, _QUEST), (two, _BIMODAL)):
        for name, purpose in purposes.items():
            group.add_argument(_flag(name), type=flags.fraction, metavar="P", help=purpose)


def run(args: Namespace) -> None:
    from ufmine.io.writing import choose_target

    options = flags.keywords(args, *_SHAPE, "distribution", *_QUEST, *_BIMODAL)
    if not (args.name or options):
        raise InputError("give a name, as in: ufmine generate T10I4D100K -o baskets.csv")
    target = choose_target(args.output, args.to, None)
    deliver(ufmine.datasets.from_name(args.name, **options), target, args.output)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
