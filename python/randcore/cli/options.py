"""The options that commands share."""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from randcore.sequences import File, Record

DEFAULT_SEED = 1
PLOT_FORMATS = ("png", "pdf", "svg", "eps", "jpg", "jpeg", "tif", "tiff")
_REGION_FILE = re.compile(r"\.(bed|narrowpeak|broadpeak)(\.\w{2,3})?$", re.IGNORECASE)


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
        "help": "threads, which never change the result (default: as cores and memory allow)",
    },
    "genome": {
        "metavar": "FASTA",
        "help": "read the input as BED or narrowPeak, and cut its regions from this genome",
    },
    "region_width": {
        "metavar": "N",
        "type": at_least(1),
        "help": "with --genome, cut N bases around each summit or centre (default: whole regions)",
    },
    "alphabet": {"help": "dna, protein or the letters (default: inferred)"},
    "mask_lowercase": {
        "action": "store_true",
        "help": "treat lower-case letters as missing, for soft-masked genomes",
    },
}


def add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    """Add shared options, by the names that they have among the parsed arguments.

    They are `output` (-o; "-" by default), `plot`, `seed`, `workers`, `alphabet`, `mask_lowercase`
    and `genome`, which brings `region_width` and is used by `read_sequences`. Write
    `arguments.output` through `randcore.sequences.open_output` or a writer that uses it, and then
    `arguments.plot` through `save_plot`.
    """
    for name in (*names, "region_width") if "genome" in names else names:
        flags = ["-o", "--output"] if name == "output" else ["--" + name.replace("_", "-")]
        parser.add_argument(*flags, **_OPTIONS[name])


def read_sequences(path: "File", arguments: argparse.Namespace) -> "list[Record]":
    """Read a FASTA file, or with --genome the regions of a BED or narrowPeak file."""
    return list(iter_sequences(path, arguments))


def iter_sequences(path: "File", arguments: argparse.Namespace) -> "Iterator[Record]":
    """Yield what `read_sequences` returns, holding one FASTA record at a time."""
    from randcore import sequences

    if arguments.genome is None:
        if _REGION_FILE.search(str(path)):
            raise ValueError(
                f"{path} holds regions, not sequences; name their genome with --genome"
            )
        yield from sequences.iter_fasta(path)
        return
    with sequences.rereadable(path) as file:
        if sequences.is_fasta(file):  # A control may be FASTA beside peaks.
            yield from sequences.iter_fasta(file)
        else:
            yield from sequences.read_regions(file, arguments.genome, arguments.region_width)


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
    if given.get("region_width") and given.get("genome") is None:
        raise ValueError("--region-width needs --genome")
    outputs = {name: given.pop(name, None) for name in ("output", "plot", "report")}
    values = [v for value in given.values() for v in (value if type(value) is list else [value])]
    names = ["/dev/stdin" if value == "-" else value for value in values if isinstance(value, str)]
    inputs = list(filter(os.path.isfile, names))
    taken: dict[str, str] = {}
    for option, path in outputs.items():
        if path is None or path == "-":
            continue
        if not path:
            raise ValueError(f"--{option} is empty, but must be a file name")
        if problem := _obstacle(path, inputs):
            raise ValueError(f"cannot write {path}: {problem}")
        if (other := taken.setdefault(os.path.realpath(path), option)) != option:
            raise ValueError(f"--{other} and --{option} are both {path}")
    if outputs["plot"] is not None:
        try:
            import matplotlib
        except ImportError:
            raise ImportError("--plot needs matplotlib: pip install matplotlib") from None
        matplotlib.use("Agg")  # No window is wanted, and a server has no display.


def _obstacle(path: str, inputs: list[str]) -> str | None:
    from randcore.sequences import check_writable

    if os.path.isdir(path):
        return "it is a folder"
    if not os.path.isdir(folder := os.path.dirname(path) or "."):
        return f"there is no folder {folder}"
    if os.path.isfile(path) and any(os.path.samefile(path, other) for other in inputs):
        return "it is also an input"
    try:
        check_writable(path)
    except OSError as error:
        return error.strerror
    return None


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()
