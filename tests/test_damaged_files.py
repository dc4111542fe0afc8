"""However a file is damaged, its reader returns a sound result or raises a ValueError."""

import gzip
import io
import random

import numpy as np
import pytest

import randcore as rc
from randcore.sequences import read_bedgraph, read_input, read_numbers

ROWS = "0.5 0 0.25 0.25\n0 1 0 0\n0.1 0.1 0.7 0.1\n"
FASTA = ">a first\nACGTNacgtnACGTACGTACGTACGTACGTACGT\n1 ACGT-A\n;note\n>b\nMKV*\n"
GRAPH = "track type=bedGraph\nchr1\t0\t10\t1.5\nchr1\t10\t1e+02\tNA\nchr2,5,9,-2\n"
NUMBERS = 'depth\n1.5\nNA\n-2e3\n""\n# note\n7\n'
MOTIFS = [
    "MEME version 4\nALPHABET= ACGT\nBackground letter frequencies\nA 0.3 C 0.2 G 0.2 T 0.3\n"
    f"MOTIF M1 first\nletter-probability matrix: alength= 4 w= 3 nsites= 20 P= 1e-3\n{ROWS}",
    ">M1 first\nA [10 0 2]\nC [0 20 2]\nG [5 0 14]\nT [5 0 2]\n",
    "10 0 2\n0 20 2\n5 0 14\n5 0 2\n",
    "Pos,A,C,G,T\n1,10,0,5,5\n2,0,20,0,0\n",
    "AC  M1\nP0  A  C  G  T\n01 10  0  5  5  N\n02  0 20  0  0  C\nXX\n//\n",
    f">ACG\tM1\t6.1\t-20.5\n{ROWS}",
]
SCRAPS = [
    *(text.encode() for text in '\n\r\t ,;">#[]|-.*@=0\0\x1c\ufeff\xa0\xb2\u0663\u2028\xdf'),
    *(b"\xff", b"1e999", b"1e308", b"1e-320", b"9" * 25, b"nan", b"//", b"MOTIF", b"A"),
]


def damaged(text, rng):
    data = bytearray(text.encode())
    squeezed = rng.random() < 0.1
    if squeezed:
        data = bytearray(gzip.compress(data, mtime=0))
    for _ in range(rng.randint(1, 4)):
        start, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        scrap = rng.choice([b"", rng.choice(SCRAPS), rng.choice(SCRAPS), data[other : other + 20]])
        data[start : start + rng.choice([0, 0, 1, 1, 3, 12, 999])] = scrap
    return bytes(data)


def sound_records(records):
    return records and all(record.sequence.isascii() for record in records)


def sound_graph(table):
    ordered = (table["start"] >= 0) & (table["start"] < table["end"])
    return ordered.all() and sound_numbers(table["value"])


def sound_numbers(values):
    return values.size and not np.isinf(values).any()


def sound_input(found):
    checks = {"fasta": sound_records, "bedgraph": sound_graph, "numbers": sound_numbers}
    return checks[found.format](found.data)


def sound_motifs(motifs):
    return all(np.allclose(motif.probabilities.sum(axis=1), 1) and repr(motif) for motif in motifs)


@pytest.mark.parametrize(
    ("read", "texts", "is_sound"),
    [
        (rc.read_fasta, [FASTA], sound_records),
        (read_bedgraph, [GRAPH], sound_graph),
        (read_numbers, [NUMBERS], sound_numbers),
        (read_input, [FASTA, GRAPH, NUMBERS], sound_input),
        (rc.read_motifs, MOTIFS, sound_motifs),
    ],
    ids=["fasta", "bedgraph", "numbers", "input", "motifs"],
)
@pytest.mark.filterwarnings("ignore:.*left out")
def test_a_damaged_file_is_read_or_refused_by_name(read, texts, is_sound):
    rng = random.Random(1)
    messages = []
    files = [damaged(text, rng) for text in texts for _ in range(500)]
    for data in files:
        try:
            result = read(io.BytesIO(data))
        except ValueError as error:
            messages.append(str(error))
        else:
            assert is_sound(result), data
    assert 0 < len(messages) < len(files)
    assert [message for message in messages if not message.startswith("the input")] == []
