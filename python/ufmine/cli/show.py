"""Where a command's result goes: to a file, to a terminal as a table, or into a pipe as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ufmine.cli import flags
from ufmine.cli.messages import as_flags
from ufmine.errors import InputError
from ufmine.io.output import PathLike, refuse_to_replace, replacing
from ufmine.results import display
from ufmine.results.formats import FORMATS, PLOTS, choose_format

if TYPE_CHECKING:
    from ufmine.results.base import Result

_TERMINAL_ROWS = 40


def add_output_arguments(parser: ArgumentParser) -> None:
    """Add the flags that `check_output` and `show` read."""
    group = flags.add_output_group(
        parser, "write to a .csv, .tsv, .jsonl, .parquet or .txt (SPMF) file; a further .gz compresses it"
    )
    group.add_argument(
        "--format",
        choices=["table", *FORMATS],
        help="default: by the extension; without -o, the top of a table on a terminal, and CSV into a pipe",
    )
    group.add_argument("--plot", metavar="FILE", help="draw the result into a .png, .svg or .pdf file")
    group.add_argument(
        "--plot-kind",
        choices=[kind for kinds in PLOTS.values() for kind in kinds],
        metavar="KIND",
        help="for itemsets bars, lift or distribution; for rules scatter or graph",
    )


def check_output(args: Namespace, inputs: Iterable[PathLike]) -> None:
    """Refuse an output that cannot work. Call this first, so that no search is run in vain."""
    inputs = list(inputs)
    for path in filter(None, [args.output, args.plot]):
        refuse_to_replace(path, inputs)
        if Path(path).expanduser().is_dir():
            raise InputError(f"{path} is a folder; name a file")
        if not Path(path).expanduser().parent.is_dir():
            raise InputError(f"{path}: no such folder")
    if args.output and args.format != "table":
        choose_format(args.output, args.format)
    if not args.output and args.format == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal; give -o FILE")
    if args.plot_kind and not args.plot:
        raise InputError("--plot-kind needs --plot FILE")
    if args.plot:
        if args.output and Path(args.output).resolve() == Path(args.plot).resolve():
            raise InputError("-o and --plot name the same file")
        from ufmine import plot

        plot.picture_format(args.plot)


def show(result: "Result", args: Namespace) -> None:
    """Write or print a result, draw it if asked, and sum it up on standard error."""
    remarks = [as_flags(display.summary(result), args.keywords)]
    if args.output and args.format == "table":
        with replacing(args.output) as file:
            file.writelines(f"{line}\n".encode() for line in display.lines(result, len(result)))
    elif args.output:
        result.write(args.output, format=args.format)
    if args.plot:
        from ufmine import plot

        plot.save(result, args.plot, args.plot_kind)
    if written := " and ".join(filter(None, [args.output, args.plot])):
        remarks.append(f"wrote {display.printable(written)}")
    # Printing comes after the files, since a closed pipe ends the command.
    if not args.output and _print(result, args.format) < len(result):
        remarks.append("-o FILE writes them all")
    print("; ".join(remarks), file=sys.stderr)


def _print(result: "Result", format: str | None) -> int:
    """Print a result, and return how many of its rows that took."""
    rows = len(result)
    if format is None and sys.stdout.isatty():
        format, rows = "table", min(rows, _TERMINAL_ROWS)
    if format == "table":
        sys.stdout.writelines(f"{line}\n" for line in display.lines(result, rows))
    else:
        from ufmine.results.writing import write

        write(result, sys.stdout.buffer, choose_format(None, format))
    sys.stdout.flush()
    return rows
