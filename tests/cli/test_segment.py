"""`randcore segment`, from files to files."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

import randcore as rc
from randcore.cli import main, memory

FASTA = f">chr1:1000-1400 two halves\n{'AT' * 100}\n{'GC' * 100}\n>chr2:0-80\n{'ACGT' * 20}\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the command on a file of `text`, and returns its status, rows and messages."""
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        (tmp_path / "input").write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(["segment", "input", *options])
        output, messages = capsys.readouterr()
        return status, [line.split("\t") for line in output.splitlines()], messages

    return run


def test_fasta_becomes_bed(command):
    status, rows, messages = command(gzip.compress(FASTA.encode()), "--to-genome")
    assert status == 0
    assert [row[:4] for row in rows] == [
        ["chr1", "1000", "1200", "gc=0"],
        ["chr1", "1200", "1400", "gc=1"],
        ["chr2", "0", "80", "gc=0.5"],
    ]
    assert "3 segments in 2 sequences, categorical model (dna)" in messages


def test_a_bedgraph_becomes_a_bedgraph_and_a_plot(command, tmp_path):
    track = "".join(f"chrX\t{10 * i}\t{10 * i + 10}\t{3 if i < 40 else 30}\n" for i in range(70))
    assert command(track, "-o", "out.bedGraph", "--plot", "out.png")[:2] == (0, [])
    expected = "track type=bedGraph\nchrX\t0\t400\t3\nchrX\t400\t700\t30\n"
    assert (tmp_path / "out.bedGraph").read_text() == expected
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_numbers_come_from_standard_input(monkeypatch, capsys):
    values = np.random.default_rng(1).normal(np.repeat([0, 9], 25))
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(map(str, ["depth", "NA", *values]))))
    assert main(["segment", "-", "--n-changes", "1", "--model", "normal", "--format", "tsv"]) == 0
    header, first, _ = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert header == ["sequence", "start", "end", "mean", "sd", "n"]
    assert (first[2], float(first[3])) == ("26", pytest.approx(values[:25].mean(), rel=1e-5))


@pytest.mark.parametrize("kind", ["dna", "counts", "numbers"])
def test_states_label_regions_that_recur(command, kind):
    rng, high = np.random.default_rng(2), np.repeat([0, 1, 0, 1], 500)
    text = {
        "dna": ">a\n" + "".join(rng.choice(list("GGCCCGA" if x else "AATTTAC")) for x in high),
        "counts": "\n".join(map(str, rng.poisson(2 + 9 * high))),
        "numbers": "\n".join(map(str, rng.normal(4 * high))),
    }[kind]
    status, rows, messages = command(text, "--states", "2")
    assert status == 0
    assert [row[3].split(",")[0] for row in rows] == ["state=0", "state=1"] * 2
    assert [int(row[2]) for row in rows] == pytest.approx([500, 1000, 1500, 2000], abs=8)
    assert "2 states" in messages


def test_protein_segments_are_named_for_their_commonest_letter(command):
    _, rows, _ = command(f">p\n{'KKR' * 60}{'EED' * 60}*\n")
    assert [row[1:4] for row in rows] == [["0", "180", "K"], ["180", "360", "E"]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "is empty"),
        ("@read\nACGT\n+\nIIII\n", [], "FASTQ"),
        (gzip.compress(FASTA.encode(), mtime=0)[:-12], [], "truncated"),
        (">a\nACGTACGTACGT\nACGTACJTACGT\n", [], "line 3"),
        (FASTA, ["--penalty", "-2"], "not negative"),
        (FASTA, ["--n-changes", "80"], "at most 79 fit in 'chr2:0-80'"),
        ("1\n-4\n", ["--model", "poisson"], "not negative"),
        (FASTA, ["--states", "2", "--min-size", "9"], "cannot go with"),
        ("1\n4\n", ["--to-genome"], "needs FASTA"),
        ("1\n4\n", ["--model", "student_t"], "needs --states"),
        ("1\n4\n", ["--region", "chr1"], "needs --plot"),
        (FASTA, ["--bin-size", "9"], "is for a track"),
        (">p\nMKVLAW\n", ["--format", "bedgraph"], "use --format tsv"),
    ],
    ids=range(13),
)
def test_a_mistake_gets_one_line_and_keeps_the_old_output(
    command, tmp_path, text, options, message
):
    (tmp_path / "out.bed").write_text("old")
    status, _, messages = command(text, "-o", "out.bed", *options)
    assert (status, messages.count("\n")) == (1, 1)
    assert message in messages
    assert (tmp_path / "out.bed").read_text() == "old"


def bins(seed=3):
    """A table of two chromosomes, of which the second has lost 2 to 3 Mb."""
    rng = np.random.default_rng(seed)
    starts = np.tile(np.arange(100) * 50_000, 2)
    table = pd.DataFrame({"chromosome": np.repeat(["chr1", "chr2"], 100), "start": starts})
    lost = (table.chromosome == "chr2") & (starts >= 2e6) & (starts < 3e6)
    return table.assign(
        end=starts + 50_000,
        gene="A,B",
        log2=rng.normal(-1.0 * lost, 0.1),
        other=rng.normal(2.0 * lost, 0.1),
        weight=rng.uniform(0.8, 1, 200),
    )


PLACES = [("chr1", 0, 5e6), ("chr2", 0, 2e6), ("chr2", 2e6, 3e6), ("chr2", 3e6, 5e6)]


def places(rows):
    return [(row[0], int(row[1]), int(row[2])) for row in rows]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--column other --weight-column weight",
        "--column log2 --column other",
        "--bin-size 100000",
        "--sensitivity 0.5",
        "--states 2",
        "--states 2 --column log2 --column other --bin-size 100000",
    ],
)
def test_a_table_of_bins_gives_its_deletion(command, options):
    status, rows, _ = command(bins().to_csv(index=False), *options.split())
    assert (status, places(rows)) == (0, PLACES)


def test_seg_counts_from_one_or_names_the_first_and_last_probe(command):
    table = bins()
    _, rows, _ = command(table.to_csv(index=False), "--format", "seg")
    assert rows[3][:5] == ["input", "chr2", "2000001", "3000000", "20"]
    assert float(rows[3][5]) == pytest.approx(table.log2[140:160].mean(), abs=1e-5)
    probes = table.drop(columns="end").rename(columns={"start": "pos"})
    _, rows, _ = command(probes.to_csv(index=False), "--format", "seg")
    assert rows[3][1:5] == ["chr2", "2000000", "2950000", "20"]


def test_overdispersed_counts_are_not_cut_to_pieces(command):
    counts = np.random.default_rng(4).negative_binomial(4, np.repeat([0.1, 0.03, 0.1], 400))
    text = "\n".join(map(str, counts))
    _, rows, _ = command(text, "--states", "2")
    assert [int(row[2]) for row in rows] == pytest.approx([400, 800, 1200], abs=5)
    assert len(command(text, "--states", "2", "--model", "poisson")[1]) > 30


def test_regions_are_cut_from_the_genome_and_placed_back(command, tmp_path):
    (tmp_path / "genome.fa").write_text(f">c\n{'N' * 50}{'AT' * 100}{'GC' * 100}\n")
    _, rows, _ = command("c\t100\t450\n", "--genome", "genome.fa")
    assert places(rows) == [("c", 100, 250), ("c", 250, 450)]


@pytest.fixture
def genome(monkeypatch):
    """Records that the command takes for a genome too large to hold."""
    monkeypatch.setattr("randcore.sequences._streaming._KEPT_LETTERS", 100)
    monkeypatch.setattr("randcore.cli.memory._FEWEST_LETTERS", 100)
    rng, rich = np.random.default_rng(5), np.repeat([0, 1, 0], 1000)
    texts = ["".join(rng.choice(list("GGCCCGA" if x else "AATTTAC")) for x in rich) for _ in "ab"]
    return f">a\n{texts[0]}\n>gap\n{'N' * 3000}\n>empty\n>a\n{texts[1]}\n"


def test_a_streamed_genome_gives_the_segments_of_the_whole(command, genome, monkeypatch):
    whole = rc.segment(rc.read_fasta(io.StringIO(genome)))
    for workers in "13":
        status, rows, messages = command(genome, "--workers", workers, "--plot", "out.png")
        assert (status, messages.strip()) == (0, whole.describe())
        assert places(rows) == whole.segments[["sequence", "start", "end"]].tolist()


def test_a_large_genome_is_fitted_on_windows_and_decoded_whole(command, genome, monkeypatch):
    for name, value in {"_MOST_LETTERS_FITTED": 5000, "_WINDOWS": 12, "_WINDOW": 400}.items():
        monkeypatch.setattr(f"randcore.cli.segmenting.{name}", value)
    _, rows, messages = command(genome, "--states", "2", "--workers", "1")
    assert "fitted to 12 evenly spaced windows of 400 letters" in messages
    ends = [1000, 2000, 3000, 3000, 1000, 2000, 3000]
    assert [int(row[2]) for row in rows] == pytest.approx(ends, abs=10)


def test_default_batches_fit_the_memory(monkeypatch):
    monkeypatch.setattr(memory.jobs, "thread_count", lambda workers: workers or 24)
    assert memory.available_bytes() > 10**8
    monkeypatch.setattr(memory, "available_bytes", lambda: 12 * 10**9)
    assert memory.letters_at_once(250 * 10**6, 12, None) == 500 * 10**6
    assert memory.letters_at_once(250 * 10**6, 12, 3) == 750 * 10**6


def test_the_result_is_written_even_if_the_plot_fails(command, tmp_path):
    status, _, messages = command(FASTA, "-o", "out.bed", "--plot", "a.png", "--region", "chr9")
    assert status == 1
    assert "chr9" in messages
    assert len((tmp_path / "out.bed").read_text().splitlines()) == 3


def test_names_with_several_dots(tmp_path):
    source = tmp_path / "patient.1.cnr.gz"
    source.write_bytes(gzip.compress(b"chr1 0 10 0.5\nchr1 10 20 0.5\n"))
    for name in ("out.tsv.bed", "out.bg.seg.gz"):
        assert main(["segment", str(source), "-o", str(tmp_path / name)]) == 0
    assert (tmp_path / "out.tsv.bed").read_text().startswith("chr1\t0\t20\tmean=0.5")
    assert pd.read_csv(tmp_path / "out.bg.seg.gz", sep="\t")["ID"].tolist() == ["patient.1"]


@pytest.mark.parametrize("first", ["pos", "note"])
def test_several_columns_are_told_from_their_weights(command, first):
    text = f"{first},height,weight,w\n1,0.5,10,1\n2,4.5,50,3\n"
    options = "--column height --column weight --weight-column w --n-changes 0 --format tsv"
    _, (headings, row), _ = command(text, *options.split())
    means = {name: at for name, at in zip(headings, row, strict=True) if name.startswith("mean")}
    assert means == {"mean_height": "3.5", "mean_Weight": "40"}


def test_text_is_not_written_under_the_name_of_a_bigwig(command, tmp_path):
    status, _, messages = command("1\n2\n", "-o", "out.bw")
    assert (status, "bedGraphToBigWig" in messages) == (1, True)
    assert not (tmp_path / "out.bw").exists()
