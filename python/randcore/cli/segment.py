"""Find where the composition of a sequence, or the level of a track, changes.

  randcore segment tumour.cnr --weight-column weight -o tumour.seg --plot tumour.png
  randcore segment coverage.bw --bin-size 200 --states 2 -o peaks.bed
  randcore segment genome.fa.gz -o regions.bed
  randcore segment values.txt --n-changes 3 --format tsv

Each record or chromosome is segmented by itself, exactly; with --states, all share one hidden
Markov model. Positions count from 0 and ends are excluded, as in BED, except in SEG. The model,
noise level and penalty go to standard error.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from randcore import sequences
from randcore.cli import segmenting
from randcore.cli.options import add_options, at_least, read_sequences, save_plot
from randcore.segmentation import MODELS
from randcore.segments import Segmentation

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys((".bedgraph", ".bdg", ".bg"), "bedgraph"),
    ".tsv": "tsv",
    ".seg": "seg",
}
_COMPRESSED = (".gz", ".bgz", ".bz2", ".xz", ".zst")
_FOR_TRACKS = ("column", "weight_column", "sample", "bin_size")
_FOR_SEARCH = ("min_size", "sigma", "weight_column")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "input",
        help="FASTA, a table with headings, a bedGraph, bigWig or a column of numbers; - is stdin",
    )
    _add_track_options(parser.add_argument_group("reading a track").add_argument)
    _add_model_options(parser.add_argument_group("the model"))
    add = parser.add_argument
    add(
        "--format",
        choices=("bed", "bedgraph", "seg", "tsv"),
        help="of the output; tsv has every estimate (default: from the file's name, otherwise bed)",
    )
    add(
        "--to-genome",
        action="store_true",
        help="write genome coordinates, from record names like chr11:190037-190237",
    )
    add("--region", help="what --plot shows, as in chr9 or chr9:20,000,000-25,000,000")
    add_options(parser, "output", "plot", "seed", "genome", "alphabet", "mask_lowercase", "workers")


def _add_track_options(add: Any) -> None:
    add(
        "--column",
        metavar="NAME",
        action="append",
        help="the values' heading or number; repeat it for columns that share their changes "
        "(default: value, log2 or the only column of numbers)",
    )
    add("--weight-column", metavar="NAME", help="the heading or number of each value's weight")
    add("--sample", metavar="NAME", help="the sample to read, in a table that has several")
    add("--bin-size", metavar="N", type=at_least(1), help="average the track into bins of N bases")


def _add_model_options(group: Any) -> None:
    group.add_argument(
        "--model",
        metavar="NAME",
        type=segmenting.model_name,
        help=f"{', '.join(MODELS)}; with --states also negative_binomial (the default for counts), "
        "student_t (for other numbers) or bernoulli (default: from the data)",
    )
    how_many = group.add_mutually_exclusive_group().add_argument
    how_many(
        "--sensitivity",
        metavar="X",
        type=float,
        default=1.0,
        help="above 1 finds more changes, and below 1 fewer (default: 1)",
    )
    how_many(
        "--penalty",
        metavar="X",
        type=float,
        help="cost of a change, in log-likelihood (default: from the length and the noise)",
    )
    how_many("--n-changes", metavar="K", type=at_least(0), help="exactly K changes in each record")
    how_many(
        "--states",
        metavar="K",
        type=at_least(1),
        help="decode with a fitted hidden Markov model of K recurring kinds of region",
    )
    add = group.add_argument
    add(
        "--order",
        type=int,
        choices=(0, 1),
        help="with --states, 1 lets each letter depend on the one before (default: 0)",
    )
    add(
        "--min-size",
        metavar="N",
        type=at_least(1),
        help="fewest letters or values in a segment (default: 1, or 5 for the normal model)",
    )
    add(
        "--sigma",
        metavar="X",
        type=float,
        help="the noise's standard deviation (default: estimated)",
    )


def run(arguments: argparse.Namespace) -> None:
    """Segment the input, and write the segments."""
    implied = _FORMAT_OF_SUFFIX.get(_uncompressed(arguments.output).suffix.lower(), "bed")
    output_format = arguments.format or implied
    _check_options(arguments, output_format)
    to_genome: Any = False
    are_probes = False
    with sequences.rereadable(arguments.input) as path:
        if arguments.genome is not None or sequences.is_fasta(path):
            _refuse(arguments, _FOR_TRACKS, "is for a track, but the input is sequences")
            source = path if arguments.genome is None else read_sequences(path, arguments)
            fasta = sequences.FastaFile(
                source, arguments.alphabet, mask_lowercase=arguments.mask_lowercase
            )
            are_regions = arguments.genome is not None and not sequences.is_fasta(path)
            if arguments.to_genome or (are_regions and output_format != "tsv"):
                to_genome = fasta
            result, summary = segmenting.of_sequences(fasta, arguments)
        else:
            _refuse(
                arguments,
                ("to_genome", "alphabet", "mask_lowercase", "order"),
                "needs FASTA as input",
            )
            track = sequences.read_track(
                path, arguments.column, arguments.weight_column, sample=arguments.sample
            )
            are_probes = "position" in (track.dtype.names or ()) and arguments.bin_size is None
            result, summary = segmenting.of_track(track, arguments)
            del track
    _write(result, arguments, output_format, to_genome, are_probes)
    print(summary, file=sys.stderr)
    if arguments.plot:
        result.plot(region=arguments.region)
        save_plot(arguments.plot)


def _uncompressed(name: str) -> Path:
    path = Path(name)
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def _check_options(arguments: argparse.Namespace, output_format: str) -> None:
    if arguments.states is None:
        _refuse(arguments, ("order",), "needs --states")
    else:
        _refuse(arguments, _FOR_SEARCH, "cannot go with --states")
    segmenting.check_model(arguments)
    if arguments.plot is None:
        _refuse(arguments, ("region",), "chooses what is drawn, so it needs --plot")
    if arguments.output.lower().endswith((".bw", ".bigwig")):
        raise ValueError(
            "bigWig is not written; write a .bedgraph, which bedGraphToBigWig converts"
        )
    if output_format == "tsv":
        _refuse(arguments, ("to_genome",), "needs BED, bedGraph or SEG as output")
    if output_format == "bedgraph" and len(arguments.column or ()) > 1:
        raise ValueError("a bedGraph has one column of values; use --format seg or tsv")


def _refuse(arguments: argparse.Namespace, options: tuple[str, ...], reason: str) -> None:
    for option in options:
        if (value := getattr(arguments, option)) is not None and value is not False:
            raise ValueError(f"--{option.replace('_', '-')} {reason}")


def _write(
    result: Segmentation,
    arguments: argparse.Namespace,
    output_format: str,
    to_genome: Any,
    are_probes: bool,
) -> None:
    segments, path = result.segments, arguments.output
    fields = segments.dtype.names or ()
    if output_format == "tsv":
        sequences.write_tsv(segments, path)
    elif output_format == "bed":
        names = [at for at in fields if at in ("state", "commonest") or at.startswith("mean_")]
        chosen = names if set(names) - {"state"} else None
        sequences.write_bed(segments, path, to_genome=to_genome, name=chosen)
    elif "commonest" in fields and (output_format == "seg" or "state" not in fields):
        raise ValueError(
            f"these letters have no one number to write as {output_format}; use --format tsv"
        )
    elif output_format == "bedgraph":
        sequences.write_bedgraph(segments, path, to_genome=to_genome)
    else:
        stem = "sample" if arguments.input == "-" else _uncompressed(arguments.input).stem
        sequences.write_seg(
            segments, path, arguments.sample or stem, to_genome=to_genome, probes=are_probes
        )
