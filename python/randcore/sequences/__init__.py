"""Alphabets, encoding, and the files that sequences and tracks come in."""

from randcore.sequences._alphabets import DNA, PROTEIN, Alphabet, as_alphabet, infer_alphabet
from randcore.sequences._bed import write_bed, write_bedgraph, write_seg
from randcore.sequences._columns import find_headings, table_columns, unnamed_chromosome
from randcore.sequences._encoding import EncodedSequences, encode
from randcore.sequences._fasta import iter_fasta, read_fasta
from randcore.sequences._files import File, open_text, source_name
from randcore.sequences._output import check_writable, open_output
from randcore.sequences._records import (
    Record,
    SequencesLike,
    distinct_names,
    is_sequences,
    named_texts,
)
from randcore.sequences._regions import read_regions
from randcore.sequences._streaming import FastaFile, rereadable
from randcore.sequences._tables import cell_names, is_missing, write_tsv
from randcore.sequences._tracks import (
    Input,
    is_fasta,
    read_bedgraph,
    read_input,
    read_numbers,
    read_track,
)

__all__ = [
    "DNA",
    "PROTEIN",
    "Alphabet",
    "EncodedSequences",
    "FastaFile",
    "File",
    "Input",
    "Record",
    "SequencesLike",
    "as_alphabet",
    "cell_names",
    "check_writable",
    "distinct_names",
    "encode",
    "find_headings",
    "infer_alphabet",
    "is_fasta",
    "is_missing",
    "is_sequences",
    "iter_fasta",
    "named_texts",
    "open_output",
    "open_text",
    "read_bedgraph",
    "read_fasta",
    "read_input",
    "read_numbers",
    "read_regions",
    "read_track",
    "rereadable",
    "source_name",
    "table_columns",
    "unnamed_chromosome",
    "write_bed",
    "write_bedgraph",
    "write_seg",
    "write_tsv",
]
