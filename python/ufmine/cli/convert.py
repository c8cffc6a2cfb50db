"""Write the same transactions in another format."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ufmine.cli.source import LAYOUTS, add_source_arguments, read_source, source_paths
from ufmine.errors import InputError
from ufmine.io.output import refuse_to_replace, replacing
from ufmine.results.display import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        type=lambda path: None if path == "-" else path,
        metavar="FILE",
        help="a .csv, .tsv, .parquet, .jsonl, .spmf, .pami or .dat (FIMI) file; a further .gz compresses it",
    )
    group.add_argument("--to", choices=LAYOUTS, help="the layout to write (default: by the extension, or long)")
    group.add_argument("--format", choices=["csv", "tsv", "parquet"], help="of a table (default: by the extension)")


def run(args: Namespace) -> None:
    from ufmine.io.writing import choose_target, writer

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
    write = writer(db, target)
    if args.output:
        with replacing(args.output) as file:
            write(file)
    else:
        write(sys.stdout.buffer)
        sys.stdout.flush()
    summary = repr(db).removeprefix("<Database: ").removesuffix(">")
    print(printable(f"{summary}; wrote {args.output}" if args.output else summary), file=sys.stderr)
