"""Where a command's result goes: to a file, to a terminal as a table, or into a pipe as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ufmine.cli.messages import as_flags
from ufmine.io.output import PathLike, refuse_to_replace
from ufmine.results import display

if TYPE_CHECKING:
    from ufmine.results.base import Result

_TERMINAL_ROWS = 40


def add_output_arguments(parser: ArgumentParser) -> None:
    """Add the flags that `check_output` and `show` read."""
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="FILE", help="write here, in the format that the extension names")
    group.add_argument("--format", choices=["table", "csv", "tsv", "jsonl", "parquet", "spmf"])
    group.add_argument("--plot", metavar="FILE", help="draw the result into a .png, .svg or .pdf file")


def check_output(args: Namespace, inputs: Iterable[PathLike]) -> None:
    """Refuse an output that cannot work. Call this first, so that no search is run in vain."""
    inputs = list(inputs)
    for path in filter(None, [args.output, args.plot]):
        refuse_to_replace(path, inputs)


def show(result: "Result", args: Namespace) -> None:
    """Write or print a result, and sum it up on standard error."""
    from ufmine.results import writing

    if args.output:
        result.write(args.output, format=args.format)
    elif args.format == "table" or (args.format is None and sys.stdout.isatty()):
        for line in display.lines(result, len(result) if args.format else _TERMINAL_ROWS):
            print(line)
    else:
        writing.write_to(result, sys.stdout.buffer, writing.choose_format(None, args.format))
    sys.stdout.flush()
    print(as_flags(display.summary(result), vars(args)), file=sys.stderr)
