"""Find at which likelihoods items go together: patterns such as fever[0.7-0.9] cough[0.4-0.5]."""

from argparse import SUPPRESS, ArgumentParser, Namespace

import ufmine
from ufmine.cli import flags
from ufmine.cli.show import add_output_arguments, check_output, show
from ufmine.cli.source import add_source_arguments, read_source, source_paths

RANGES = ("max_width", "ignore_below")


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    flags.add_threshold_arguments(parser)
    add_range_arguments(parser)
    group = parser.add_argument_group("which patterns")
    group.add_argument(
        "--step",
        type=step,
        default=SUPPRESS,
        metavar="S",
        help="the distance between windows (default: 0.05; none starts one at each distinct probability)",
    )
    group.add_argument("--keep", choices=["best", "all"], help="of each itemset's patterns (default: best)")
    flags.add_length_arguments(parser)
    flags.add_control_arguments(parser)
    add_output_arguments(parser)


def run(args: Namespace) -> None:
    check_output(args, source_paths(args))
    options = flags.keywords(args, *flags.THRESHOLDS, *RANGES, *flags.LENGTHS, *flags.CONTROL, "keep")
    if "step" in args:
        options["step"] = args.step
    show(ufmine.mine_ranges(read_source(args), **options), args)


def add_range_arguments(parser: ArgumentParser) -> None:
    """Add the flags of `RANGES`, which both range miners take."""
    group = parser.add_argument_group("ranges")
    group.add_argument("--max-width", type=flags.fraction, metavar="W", help="the widest (default: 0.3)")
    group.add_argument(
        "--ignore-below", type=flags.fraction, metavar="P", help="lower probabilities count as absent (default: 0.1)"
    )


def step(text: str) -> float | None:
    """A number, or `none`."""
    return None if text.lower() == "none" else flags.fraction(text)
