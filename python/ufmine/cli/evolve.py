"""Find range patterns by Wang and Ng's UF-Evolve. It finds only some of them; `ufmine ranges` finds all."""

import sys
from argparse import ArgumentParser, Namespace

import ufmine
from ufmine.cli import flags
from ufmine.cli.ranges import RANGES, add_range_arguments
from ufmine.cli.show import add_output_arguments, check_output, show
from ufmine.cli.source import add_source_arguments, read_source, source_paths
from ufmine.phrases import counted


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    flags.add_threshold_arguments(parser)
    add_range_arguments(parser)
    parser.add_argument_group("shuffling").add_argument(
        "--shuffle", choices=["best-pair", "every-pair"], help="what one iteration merges (default: best-pair)"
    )
    flags.add_length_arguments(parser)
    flags.add_control_arguments(parser)
    add_output_arguments(parser)


def run(args: Namespace) -> None:
    check_output(args, source_paths(args))
    options = flags.keywords(args, *flags.THRESHOLDS, *RANGES, "shuffle", *flags.LENGTHS, *flags.CONTROL)
    found = ufmine.uf_evolve(read_source(args), **options)
    show(found, args)
    stats = found.stats
    work = f"{counted(stats.shuffles, 'shuffle')} in {counted(stats.iterations, 'iteration')}"
    print(f"{work} took the tree from {counted(stats.initial_nodes, 'node')} to {stats.final_nodes:,}", file=sys.stderr)
