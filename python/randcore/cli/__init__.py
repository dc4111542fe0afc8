"""The `randcore` command.

Each command is a module here with `add_arguments(parser)` and `run(arguments)`, imported only when
it is called; its docstring is its help. It raises ValueError for a user's mistake and calls
`warnings.warn` for a doubt, and `main` turns either into one line on standard error.
"""

import argparse
import importlib
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import randcore
from randcore.cli.options import check_outputs

COMMANDS = {
    "segment": "find where the composition of a sequence, or the level of a track, changes",
    "motifs": "discover motifs that a set of sequences share",
    "scan": "find every match to known motifs",
    "enrich": "rank known motifs by their enrichment in a set of sequences",
    "compare": "name motifs by their matches in a database",
}

# A shell reports death by a signal as 128 plus its number.
_SIGNALLED = 128
_INTERRUPTED = _SIGNALLED + 2
_BROKEN_PIPE = _SIGNALLED + 13


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv`, by default the process's own, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # The same bytes as with -o.
    if sys.stderr is None:  # print(file=None) would mix the messages into the results.
        sys.stderr = io.StringIO()
    try:
        with warnings.catch_warnings(), _unwinding_on_termination():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            _run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        _say("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        _abandon_standard_output()
        return _BROKEN_PIPE
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        _say(f"error: {_describe(error)}")
        if getattr(error, "filename", None) == "standard output":
            _abandon_standard_output()
        return 1
    return 0


def _abandon_standard_output() -> None:
    """Keep Python from flushing it again at exit, and failing again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into an exit, on the way to which temporary files are removed."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    for number in numbers:
        signal.signal(number, lambda number, _: sys.exit(_SIGNALLED + number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _run(argv: list[str]) -> None:
    parser = _Parser(prog="randcore", description="Likelihood inference on biological sequences.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary)
        if argv[:1] == [name]:
            command = importlib.import_module(f"randcore.cli.{name}")
            subparser.description = command.__doc__
            command.add_arguments(subparser)
    arguments, unknown = parser.parse_known_args(argv or ["--help"])
    if unknown:
        commands.choices.get(argv[0], parser).error(f"unrecognized arguments: {' '.join(unknown)}")
    check_outputs(arguments)
    command.run(arguments)
    if sys.stdout is not None:
        with randcore.sequences.open_output("-"):
            pass  # Leaving the block flushes it, and names it if that fails.


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        _say(f"error: {message} (see '{self.prog} --help')")
        sys.exit(2)


class _Version(argparse.Action):
    """Looks the version up only when asked, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        print("randcore", randcore.__version__)
        parser.exit()


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def _say(message: str) -> None:
    print("randcore:", *message.splitlines(), file=sys.stderr)
