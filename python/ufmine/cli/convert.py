"""Write the same transactions in another format."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ufmine.cli import flags
from ufmine.cli.source import LAYOUTS, add_source_arguments, read_source, source_paths
from ufmine.errors import InputError
from ufmine.io.output import refuse_to_replace, replacing
from ufmine.results.display import printable

if TYPE_CHECKING:
    from ufmine.database import Database
    from ufmine.io.writing import Target


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    group = flags.add_output_group(
        parser, "a .csv, .tsv, .parquet, .jsonl, .spmf, .pami or .dat (FIMI) file; a further .gz compresses it"
    )
    group.add_argument("--to", choices=LAYOUTS, help="the layout to write (default: by the extension, or long)")
    group.add_argument("--format", choices=["csv", "tsv", "parquet"], help="of a table (default: by the extension)")


def run(args: Namespace) -> None:
    from ufmine.io.writing import choose_target

    target = choose_target(args.output, args.to, args.format)
    if args.output:
        refuse_to_replace(args.output, source_paths(args))
    elif len(args.files) == 2 and not Path(source_paths(args)[1]).exists():
        raise InputError(f"there is no file {args.files[1]} to read; to write it, put -o before its name")
    elif target.format == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal; give -o FILE")
    db = read_source(args)
    if not args.output and sys.stdout.isatty() and not all(str(name).isprintable() for name in db.items):
        raise InputError("some names hold control characters, which are not for a terminal; give -o FILE")
    deliver(db, target, args.output)


def deliver(db: "Database", target: "Target", path: str | None) -> None:
    """Write a database to a file or to standard output, and say what it holds."""
    from ufmine.io.writing import writer

    write = writer(db._loaded, target)
    if path:
        with replacing(path) as file:
            write(file)
    else:
        write(sys.stdout.buffer)
        sys.stdout.flush()
    summary = db._summary()
    print(printable(f"{summary}; wrote {path}" if path else summary), file=sys.stderr)
