"""However a table is damaged, its reader returns a sound result or raises a ValueError."""

import io
import random

import numpy as np
import pytest

import randcore as rc
from randcore.sequences import iter_fasta, read_track

TABLES = [
    'chromosome\tstart\tend\tgene\tlog2\nchr1\t0\t10\t"A,B"\t1.5\nchr1\t10\t1e+02\t-\tNA\n',
    "Title\nsample,chrom,pos,lrr\na,1,5,0.5\na,2,7,-2e-1\nTotal,,,3\n",
    "year;flow\n1871;1120\n1872;963\n",
    '"a" "b"\n"1" 5 2.5\n"2" 6 3.5\n',
]
PEAKS = [
    "track x\nchr1\t2\t8\tp\t0\t-\t1.5\t-1\t-1\t3\nchr1\t10\t20\n",
    "chr,start,end\nchr1,4,9\n",
]
SCRAPS = [*'\n\r\t ,;">#|-.0\0\x1c\ufeff\xa0\xb2\u0663\u2028', "", "", "1e999", "9" * 25, "nan"]


def damaged(text, rng):
    for _ in range(rng.randint(1, 4)):
        start, other = rng.randint(0, len(text)), rng.randint(0, len(text))
        scrap = rng.choice([rng.choice(SCRAPS), rng.choice(SCRAPS), text[other : other + 20]])
        text = text[:start] + scrap + text[start + rng.choice([0, 0, 1, 1, 3, 12, 999]) :]
    return text.encode()


def sound_track(file):
    track = read_track(file)
    places = [track[field] for field in ("start", "end", "position") if field in track.dtype.names]
    return len(track) and not np.isinf(track["value"]).any() and np.all(np.array(places) >= 0)


def sound_regions(file):
    return all(len(record) == 4 for record in rc.read_regions(file, {"chr1": "ACGT" * 9}, 4))


def streamed_as_read(file):
    return list(iter_fasta(file)) == rc.read_fasta(io.BytesIO(file.getvalue()))


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize(
    ("is_sound", "texts"),
    [(sound_track, TABLES), (sound_regions, PEAKS), (streamed_as_read, [">a b\nACGT\n>c\nMKV*\n"])],
)
def test_a_damaged_file_is_read_or_refused_by_name(is_sound, texts):
    rng, messages = random.Random(1), []
    files = [damaged(text, rng) for text in texts for _ in range(500)]
    for data in files:
        try:
            assert is_sound(io.BytesIO(data)), data
        except ValueError as error:
            messages.append(str(error))
    assert 0 < len(messages) < len(files)
    assert [message for message in messages if not message.startswith("the input")] == []
