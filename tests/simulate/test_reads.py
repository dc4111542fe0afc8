import gzip
import io
import os
import pickle
import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement
from scipy import stats

import randcore as rc
from randcore.reference import simulate as reference

reads = rc.simulate.reads
_rng = random.Random(1)
GENES = {
    name: "".join(_rng.choices("ACGT", k=length))
    for name, length in {"a": 120, "b": 400, "tiny": 30, "c": 2000}.items()
}


def originals(run):
    stretches = [GENES[name][start:end] for name, start, end, _, _ in run.truth]
    return [
        text if strand == "+" else reverse_complement(text)
        for text, strand in zip(stretches, run.truth["strand"], strict=True)
    ]


def letters(texts):
    return np.frombuffer("".join(texts).encode(), np.uint8).reshape(len(texts), -1)


def test_counts_follow_expression_times_effective_length():
    run = reads(GENES, 300_000, 50, rng=1, expression=[20, 3, 50, 1])
    weights = np.array([20 * 71, 3 * 351, 1951])
    assert run.counts[2] == 0
    assert stats.chisquare(run.counts[[0, 1, 3]], 300_000 * weights / weights.sum()).pvalue > 0.01
    np.testing.assert_allclose(run.expression, np.array([20, 3, 50, 1]) / 74)
    starts = np.bincount(run.truth["start"][run.truth["transcript"] == "a"])
    assert (len(starts), starts.sum()) == (71, run.counts[0])
    assert stats.chisquare(starts).pvalue > 0.01


def test_counts_agree_with_the_reference():
    rng = random.Random(1)
    theirs = [reference.read(rng, list(GENES.values()), [5, 2, 1, 1], 20)[0] for _ in range(5000)]
    ours = reads(GENES, 50_000, 20, rng=1, expression=[5, 2, 1, 1]).counts
    assert stats.chi2_contingency([np.bincount(theirs), ours]).pvalue > 0.01


def test_drawn_levels_are_lognormal():
    levels = reads(["ACGT"] * 5000, 0, 4, rng=1, expression_sigma=2).expression
    assert levels.sum() == pytest.approx(1)
    assert stats.kstest(np.log(levels) - np.log(levels).mean(), stats.norm(0, 2).cdf).pvalue > 0.01


@pytest.mark.parametrize("rate", [0, 0.001, 0.3, 1, np.linspace(0, 0.2, 60)])
def test_the_truth_explains_every_letter_and_errors_come_at_their_rate(rate, simd_target):
    run = reads(GENES, 20_000, 60, rate, rng=1, both_strands=True)
    wrong = letters(run.sequences) != letters(originals(run))
    assert (wrong.sum(axis=1) == run.truth["errors"]).all()
    assert wrong.sum() == run.n_errors
    expected = np.broadcast_to(rate, 60) * 20_000
    variance = expected * (1 - expected / 20_000)
    assert (abs(wrong.sum(axis=0) - expected) <= 4.5 * variance**0.5).all()
    assert abs(wrong.sum() - expected.sum()) <= 3.5 * variance.sum() ** 0.5
    assert np.mean(run.truth["strand"] == "-") == pytest.approx(0.5, abs=0.012)


def test_the_three_wrong_bases_are_equally_likely_and_n_stays():
    run = reads("acgun", 30_000, 5, [0.5, 0.4, 0.3, 0.2, 1], rng=1)
    for column, base in zip(run.letters.T[:4], b"ACGT", strict=True):
        others, counts = np.unique(column[column != base], return_counts=True)
        assert bytes(others) == b"ACGT".replace(bytes([base]), b"")
        assert stats.chisquare(counts).pvalue > 0.001
    assert set(run.letters[:, 4]) == {ord("N")}
    assert set(reads("AACN", 50, 4, 0, both_strands=True, rng=1).sequences) == {"AACN", "NGTT"}


@pytest.mark.parametrize(("name", "opener"), [("r.fastq", open), ("r.fq.gz", gzip.open)])
def test_biopython_reads_the_same_reads_from_the_file(tmp_path, name, opener):
    options = {"error_rate": np.repeat([0.001, 0.01, 0.1, 0], 25), "rng": 1, "both_strands": True}
    kept = reads(GENES, 22_000, **options)
    streamed = reads(GENES, 22_000, output=tmp_path / name, **options)
    with opener(tmp_path / name, "rt") as file:
        records = list(SeqIO.parse(file, "fastq"))
    assert [str(record.seq) for record in records] == kept.sequences
    assert [record.description for record in records] == [
        f"read_{i} transcript={gene} start={start} strand={strand} errors={errors}"
        for i, (gene, start, _, strand, errors) in enumerate(kept.truth)
    ]
    assert records[-1].letter_annotations["phred_quality"][::25] == [30, 20, 10, 60]
    assert (streamed.counts.tolist(), streamed.n_errors) == (kept.counts.tolist(), kept.n_errors)
    with pytest.raises(AttributeError, match="output="):
        _ = streamed.truth


def test_open_files_of_either_kind_get_the_same_text_and_names_stay_one_word():
    genes = {"α gene\n2": GENES["b"]}  # noqa: RUF001
    text, data = io.StringIO(), io.BytesIO()
    reads(genes, 22_000, rng=1, output=text)
    reads(genes, 22_000, rng=1).write_fastq(data)
    assert text.getvalue() == data.getvalue().decode()
    assert text.getvalue().startswith("@read_0 transcript=α_gene_2 start=")  # noqa: RUF001


def test_streaming_takes_constant_memory():
    tracemalloc.start()
    reads(GENES, 10**6, rng=1, output=os.devnull, workers=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6  # The file has 250 MB.


def test_a_failed_run_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "reads.fastq"
    path.write_text("precious")
    written = []

    def write_once(file, text):
        if written:
            raise OSError("disk full")
        written.append(file.write(text.data))

    monkeypatch.setattr("randcore.simulate._sequencing.write", write_once)
    with pytest.raises(OSError, match="disk full"):
        reads(GENES, 50_000, output=path, workers=2)
    assert path.read_text() == "precious"


def test_levels_by_name_may_come_in_any_order():
    levels = {"c": 1, "tiny": 0, "a": 3, "b": 0}
    for expression in (levels, pd.Series(levels), pd.Series([3, 0, 0, 1])):
        assert reads(GENES, 1, expression=expression).expression == pytest.approx(
            [0.75, 0, 0, 0.25]
        )


def test_results_print_pickle_and_plot():
    run = pickle.loads(pickle.dumps(reads(GENES, 1000, rng=1)))
    assert "1,000 reads of 100 letters from 4 transcripts" in repr(run)
    assert "get none: 1" in repr(run)
    counted = pd.DataFrame(run.truth)["transcript"].value_counts()
    assert run.to_frame().loc["c", "count"] == counted["c"]
    assert run.plot().lines[1].get_ydata().sum() == 1000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"read_length": 2001}, "all transcripts are shorter: the longest has 2000"),
        ({"read_length": 0}, "at least 1"),
        ({"n_reads": 10**10}, "give output="),
        ({"error_rate": 1.5}, "error_rate is 1.5"),
        ({"error_rate": np.nan}, "error_rate is nan"),
        ({"error_rate": [0.1, 0.2]}, "100 positions"),
        ({"expression": [1, 2]}, "4 transcripts"),
        ({"expression": [1, -2, 1, 1]}, r"expression\[1\] is -2"),
        ({"expression": [0, 0, 1, 0]}, "zero for every transcript of at least 100"),
        ({"expression": {"a": 1}}, "'b' has no level"),
        ({"expression": dict.fromkeys([*GENES, "d"], 1)}, "'d' is not a transcript"),
        ({"transcripts": "MKVLEEFPQ" * 20}, "not in the alphabet"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        reads(**{"transcripts": GENES, "n_reads": 10, **options})
