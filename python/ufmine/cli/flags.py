"""The flags that several commands share. Each is named after the keyword that it sets."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace, _ArgumentGroup
from typing import Any

THRESHOLDS = ("min_support", "min_count")
LENGTHS = ("min_len", "max_len")
CONTROL = ("threads", "progress", "limit")


def keywords(args: Namespace, *names: str) -> dict[str, Any]:
    """Those of the named flags that were given, as keywords. The library's defaults stand for the rest."""
    given = {name: getattr(args, name) for name in names if hasattr(args, name)}
    return {name: value for name, value in given.items() if value is not None or name == "limit"}


def add_threshold_arguments(parser: ArgumentParser) -> None:
    """Add the flags of `THRESHOLDS`."""
    group = parser.add_argument_group("threshold")
    group.add_argument("--min-support", type=fraction, metavar="F", help="a fraction of the transactions: 0.01 or 1%%")
    group.add_argument("--min-count", type=float, metavar="N", help="a number of transactions")


def add_length_arguments(parser: ArgumentParser) -> None:
    """Add the flags of `LENGTHS`."""
    group = parser.add_argument_group("length")
    group.add_argument("--min-len", type=int, metavar="N", help="the fewest items in a pattern")
    group.add_argument("--max-len", type=int, metavar="N", help="the most items in a pattern")


def add_control_arguments(parser: ArgumentParser) -> None:
    """Add the flags of `CONTROL`."""
    group = parser.add_argument_group("control")
    group.add_argument("--threads", type=int, metavar="N", help="default: one for each core")
    group.add_argument("--progress", action=BooleanOptionalAction, help="show a bar (default: on a terminal)")
    group.add_argument(
        "--limit",
        type=limit,
        default=SUPPRESS,
        metavar="N",
        help="refuse a result of more rows (default: 20 million; none lifts it)",
    )


def add_output_group(parser: ArgumentParser, file_help: str) -> _ArgumentGroup:
    """Start the output flags with `-o`, whose value is None for standard output."""
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o", "--output", type=lambda path: None if path == "-" else path, metavar="FILE", help=file_help
    )
    return group


def fraction(text: str) -> float:
    """A number, perhaps written as a percentage."""
    return float(f"{text[:-1]}e-2") if text.endswith("%") else float(text)


def limit(text: str) -> int | None:
    """A whole number, or `none`."""
    return None if text.lower() == "none" else int(text)
