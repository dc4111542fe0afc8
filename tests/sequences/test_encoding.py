import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st

import randcore as rc
from randcore.sequences import DNA, Record, as_alphabet, encode, infer_alphabet

INSULIN = "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKT"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("ACGTACGTAR", "dna"),
        ("ACGTACGTRR", "protein"),
        ("acgu" + "-" * 50, "dna"),
        ("NNNN", "dna"),
        ("TTTT", "dna"),
        ("T" * 20 + "h", "HT"),
        ("HHH", "HT"),
        ("000", "01"),
        ("0110", "01"),
        ("316526", "12356"),
        ("aabBB", "AB"),
        (INSULIN + "X*", "protein"),
    ],
)
def test_inferred_alphabet(text, name):
    assert infer_alphabet(text).name == name


@pytest.mark.parametrize(
    ("text", "options", "codes"),
    [
        ("ACGTUacgtu", {}, [0, 1, 2, 3, 3] * 2),
        ("NRYSWKMBDHVn-.", {"alphabet": "dna"}, [4] * 14),
        ("ACgtN", {"mask_lowercase": True}, [0, 1, 4, 4, 4]),
        ("ACGUN", {"alphabet": "TGCA"}, [3, 2, 1, 0, 4]),
        ("ACGT", {"alphabet": "protein"}, [0, 1, 5, 16]),
        ("YXBZ*", {"alphabet": "protein"}, [19, 20, 20, 20, 20]),
        ("HtT-", {}, [0, 1, 1, 2]),
        ("aAa", {"alphabet": "Aa"}, [1, 0, 1]),
        ("+-.", {"alphabet": "+-"}, [0, 1, 2]),
    ],
)
def test_codes(text, options, codes):
    assert encode(text, **options).codes.tolist() == codes


@given(st.lists(st.text("ACGTN", max_size=40), min_size=1).filter(any))
def test_decoding_gives_back_each_sequence(texts):
    encoded = encode(texts)
    assert [DNA.decode(codes) for codes in encoded] == texts
    assert encoded.lengths.tolist() == list(map(len, texts))
    assert DNA.decode(encoded[-1]) == texts[-1]


@pytest.mark.parametrize(
    ("sequences", "names", "single"),
    [
        ("ACGT", ["sequence"], True),
        (b"ACGT", ["sequence"], True),
        (Seq("ACGT"), ["sequence"], True),
        (SeqRecord(Seq("ACGT"), id="x"), ["x"], True),
        (Record("x", "x y", "ACGT"), ["x"], True),
        (["AC", MutableSeq("GT")], ["sequence_0", "sequence_1"], False),
        (np.array(["AC", "GT"]), ["sequence_0", "sequence_1"], False),
        (iter([SeqRecord(Seq("AC")), SeqRecord(Seq("GT"), id="b")]), ["sequence_0", "b"], False),
        ({"a": "AC", 7: SeqRecord(Seq("GT"), id="b")}, ["a", "7"], False),
        (pd.Series({"a": "AC", "b": "GT"}), ["a", "b"], False),
    ],
)
def test_every_form_of_sequences(sequences, names, single):
    encoded = pickle.loads(pickle.dumps(encode(sequences)))
    assert encoded.codes.tolist() == [0, 1, 2, 3]
    assert (list(encoded.names), encoded.single) == (names, single)


def test_repeated_names_become_distinct():
    records = [Record(name, name, "ACGT") for name in ["a", "a", "a#2", "b", "a"]]
    assert encode(records).names == ("a", "a#3", "a#2", "b", "a#4")


def test_encoded_sequences_are_not_encoded_again():
    encoded = encode("ACGT")
    assert encode(encoded, "dna") is encoded
    with pytest.raises(ValueError, match="already encoded, as dna"):
        encode(encoded, "protein")


@pytest.mark.parametrize("character", ["J", "X", "7", "!", "é", "\0"])
def test_stray_character_is_named_with_its_place(character):
    sequences = {"good": "ACGT", "empty": "", "bad": "ACGT" * 300_000 + character + "A"}
    with pytest.raises(ValueError, match="at position 1200000, which is not in") as error:
        encode(sequences)
    assert f"'bad' has {character!r}" in str(error.value)


@pytest.mark.parametrize("bases", ["ACGT" * 4, "ACGT" * 1000, "ACGU" * 30])
def test_mixed_dna_and_protein_is_named_whichever_is_longer(bases):
    with pytest.raises(ValueError, match=r"mixes DNA \('gene'\) and protein \('insulin'\)"):
        encode({"gene": bases, "insulin": INSULIN})


def test_peptides_and_silk_are_not_taken_for_dna():
    assert encode([INSULIN * 3, "GATC", "GAGAGAGAGAGAGTGAGA"]).alphabet.name == "protein"


@pytest.mark.parametrize(
    ("sequences", "error", "message"),
    [
        ([], ValueError, "control is empty"),
        (["", ""], ValueError, "control is empty"),
        ("genome.fa", TypeError, "read it first with rc.read_fasta"),
        (["a.fa", "b.fa.gz"], TypeError, "read it first with rc.read_fasta"),
        (Path("genome"), TypeError, "read it first with rc.read_fasta"),
        (">a\nACGTACGT", ValueError, "read FASTA with rc.read_fasta"),
        ("ACGT\nACGT", ValueError, "remove the white space"),
        (3, TypeError, "control is of type int"),
        ({"ACGT"}, TypeError, "control is of type set"),
        (["ACGT", None], TypeError, "item 1 of control is of type NoneType"),
    ],
)
def test_bad_sequences(sequences, error, message):
    with pytest.raises(error, match=message):
        encode(sequences, argument="control")


@pytest.mark.parametrize("alphabet", ["", "AAB", "A B", "aé", 4])
def test_bad_alphabet(alphabet):
    with pytest.raises((ValueError, TypeError), match="must be 'dna', 'protein' or a string"):
        as_alphabet(alphabet)


def test_every_byte_is_translated_alike_within_a_vector(simd_target):
    codes = dict(zip("ACGTUacgtu", [0, 1, 2, 3, 3] * 2, strict=True))
    codes |= dict.fromkeys("NRYSWKMBDHVnryswkmbdhv-.", 4)
    for symbol in map(chr, range(256)):
        text = "ACGT" * 20 + symbol + "acgt" * 20
        if symbol in codes:
            assert encode(text, "dna").codes.tolist() == [codes[letter] for letter in text]
        else:
            with pytest.raises(ValueError, match="at position 80"):
                encode(text, "dna")


def test_pickles_name_only_what_is_public():
    found = rc.sequences.read_input(io.StringIO(">a b\nACGTACGTACGTR\n"))
    encoded = rc.sequences.encode(found.data)
    stored = pickle.dumps((found, encoded))
    assert b"sequences._" not in stored
    assert b"_places" not in stored
    found_again, encoded_again = pickle.loads(stored)
    assert (found_again, encoded_again.alphabet) == (found, encoded.alphabet)
    assert encoded_again.codes.tolist() == encoded.codes.tolist()
