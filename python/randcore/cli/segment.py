"""Find where the composition of a sequence, or the level of a track, changes.

  randcore segment genome.fa.gz -o regions.bed --plot regions.png
  randcore segment depth.bedgraph --min-size 10 -o levels.bedgraph
  randcore segment values.txt --n-changes 3 --format tsv
  randcore segment genome.fa.gz --states 2

Each record or chromosome is segmented by itself, exactly; with --states, all share one hidden
Markov model. Positions count from 0 and ends are excluded, as in BED. The model, noise level and
penalty go to standard error.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from randcore.cli.options import add_options, at_least, save_plot
from randcore.observations import read
from randcore.segmentation import Segmentation, segment
from randcore.segmentation._inputs import MODELS
from randcore.sequences import read_input, write_bed, write_bedgraph, write_tsv

_FORMAT_OF_SUFFIX = {".bedgraph": "bedgraph", ".bdg": "bedgraph", ".bg": "bedgraph", ".tsv": "tsv"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("input", help="a FASTA file, a bedGraph or a column of numbers, or - for standard input")
    add(
        "--model",
        choices=MODELS,
        help="default: categorical for letters and 0/1, poisson for counts, otherwise normal_mean",
    )
    how_many = parser.add_mutually_exclusive_group().add_argument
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
    add(
        "--format",
        choices=("bed", "bedgraph", "tsv"),
        help="of the output; tsv has every estimate (default: from the file's name, otherwise bed)",
    )
    add(
        "--to-genome",
        action="store_true",
        help="write genome coordinates, from record names like chr11:190037-190237",
    )
    add_options(parser, "output", "plot", "seed", "alphabet", "mask_lowercase", "workers")


def run(arguments: argparse.Namespace) -> None:
    """Segment the input, and write the segments."""
    suffixes = Path(arguments.output.lower()).suffixes[-2:]
    implied = next((_FORMAT_OF_SUFFIX[end] for end in suffixes if end in _FORMAT_OF_SUFFIX), "bed")
    output_format = arguments.format or implied
    input_format, data = read_input(arguments.input)
    if arguments.to_genome and (input_format != "fasta" or output_format == "tsv"):
        raise ValueError("--to-genome needs FASTA as input, and BED or bedGraph as output")
    result, summary = (_segment if arguments.states is None else _decode)(data, arguments)
    if (
        output_format == "bedgraph"
        and "commonest" in _fields(result)
        and "state" not in _fields(result)
    ):
        raise ValueError("these letters have no one number to draw as bedGraph; use --format tsv")
    if arguments.plot:
        result.plot()
        save_plot(arguments.plot)
    _write(result, arguments.output, output_format, arguments.to_genome and data)
    print(summary, file=sys.stderr)


def _segment(data: Any, arguments: argparse.Namespace) -> tuple[Segmentation, str]:
    result = segment(
        data,
        arguments.model,
        arguments.n_changes,
        arguments.penalty,
        arguments.min_size,
        arguments.sigma,
        alphabet=arguments.alphabet,
        mask_lowercase=arguments.mask_lowercase,
        workers=arguments.workers,
    )
    return result, result.describe()


def _decode(data: Any, arguments: argparse.Namespace) -> tuple[Segmentation, str]:
    from randcore.hmm import fit_hmm

    if arguments.min_size or arguments.sigma is not None or arguments.model == "normal_mean":
        raise ValueError("--states cannot go with --min-size, --sigma or --model normal_mean")
    options = {"alphabet": arguments.alphabet, "mask_lowercase": arguments.mask_lowercase}
    observations = read(data, **options)
    default = {"labels": "categorical", "counts": "negative_binomial"}
    emission = arguments.model or default.get(observations.kind, "student_t")
    hmm = fit_hmm(
        observations, arguments.states, emission, arguments.seed, workers=arguments.workers
    )
    return hmm.segment(observations), repr(hmm)


def _fields(result: Segmentation) -> tuple[str, ...]:
    return result.segments.dtype.names or ()


def _write(result: Segmentation, path: str, output_format: str, to_genome: Any) -> None:
    if output_format == "tsv":
        write_tsv(result.segments, path)
    elif output_format == "bedgraph":
        write_bedgraph(result.segments, path, to_genome=to_genome)
    else:
        name = [field for field in ("state", "commonest") if field in _fields(result)]
        write_bed(
            result.segments, path, to_genome=to_genome, name=name if "commonest" in name else None
        )
