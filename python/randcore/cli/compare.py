"""Name motifs by the known ones that they resemble, with the method of Tomtom.

  randcore compare found.meme jaspar.txt -o matches.tsv

The table is best first. A query's first position faces position 'offset' of the target, counted
from 0, or of the target's reverse complement if the strand is -.
"""

import argparse
import sys

from randcore.cli.motif_options import MOTIF_FILE, one_from_standard_input
from randcore.cli.options import add_options
from randcore.motifs import compare_motifs, read_motifs
from randcore.motifs._comparison import MAX_Q_VALUE
from randcore.sequences import write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("found", help=f"the motifs to name: {MOTIF_FILE}")
    add("known", help="a database of motifs, in any of the same formats")
    add(
        "-q",
        "--max-q-value",
        metavar="Q",
        type=float,
        default=MAX_Q_VALUE,
        help="report the matches up to this, and each motif's best (default: %(default)s)",
    )
    add("--best", action="store_true", help="report only the best match of each motif")
    add("--single-strand", action="store_true", help="do not try reverse complements")
    add_options(parser, "output", "workers")


def run(arguments: argparse.Namespace) -> None:
    """Compare, and write the matches."""
    one_from_standard_input(arguments, "found", "known")
    result = compare_motifs(
        read_motifs(arguments.found),
        read_motifs(arguments.known),
        max_q_value=arguments.max_q_value,
        both_strands=not arguments.single_strand,
        workers=arguments.workers,
    )
    write_tsv(result.best if arguments.best else result, arguments.output)
    for line in result.notes if arguments.output == "-" else [result]:
        print(line, file=sys.stderr)
