"""The `ufmine` command.

Each command is a module here with `add_arguments(parser)` and `run(args)`, whose docstring opens its help. Such
a module reaches the library through `import ufmine`, whose names load on first use, so help never waits for numpy.
"""

import argparse
import os
import signal
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, NoReturn

import ufmine
from ufmine.cli.messages import describe
from ufmine.errors import InputError, LimitError

COMMANDS = {
    "mine": "find the itemsets that occur together",
    "rules": "find what comes with what, from data or from saved patterns",
    "ranges": "find at which likelihoods items go together",
    "evolve": "find some of those by UF-Evolve, which merges paths of an mUF-tree",
    "info": "say what a file holds, and how it was read",
    "convert": "write the same transactions in another format",
    "generate": "make a synthetic database, such as T10I4D100K",
    "demo": "mine a small example, and see what a cut at 0.5 misses",
}
_INTERRUPTED = 128 + signal.SIGINT


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, f"{message} (see {self.prog} --help)")


class _Formatter(argparse.HelpFormatter):
    """Leaves the flags out of the usage line, where thirty of them would bury the rest."""

    def add_usage(
        self, usage: str | None, actions: Iterable[argparse.Action], groups: Any, prefix: str | None = None
    ) -> None:
        shown = [action for action in actions if action.required or not action.option_strings]
        super().add_usage(usage, shown, [], prefix)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. Without `argv`, this process is the command."""
    if argv is not None:
        return _run(argv)
    _take_over_process()
    status = _run(sys.argv[1:])
    if status == _INTERRUPTED:
        os._exit(status)  # Python would wait for any thread that is still reading.
    return status


def _run(argv: Sequence[str]) -> int:
    args = argparse.Namespace(keywords=())
    try:
        parser = build_parser(argv[0] if argv else None)
        parser.parse_args(argv, args)
        if args.version:
            print("ufmine", ufmine.__version__)
        elif args.command is None:
            parser.print_help()
        else:
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (argparse.ArgumentError, InputError, LimitError, ImportError, MemoryError, OSError) as error:
        print(f"ufmine: {describe(error, args.keywords)}", file=sys.stderr)
        return 2
    finally:
        _settle_output()
    return 0


def _take_over_process() -> None:
    os.environ["MPLBACKEND"] = "agg"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would spin beside the search.
    # Buffered even under PYTHONUNBUFFERED, where a write to a full disk can end short without an error.
    sys.stdout = os.fdopen(1, "w", encoding=sys.stdout.encoding, errors="backslashreplace", closefd=False)


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    """The parser, with the flags of the chosen command alone."""
    parser = _Parser(prog="ufmine", description=ufmine.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, allow_abbrev=False, formatter_class=_Formatter)
        if name == chosen:
            module = import_module(f"ufmine.cli.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(run=module.run, keywords={action.dest for action in command._actions})
    return parser


def _settle_output() -> None:
    """Drop what cannot be written, or Python would try again as it exits, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
