"""Discover motifs that a set of DNA or protein sequences share.

  randcore motifs promoters.fa -o found.meme --plot logos.png
  randcore motifs peaks.fa --width 8-15 --n-motifs 3 --to-genome -o sites.bed

The motifs are written in MEME's format, or their sites as a table or BED. A summary goes to
standard error: some motif is nearly always found, so read its p-value.
"""

import argparse
import re
import sys
from pathlib import Path

import numpy as np

from randcore._display import new_axes, text_table
from randcore.cli.options import add_options, at_least, save_plot
from randcore.motifs import Motif, write_motifs
from randcore.motifs._discovery import find_motifs
from randcore.motifs._discovery._find import METHODS, MODELS, N_SHUFFLES
from randcore.sequences import read_fasta, write_bed, write_tsv

_FORMATS = ("meme", "jaspar", "tsv", "bed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("sequences", help="a FASTA file, or - for standard input")
    add(
        "-w",
        "--width",
        metavar="W",
        type=_width,
        help="a number, or a range such as 8-15 (default: 6-20, or 8-30 for protein)",
    )
    add("-n", "--n-motifs", metavar="N", type=at_least(1), default=1, help="how many (default: 1)")
    add(
        "--model",
        choices=MODELS,
        default="zoops",
        help="sites in a sequence: one, zero or one (the default), or any number",
    )
    add("--method", choices=METHODS, default="auto", help="of the search (default: auto)")
    add("--control", metavar="FILE", help="unrelated sequences, to learn the background from")
    add("--single-strand", action="store_true", help="search only the given strand of DNA")
    add("--keep-repeats", action="store_true", help="let poly-A or a simple repeat be the motif")
    add(
        "--n-shuffles",
        metavar="N",
        type=at_least(0),
        default=N_SHUFFLES,
        help="the most shuffles to search for a p-value (default: %(default)s)",
    )
    add(
        "--format",
        choices=_FORMATS,
        help="meme or jaspar for motifs, tsv or bed for sites (default: by -o's suffix, or meme)",
    )
    add(
        "--to-genome",
        action="store_true",
        help="write BED in genome coordinates, from record names like chr11:190037-190237",
    )
    add_options(parser, "output", "plot", "alphabet", "mask_lowercase", "seed", "workers")


def run(arguments: argparse.Namespace) -> None:
    """Find the motifs, and write them or their sites."""
    if arguments.sequences == arguments.control == "-":
        raise ValueError("the sequences and the control cannot both come from standard input")
    output_format = _output_format(arguments)
    records = read_fasta(arguments.sequences)
    motifs = find_motifs(
        records,
        arguments.width,
        arguments.n_motifs,
        arguments.model,
        arguments.method,
        both_strands=not arguments.single_strand,
        control=None if arguments.control is None else read_fasta(arguments.control),
        rng=arguments.seed,
        n_shuffles=arguments.n_shuffles,
        discount_repeats=not arguments.keep_repeats,
        alphabet=arguments.alphabet,
        mask_lowercase=arguments.mask_lowercase,
        workers=arguments.workers,
    )
    if arguments.plot:
        _draw_logos(motifs)
    if output_format == "bed":
        write_bed(_sites(motifs), arguments.output, to_genome=arguments.to_genome and records)
    elif output_format == "tsv":
        write_tsv(_sites(motifs), arguments.output)
    else:
        write_motifs(motifs, arguments.output, output_format)
    if arguments.plot:
        save_plot(arguments.plot)
    print(_summary(motifs), file=sys.stderr)


def _width(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[-,:](\d+))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor a range such as 8-15")
    return int(match[1]), int(match[2] or match[1])


def _output_format(arguments: argparse.Namespace) -> str:
    if arguments.to_genome:
        if arguments.format not in (None, "bed"):
            raise ValueError(
                f"--to-genome writes BED, so it cannot go with --format {arguments.format}"
            )
        return "bed"
    suffixes = Path(arguments.output.lower()).suffixes[-2:]
    return arguments.format or next((name for name in _FORMATS if f".{name}" in suffixes), "meme")


def _sites(motifs: list[Motif]) -> np.ndarray:
    """Return one table of every motif's sites."""
    rows = [(motif.name, *site) for motif in motifs for site in motif.sites.tolist()]
    return np.array(rows, [("motif", "O"), *motifs[0].sites.dtype.descr])


def _draw_logos(motifs: list[Motif]) -> None:
    size = 1.2 + 0.36 * min(max(motif.width for motif in motifs), 50), 2.3 * len(motifs)
    for motif, axes in zip(motifs, new_axes(len(motifs), figsize=size), strict=True):
        motif.plot(axes).set_title(f"{motif.name}: {motif.n_sites:,} sites, p = {_p(motif)}")


def _p(motif: Motif) -> str:
    return "untested" if motif.p_value is None else f"{motif.p_value:.2g}"


def _summary(motifs: list[Motif]) -> str:
    rows = [
        [m.name, m.consensus, f"{m.n_sites:,}", f"{m.log_likelihood_ratio:.1f}", _p(m)]
        for m in motifs
    ]
    table = text_table(["motif", "consensus", "sites", "log-likelihood ratio", "p-value"], rows)
    return "\n".join([table, *dict.fromkeys(note for motif in motifs for note in motif.notes)])
