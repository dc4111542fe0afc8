"""Discover motifs that a set of DNA, RNA or protein sequences share.

  randcore motifs promoters.fa -o found.meme --plot logos.png
  randcore motifs peaks.fa --width 8-15 --n-motifs 3 --to-genome -o sites.bed
  randcore motifs peaks.bed --genome genome.fa --known jaspar.txt --report report.html

The motifs are written in MEME's format, or their sites as a table or BED. A summary goes to
standard error: some motif is nearly always found, so read its p-value.
"""

import argparse
import os
import re
import shlex
import sys
from functools import partial

import numpy as np

import randcore
from randcore._display import new_axes
from randcore._table import Column, Table
from randcore.cli.motif_options import one_from_standard_input, output_format
from randcore.cli.options import add_options, at_least, read_sequences, save_plot
from randcore.motifs import (
    Comparison,
    Motif,
    compare_motifs,
    find_motifs,
    read_motifs,
    write_motifs,
)
from randcore.motifs._discovery import METHODS, MODELS, N_SHUFFLES
from randcore.motifs._enrichment import FDR, enrich
from randcore.motifs._report import Report
from randcore.sequences import Record, open_output, source_name, write_bed, write_tsv

_MOTIFS_IN_A_REPORT = 3
_FORMATS = ("meme", "jaspar", "tsv", "bed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("sequences", help="a FASTA file, regions with --genome, or - for standard input")
    add(
        "-w",
        "--width",
        metavar="W",
        type=_width,
        help="a number, or a range such as 8-15 (default: 6-20, or 8-30 for protein)",
    )
    add(
        "-n",
        "--n-motifs",
        metavar="N",
        type=at_least(1),
        help="how many (default: 1, or 3 with --report)",
    )
    add(
        "--model",
        choices=MODELS,
        default="zoops",
        help="sites in a sequence: one, zero or one (the default), or any number",
    )
    add("--method", choices=METHODS, default="auto", help="of the search (default: auto)")
    add(
        "--control",
        metavar="FILE",
        help="sequences or regions that lack the motif, to test against",
    )
    add(
        "--known",
        metavar="FILE",
        help="motifs by which to name those found; RNA ones imply --single-strand",
    )
    add("--report", metavar="FILE", help="also write a web page on the motifs, in one HTML file")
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
    add_options(parser, "output", "plot", "genome", "alphabet", "mask_lowercase", "seed", "workers")
    parser.set_defaults(default_of=parser.get_default)


def run(arguments: argparse.Namespace) -> None:
    """Find the motifs, and write them or their sites."""
    one_from_standard_input(arguments, "sequences", "control", "known")
    if arguments.report == arguments.output == "-":
        raise ValueError("the report and the motifs cannot both go to standard output; use -o")
    chosen = output_format(arguments, _FORMATS)
    known = [] if arguments.known is None else read_motifs(arguments.known)
    if known and all(motif.alphabet == "rna" for motif in known):
        arguments.single_strand = True  # Or a motif might come out as the antisense of its match.
    records = read_sequences(arguments.sequences, arguments)
    control = None if arguments.control is None else read_sequences(arguments.control, arguments)
    motifs = find_motifs(
        records,
        arguments.width,
        arguments.n_motifs or (_MOTIFS_IN_A_REPORT if arguments.report else 1),
        arguments.model,
        arguments.method,
        both_strands=not arguments.single_strand,
        control=control,
        rng=arguments.seed,
        n_shuffles=arguments.n_shuffles,
        discount_repeats=False if arguments.keep_repeats else None,
        alphabet=arguments.alphabet,
        mask_lowercase=arguments.mask_lowercase,
        workers=arguments.workers,
    )
    # Whatever may refuse its input comes before the first write.
    matches = None
    if known:
        both_strands = not arguments.single_strand
        matches = compare_motifs(
            motifs, known, both_strands=both_strands, workers=arguments.workers
        )
    page = arguments.report and _report(arguments, records, control, motifs, known, matches).html()
    if chosen == "bed":
        on_genome = arguments.to_genome or arguments.genome is not None
        write_bed(_sites(motifs), arguments.output, to_genome=on_genome and records)
    elif chosen == "tsv":
        write_tsv(_sites(motifs), arguments.output)
    else:
        write_motifs(motifs, arguments.output, chosen)
    if page:
        with open_output(arguments.report) as file:
            file.write(page)
    if arguments.plot:
        _draw_logos(motifs)
        save_plot(arguments.plot)
    print(_summary(motifs, matches), file=sys.stderr)


def _width(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[-,:](\d+))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor a range such as 8-15")
    return int(match[1]), int(match[2] or match[1])


def _report(
    arguments: argparse.Namespace,
    records: list[Record],
    control: list[Record] | None,
    motifs: list[Motif],
    known: list[Motif],
    matches: Comparison | None,
) -> Report:
    test = partial(
        enrich,
        sequences=records,
        control=control,
        rng=arguments.seed,
        both_strands=not arguments.single_strand,
        alphabet=arguments.alphabet or (None if known else motifs[0].alphabet),
        mask_lowercase=arguments.mask_lowercase,
        workers=arguments.workers,
    )
    shares = test(motifs)
    lengths = {len(record) for record in (*records, *(control or ()))}
    return Report(
        source=os.path.basename(source_name(arguments.sequences)),
        command=_command(arguments),
        version=randcore.__version__,
        length=lengths.pop() if len(lengths) == 1 else None,
        control=arguments.control and os.path.basename(source_name(arguments.control)),
        found=motifs,
        shares=shares,
        known=known,
        matches=matches,
        enriched=test(known) if known else None,
    )


def _command(arguments: argparse.Namespace) -> str:
    """Return a command line that repeats this run."""
    words = ["randcore", "motifs", arguments.sequences]
    for name, value in vars(arguments).items():
        if name != "sequences" and value != arguments.default_of(name):
            words.append("--" + name.replace("_", "-"))
            if value is not True:
                words.append("{}-{}".format(*value) if name == "width" else str(value))
    return shlex.join(words)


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


def _summary(motifs: list[Motif], matches: Comparison | None) -> str:
    columns: dict[str, Column] = {
        "motif": [motif.name for motif in motifs],
        "consensus": [motif.consensus for motif in motifs],
        "sites": [motif.n_sites for motif in motifs],
        "log-likelihood ratio": [motif.log_likelihood_ratio for motif in motifs],
        "p-value": list(map(_p, motifs)),
    }
    if matches is not None:
        best = matches.best
        names = [f"{row['target']} {row['description']}".strip() for row in best]
        for index in np.flatnonzero(best["q_value"] > FDR):
            names[index] = f"none; nearest {names[index]}"
        columns |= {"best known match": names, "q-value": best["q_value"].tolist()}
    table = Table(columns, {"log-likelihood ratio": ".1f", "q-value": ".2g"}, most_rows=None)
    notes = [note for motif in motifs for note in motif.notes]
    return "\n".join([str(table), *dict.fromkeys(notes)])
