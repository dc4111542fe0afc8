"""Find every match to known motifs, on both strands.

  randcore scan motifs.meme promoters.fa
  randcore scan jaspar.txt peaks.fa --motif CTCF --to-genome -o ctcf.bed

Positions count from 0 and ends are excluded, as in BED. Scores are log2 odds. The number of hits
that chance alone would give goes to standard error.
"""

import argparse
import sys
import warnings
from pathlib import Path

from randcore.cli.options import add_options, at_least, save_plot
from randcore.motifs import Motif, read_motifs, scan
from randcore.motifs._formats import READ_FORMATS
from randcore.motifs._scan import MAX_HITS, PSEUDOCOUNT
from randcore.sequences import read_fasta, write_bed
from randcore.sequences._tables import write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("motifs", help="a MEME, JASPAR, PFM, TRANSFAC or HOMER file, or - for standard input")
    add("sequences", help="a FASTA file, or - for standard input")
    add(
        "-p",
        "--p-value",
        metavar="P",
        type=float,
        help="threshold for one window (default: 1e-4, or a motif's best p-value if larger)",
    )
    add(
        "--motif",
        metavar="NAME",
        action="append",
        help="scan only for the motif with this identifier or name; may be repeated",
    )
    add(
        "--background",
        metavar="FREQUENCIES",
        type=_background,
        help="'uniform', or one a letter as in 0.3,0.2,0.2,0.3 (default: those of the sequences)",
    )
    add(
        "--pseudocount",
        metavar="X",
        type=float,
        default=PSEUDOCOUNT,
        help="added to each position's counts (default: %(default)s)",
    )
    add("--single-strand", action="store_true", help="scan only the given strand of DNA")
    add(
        "--max-hits",
        metavar="N",
        type=at_least(1),
        default=MAX_HITS,
        help="refuse a scan in which chance alone would give more (default: %(default)s)",
    )
    add("--motif-format", choices=READ_FORMATS, help="of the motif file (default: detected)")
    add(
        "--format",
        choices=("tsv", "bed"),
        help="of the output (default: bed for a .bed file or with --to-genome, otherwise tsv)",
    )
    add(
        "--to-genome",
        action="store_true",
        help="write BED in genome coordinates, from record names like chr11:190037-190237",
    )
    add_options(parser, "output", "plot", "alphabet", "mask_lowercase", "workers")


def run(arguments: argparse.Namespace) -> None:
    """Scan, and write the hits."""
    if arguments.motifs == arguments.sequences == "-":
        raise ValueError("the motifs and the sequences cannot both come from standard input")
    if arguments.to_genome and arguments.format == "tsv":
        raise ValueError("--to-genome writes BED, so it cannot go with --format tsv")
    motifs = _chosen(read_motifs(arguments.motifs, arguments.motif_format), arguments.motif)
    records = read_fasta(arguments.sequences)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is out of reach")  # The notes below say so too.
        hits = scan(
            motifs,
            records,
            arguments.p_value,
            background=arguments.background,
            both_strands=not arguments.single_strand,
            pseudocount=arguments.pseudocount,
            alphabet=arguments.alphabet,
            mask_lowercase=arguments.mask_lowercase,
            max_hits=arguments.max_hits,
            workers=arguments.workers,
        )
    if arguments.plot:
        hits.plot()
    implied = arguments.to_genome or ".bed" in Path(arguments.output.lower()).suffixes[-2:]
    if arguments.format == "bed" or (arguments.format is None and implied):
        write_bed(hits, arguments.output, to_genome=arguments.to_genome and records)
    else:
        write_tsv(hits, arguments.output)
    if arguments.plot:
        save_plot(arguments.plot)
    print(hits.describe(), file=sys.stderr)


def _background(text: str) -> str | list[float]:
    try:
        return text if text == "uniform" else [float(word) for word in text.split(",")]
    except ValueError:
        message = f"{text!r} is neither 'uniform' nor numbers like 0.3,0.2,0.2,0.3"
        raise argparse.ArgumentTypeError(message) from None


def _chosen(motifs: list[Motif], names: list[str] | None) -> list[Motif]:
    def labels(motif: Motif) -> set[str]:
        return {motif.name.lower(), motif.description.lower()}

    if names is None:
        return motifs
    known = set().union(*map(labels, motifs))
    for name in names:
        if name.lower() not in known:
            raise ValueError(f"no motif is named {name!r}; the first is {motifs[0].name!r}")
    return [motif for motif in motifs if labels(motif) & {name.lower() for name in names}]
