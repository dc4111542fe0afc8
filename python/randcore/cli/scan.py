"""Find every match to known motifs, on both strands.

  randcore scan motifs.meme promoters.fa
  randcore scan jaspar.txt peaks.fa --motif CTCF --to-genome -o ctcf.bed

Positions count from 0 and ends are excluded, as in BED. Scores are log2 odds, and q-values are for
each motif over all its windows. Hits stream to the output, so memory follows the longest record.
To ask which motifs are enriched, use 'randcore enrich'.
"""

import argparse
import sys

from randcore.cli.motif_options import (
    add_motif_files,
    one_from_standard_input,
    output_format,
    read_chosen,
)
from randcore.cli.options import add_options, at_least, iter_sequences, save_plot
from randcore.motifs._scan_job import ScanJob
from randcore.motifs._scanner import PSEUDOCOUNT
from randcore.motifs._stream import stream_hits
from randcore.sequences import cell_names, open_output, write_bed, write_tsv

_FORMATS = ("tsv", "bed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add_motif_files(parser)
    add("sequences", help="a FASTA file, regions with --genome, or - for standard input")
    add(
        "-p",
        "--p-value",
        metavar="P",
        type=float,
        help="threshold for one window (default: 1e-4, or a perfect match's if larger)",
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
        help="stop with an error, and write nothing, if there are more hits (default: no limit)",
    )
    add(
        "--format",
        choices=_FORMATS,
        help="of the output (default: bed for a .bed file or with --to-genome, otherwise tsv)",
    )
    add(
        "--to-genome",
        action="store_true",
        help="write BED in genome coordinates, from record names like chr11:190037-190237",
    )
    add_options(parser, "output", "plot", "genome", "alphabet", "mask_lowercase", "workers")


def run(arguments: argparse.Namespace) -> None:
    """Scan, and write the hits."""
    one_from_standard_input(arguments, "motifs", "sequences")
    as_bed = output_format(arguments, _FORMATS) == "bed"
    on_genome = arguments.to_genome or arguments.genome is not None
    motifs = read_chosen(arguments)
    # Names must be told apart once, and not block by block.
    for motif, name in zip(motifs, cell_names(motif.name for motif in motifs), strict=True):
        vars(motif).update(name=name)
    job = ScanJob(
        motifs,
        arguments.p_value,
        arguments.background,
        not arguments.single_strand,
        arguments.pseudocount,
        arguments.alphabet,
        arguments.mask_lowercase,
        arguments.max_hits,
    )
    with open_output(arguments.output) as file:
        blocks = stream_hits(job, iter_sequences(arguments.sequences, arguments), arguments.workers)
        for index, (batch, hits) in enumerate(blocks):
            if as_bed:
                write_bed(hits, file, to_genome=on_genome and batch)
            else:
                write_tsv(hits, file, header=index == 0)
    if arguments.plot:
        hits.plot()
        save_plot(arguments.plot)
    print(hits.describe(), file=sys.stderr)


def _background(text: str) -> str | list[float]:
    try:
        return text if text == "uniform" else [float(word) for word in text.split(",")]
    except ValueError:
        message = f"{text!r} is neither 'uniform' nor numbers like 0.3,0.2,0.2,0.3"
        raise argparse.ArgumentTypeError(message) from None
