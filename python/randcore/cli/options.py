"""The options that commands share."""

import argparse
import os
from collections.abc import Callable
from typing import Any

DEFAULT_SEED = 1
PLOT_FORMATS = ("png", "pdf", "svg", "eps", "jpg", "jpeg", "tif", "tiff")


def at_least(low: int) -> Callable[[str], int]:
    """Return an argparse `type` for whole numbers from `low` up."""

    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) < low:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {low}")
        return int(text)

    return convert


def _plot_path(path: str) -> str:
    if _suffix(path) not in PLOT_FORMATS:
        raise argparse.ArgumentTypeError(f"{path!r} must end in one of .{' .'.join(PLOT_FORMATS)}")
    return path


_OPTIONS: dict[str, dict[str, Any]] = {
    "output": {
        "metavar": "FILE",
        "default": "-",
        "help": "write here, compressed if it ends in .gz (default: standard output)",
    },
    "plot": {
        "metavar": "FILE",
        "type": _plot_path,
        "help": "also draw the result, as .png, .pdf or .svg",
    },
    "seed": {
        "metavar": "N",
        "type": at_least(0),
        "default": DEFAULT_SEED,
        "help": "seed of the random numbers (default: %(default)s)",
    },
    "workers": {
        "metavar": "N",
        "type": at_least(1),
        "help": "number of threads, which never changes the result (default: every core)",
    },
    "alphabet": {"help": "dna, protein or the letters (default: inferred)"},
    "mask_lowercase": {
        "action": "store_true",
        "help": "treat lower-case letters as missing, for soft-masked genomes",
    },
}


def add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    """Add shared options, by the names that they have among the parsed arguments.

    They are `output` (-o; "-" by default), `plot`, `seed`, `workers`, `alphabet` and
    `mask_lowercase`. Write `arguments.output` through `randcore.sequences.open_output` or a
    writer that uses it, and `arguments.plot` through `save_plot`.
    """
    for name in names:
        flags = ["-o", "--output"] if name == "output" else ["--" + name.replace("_", "-")]
        parser.add_argument(*flags, **_OPTIONS[name])


def save_plot(path: str) -> None:
    """Write matplotlib's current figure, as a result's `.plot()` leaves it, and close it."""
    from matplotlib import pyplot

    from randcore.sequences import open_output

    with open_output(path, binary=True) as file:
        pyplot.savefig(file, format=_suffix(path), dpi=150)
    pyplot.close()


def check_outputs(arguments: argparse.Namespace) -> None:
    """Refuse, before the work and not after it, outputs that would fail or destroy an input."""
    given = dict(vars(arguments))
    output, plot = given.pop("output", None), given.pop("plot", None)
    values = [v for value in given.values() for v in (value if type(value) is list else [value])]
    names = ["/dev/stdin" if value == "-" else value for value in values if isinstance(value, str)]
    inputs = list(filter(os.path.isfile, names))
    for path in {output, plot} - {None, "-"}:
        if not path:
            raise ValueError("--output is empty, but must be a file name")
        if os.path.isdir(path):
            raise ValueError(f"cannot write {path}: it is a folder")
        if not os.path.isdir(folder := os.path.dirname(path) or "."):
            raise ValueError(f"cannot write {path}: there is no folder {folder}")
        if os.path.isfile(path) and any(os.path.samefile(path, other) for other in inputs):
            raise ValueError(f"cannot write {path}: it is also an input")
    if plot is not None:
        if output is not None and os.path.realpath(plot) == os.path.realpath(output):
            raise ValueError(f"--output and --plot are both {plot}")
        try:
            import matplotlib
        except ImportError:
            raise ImportError("--plot needs matplotlib: pip install matplotlib") from None
        matplotlib.use("Agg")  # No window is wanted, and a server has no display.


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()
