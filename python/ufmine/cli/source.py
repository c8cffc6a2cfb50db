"""The flags that say what to read, and how. Each is named after the keyword of `ufmine.read` that it sets."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

import ufmine
from ufmine.cli.flags import keywords

if TYPE_CHECKING:
    from ufmine import Database

LAYOUTS = ["wide", "long", "baskets", "fimi", "spmf", "pami", "jsonl"]
_KEYWORDS = (
    *("layout", "transaction", "item", "probability", "ignore", "duplicates", "encoding", "separator"),
    *("header", "comments", "empty_rows", "sheet", "per_file", "shared_ids"),
)


def add_source_arguments(parser: ArgumentParser) -> None:
    """Add the files to read, and the flags that `read_source` follows."""
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="the data, in one file or several; - is standard input"
    )
    group = parser.add_argument_group("input", "All of this is worked out from the file, unless it is ambiguous.")
    group.add_argument("--layout", choices=LAYOUTS, help="how the file holds its transactions")
    group.add_argument("--transaction", metavar="COLUMN", help="the column of ids")
    group.add_argument("--item", metavar="COLUMN", help="a long table's column of items")
    group.add_argument("--probability", metavar="COLUMN", help="its column of probabilities; none if all are certain")
    group.add_argument("--ignore", action="extend", nargs="+", metavar="COLUMN", help="columns to leave out")
    group.add_argument("--duplicates", choices=["max", "noisy-or", "error"], help="for a repeated item (default: max)")
    group.add_argument("--encoding", metavar="NAME", help="default: utf-8")
    group.add_argument("--separator", type=_separator, metavar="CHAR", help="between cells: a character, tab or space")
    group.add_argument("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    group.add_argument("--comments", action=BooleanOptionalAction, help="whether lines that start with # are comments")
    group.add_argument("--empty-rows", choices=["skip", "keep"], help="keep makes a row of empty cells a transaction")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--per-file", action="store_true", help="make each file one transaction")
    group.add_argument("--shared-ids", choices=["merge", "separate"], help="for an id that is in several files")


def source_paths(args: Namespace) -> list[str]:
    """The files that will be read, so that no output replaces one."""
    return ["/dev/stdin" if name == "-" else name for name in args.files]


def read_source(args: Namespace) -> "Database":
    """Read as the flags say."""
    options = keywords(args, *_KEYWORDS)
    if options.get("probability", "").lower() == "none":
        options["probability"] = None
    return ufmine.read(args.files, **options)


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
