"""Alphabets, encoding, and the files that sequences and tracks come in."""

from randcore.sequences._alphabets import DNA, PROTEIN, Alphabet, as_alphabet, infer_alphabet
from randcore.sequences._bed import write_bed, write_bedgraph
from randcore.sequences._columns import find_headings, table_columns
from randcore.sequences._encoding import EncodedSequences, encode
from randcore.sequences._fasta import read_fasta
from randcore.sequences._files import File, open_output, open_text, source_name
from randcore.sequences._records import Record, SequencesLike, distinct_names, is_sequences
from randcore.sequences._tables import write_tsv
from randcore.sequences._tracks import read_bedgraph, read_input, read_numbers

__all__ = [
    "DNA",
    "PROTEIN",
    "Alphabet",
    "EncodedSequences",
    "File",
    "Record",
    "SequencesLike",
    "as_alphabet",
    "distinct_names",
    "encode",
    "find_headings",
    "infer_alphabet",
    "is_sequences",
    "open_output",
    "open_text",
    "read_bedgraph",
    "read_fasta",
    "read_input",
    "read_numbers",
    "source_name",
    "table_columns",
    "write_bed",
    "write_bedgraph",
    "write_tsv",
]
