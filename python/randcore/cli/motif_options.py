"""The options that the commands on motifs share."""

import argparse
from difflib import get_close_matches
from pathlib import Path

from randcore.motifs import Motif, read_motifs
from randcore.motifs._formats import READ_FORMATS

MOTIF_FILE = "a MEME, JASPAR, PFM, TRANSFAC or HOMER file, or - for standard input"


def add_motif_files(parser: argparse.ArgumentParser) -> None:
    """Add the file of known motifs, and the options that `read_chosen` takes with it."""
    parser.add_argument("motifs", help=MOTIF_FILE)
    parser.add_argument(
        "--motif",
        metavar="NAME",
        action="append",
        help="use only the motif with this identifier or name; may be repeated",
    )
    parser.add_argument(
        "--motif-format", choices=READ_FORMATS, help="of the motif file (default: detected)"
    )


def read_chosen(arguments: argparse.Namespace) -> list[Motif]:
    """Read the file's motifs, or those that --motif names."""

    def labels(motif: Motif) -> set[str]:
        return {motif.name.lower(), motif.description.lower()}

    motifs = read_motifs(arguments.motifs, arguments.motif_format)
    if arguments.motif is None:
        return motifs
    known = {label.lower(): label for motif in motifs for label in (motif.name, motif.description)}
    for name in arguments.motif:
        if name.lower() not in known:
            close = [repr(known[label]) for label in get_close_matches(name.lower(), known)]
            hint = (
                f"did you mean {' or '.join(close)}?"
                if close
                else f"the first is {motifs[0].name!r}"
            )
            raise ValueError(f"no motif is named {name!r}; {hint}")
    return [motif for motif in motifs if labels(motif) & {name.lower() for name in arguments.motif}]


def one_from_standard_input(arguments: argparse.Namespace, *names: str) -> None:
    """Refuse two of these inputs that are both "-"."""
    piped = [name for name in names if getattr(arguments, name) == "-"]
    if len(piped) > 1:
        raise ValueError(f"the {piped[0]} and the {piped[1]} cannot both come from standard input")


def output_format(arguments: argparse.Namespace, formats: tuple[str, ...]) -> str:
    """Return --format, or BED for --to-genome, or the output's suffix, or the first format."""
    if arguments.to_genome:
        if arguments.format not in (None, "bed"):
            raise ValueError(
                f"--to-genome writes BED, so it cannot go with --format {arguments.format}"
            )
        return "bed"
    suffixes = Path(arguments.output.lower()).suffixes[-2:]
    return arguments.format or next((x for x in formats if f".{x}" in suffixes), formats[0])
