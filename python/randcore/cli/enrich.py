"""Rank known motifs by how many more of the sequences have a site than of the controls.

  randcore enrich jaspar.txt peaks.fa --control flanks.fa -o enriched.tsv
  randcore enrich jaspar.txt peaks.narrowPeak --genome genome.fa --region-width 100

Without --control, the controls are shuffles of the sequences. The table has a row for each motif,
best first, and its head also goes to standard error when it is written to a file.
"""

import argparse
import sys

from randcore.cli.motif_options import add_motif_files, one_from_standard_input, read_chosen
from randcore.cli.options import add_options, read_sequences, save_plot
from randcore.motifs import motif_enrichment
from randcore.sequences import write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add_motif_files(parser)
    add("sequences", help="a FASTA file, regions with --genome, or - for standard input")
    add("--control", metavar="FILE", help="sequences or regions to compare with")
    add("--single-strand", action="store_true", help="look only on the given strand of DNA")
    names = "output", "plot", "genome", "alphabet", "mask_lowercase", "seed", "workers"
    add_options(parser, *names)


def run(arguments: argparse.Namespace) -> None:
    """Test every motif, and write the table."""
    one_from_standard_input(arguments, "motifs", "sequences", "control")
    result = motif_enrichment(
        read_chosen(arguments),
        read_sequences(arguments.sequences, arguments),
        None if arguments.control is None else read_sequences(arguments.control, arguments),
        arguments.seed,
        both_strands=not arguments.single_strand,
        alphabet=arguments.alphabet,
        mask_lowercase=arguments.mask_lowercase,
        workers=arguments.workers,
    )
    write_tsv(result, arguments.output)
    if arguments.plot:
        result.plot()
        save_plot(arguments.plot)
    lines = [result.describe(), *result.notes] if arguments.output == "-" else [result]
    print(*lines, sep="\n", file=sys.stderr)
