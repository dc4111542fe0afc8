"""Files, segmentation, HMMs, motifs and the commands. n counts letters, values or rows."""

import math
import operator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from Bio import motifs as bio_motifs

import randcore as rc
from benchmarks.harness import peak_megabytes
from benchmarks.hmm import make_model, make_peer, peer_calls
from benchmarks.motif_discovery import planted
from benchmarks.motifs import with_lightmotif, with_moods
from benchmarks.sequences import PROTEIN, read_with_biopython
from benchmarks.surface.case import OURS, PLAIN, Cases
from randcore.reference import hmm as plain_hmm
from randcore.reference import motifs as plain_motifs
from randcore.reference import segmentation as plain_segmentation

cases = Cases()
segment = partial(rc.segment, workers=1)


def letters(n, alphabet="ACGT", seed=1):
    """Return text whose composition is skewed, and changes about every 3,000 letters."""
    rng = np.random.default_rng(seed)
    symbols = np.frombuffer(alphabet.encode(), np.uint8)
    regions = [
        rng.choice(symbols, length, p=rng.dirichlet(np.full(len(symbols), 5))).tobytes()
        for length in rng.multinomial(n, rng.dirichlet(np.ones(n // 3000 + 2)))
    ]
    return b"".join(regions).decode()


def low_complexity(n):
    """Return DNA of which half is runs and short tandem repeats."""
    rng, unique = np.random.default_rng(2), letters(n + 120)
    units = ["A", "T", "CA", "AT", "CAG", "GATA", "TTAGGG"]
    parts = [unique[at : at + 60] + (rng.choice(units) * 60)[:60] for at in range(0, n, 120)]
    return "".join(parts)[:n]


def levels(n):
    """Return a level from 2 to 12 for each position, which changes about every 700."""
    rng = np.random.default_rng(3)
    return rng.uniform(2, 12, n)[np.cumsum(rng.random(n) < 1 / 700)]


def make_motifs(count, alphabet="dna"):
    rng, size = np.random.default_rng(4), 4 if alphabet == "dna" else 20
    return [
        rc.Motif(
            rng.multinomial(60, rng.dirichlet(np.full(size, 0.3), 8 + i % 17)),
            f"M{i}",
            alphabet=alphabet,
        )
        for i in range(count)
    ]


def write_fasta(sequences):
    """Write lower-case records with Windows line ends."""
    lines = []
    for index, text in enumerate(sequences):
        lines += [f">s{index} x", *(text[at : at + 80].lower() for at in range(0, len(text), 80))]
    Path("in.fa").write_bytes("\r\n".join(lines).encode())
    return Path("in.fa")


@cases.add("`read_fasta`, uneven records", 3000, 3_000_000)
def fasta(n):
    text = letters(n)
    cuts = [0, *np.unique(np.random.default_rng(5).integers(1, n, n // 1500)).tolist(), n]
    path = write_fasta(text[start:end] for start, end in pairwise(cuts))
    yield OURS, partial(rc.read_fasta, path)
    yield "Biopython", partial(read_with_biopython, path)


def track(n):
    start = 25 * np.arange(n)
    columns = [np.full(n, "scaffold_12"), start, start + 25, levels(n).round(2)]
    return np.rec.fromarrays(columns, names="sequence,start,end,score")


@cases.add("`write_bed`", 30, 100_000)
def bed(n):
    rows = track(n)
    yield OURS, partial(rc.write_bed, rows, "out.bed")
    yield "pandas", partial(pd.DataFrame(rows).to_csv, "out.bed", sep="\t", index=False)


@cases.add("`sequences.read_bedgraph`", 30, 100_000)
def bedgraph(n):
    pd.DataFrame(track(n)).to_csv("in.bedgraph", sep="\t", header=False, index=False)
    yield OURS, partial(rc.sequences.read_bedgraph, "in.bedgraph")
    yield "pandas", partial(pd.read_csv, "in.bedgraph", sep="\t", header=None)


def parse_with_biopython():
    with open("in.jaspar") as file:
        return bio_motifs.parse(file, "jaspar")


@cases.add("`read_motifs`, n JASPAR matrices", 2, 300)
def reading_motifs(n):
    rc.write_motifs(make_motifs(n), "in.jaspar", "jaspar")
    yield OURS, partial(rc.read_motifs, "in.jaspar")
    yield "Biopython", parse_with_biopython


@cases.add("`write_motifs`, n JASPAR matrices", 2, 300)
def writing_motifs(n):
    yield OURS, partial(rc.write_motifs, motifs := make_motifs(n), "in.jaspar", "jaspar")
    rc.write_motifs(motifs, "in.jaspar", "jaspar")
    theirs = parse_with_biopython()
    yield "Biopython", lambda: Path("out.jaspar").write_text(bio_motifs.write(theirs, "jaspar"))


@cases.add("`Motif.from_sites`, n sites", 20, 10_000)
def sites(n):
    text = letters(12 * n)
    aligned = [text[at : at + 12] for at in range(0, len(text), 12)]
    yield OURS, partial(rc.Motif.from_sites, aligned)
    yield "Biopython", partial(bio_motifs.create, aligned)


def text_segments(title, make):
    @cases.add(f"`segment`, {title}", 200, 15_000)
    def contenders(n):
        from ruptures import KernelCPD

        text = make(n)
        yield OURS, partial(segment, text)
        codes, penalty = np.frombuffer(text.encode(), np.uint8), segment(text).penalty
        one_hot = (codes[:, None] == np.unique(codes)).astype(float)
        peer = KernelCPD("linear", min_size=1)
        scaled = 2 * penalty / one_hot.shape[1]
        yield "ruptures", lambda: peer.fit(one_hot).predict(pen=scaled)
        yield PLAIN, partial(plain_segmentation.segment, text, penalty=penalty)


text_segments("low-complexity DNA", low_complexity)
text_segments("protein", partial(letters, alphabet=PROTEIN))


def number_segments(title, model, draw):
    @cases.add(f"`segment`, {title}", 200, 150_000)
    def contenders(n):
        from skchange import detectors, interval_scorers

        values = draw(np.random.default_rng(6), levels(n))
        yield OURS, partial(segment, values, model)
        penalty, column = 1.5 * math.log(n), values.astype(float)[:, None]
        peer = {
            "normal_mean": detectors.FPOP(penalty=2 * penalty),
            "normal": detectors.PELT(interval_scorers.GaussianCost(), 2 * penalty, 1, 5),
            "poisson": detectors.PELT(interval_scorers.PoissonCost(), 2 * penalty),
        }[model]
        yield "skchange", partial(peer.fit(column).predict, column)
        sigma = 1.0 if model == "normal_mean" else 0.01
        twin = partial(plain_segmentation.segment, penalty=penalty, sigma=sigma)
        yield PLAIN, partial(twin, values.tolist(), model)


number_segments("float32 means", "normal_mean", lambda rng, x: rng.normal(x).astype(np.float32))
number_segments("variances", "normal", lambda rng, x: rng.normal(0, x))
number_segments("int16 counts", "poisson", lambda rng, x: rng.poisson(x).astype(np.int16))


@cases.add("`change_profile`, protein", 200, 500_000)
def profile(n):
    from scipy.special import xlogy

    def with_numpy():
        codes = np.frombuffer(text.encode(), np.uint8)
        before = np.cumsum(codes == np.frombuffer(PROTEIN.encode(), np.uint8)[:, None], axis=1)
        sides = before, before[:, -1:] - before
        return sum(xlogy(c, c).sum(axis=0) - xlogy(c.sum(axis=0), c.sum(axis=0)) for c in sides)

    text = letters(n, PROTEIN)
    yield OURS, partial(rc.change_profile, text)
    yield "NumPy", with_numpy


def left_to_right(states):
    moves = 0.9999 * np.eye(states) + 0.0001 * np.eye(states, k=1)
    moves[-1, -1] = 1
    return rc.HMM(np.eye(states)[0], moves, make_model("DNA", states).emissions)


def hmm_method(name, title, model):
    @cases.add(f"`{'fit_hmm' if name == 'fit' else 'HMM.' + name}`, {title}", 200, 200_000)
    def contenders(n):
        data = model.sample(n, rng=1).sequence
        if name == "fit":  # Both make one pass of Baum-Welch, and we also score the result.
            yield OURS, partial(rc.fit_hmm, data, initial=model, max_iterations=1, workers=1)
        else:
            yield OURS, partial(getattr(model, name), data)
        text = isinstance(data, str)
        column = (rc.sequences.encode(data).codes.astype(int) if text else data)[:, None]
        task = {"log_likelihood": 0, "viterbi": 1, "segment": 1, "posterior": 2, "fit": 3}[name]
        for implementation in ("scaling", "log"):
            yield (
                f"hmmlearn, {implementation}",
                peer_calls(model, implementation, column, None)[task],
            )
        if text and hasattr(plain_hmm, name):
            emissions = model.emissions
            evidence = plain_hmm.categorical(data[:200], emissions.labels, emissions.probabilities)
            chain = model.start.tolist(), model.transitions.tolist()
            yield PLAIN, partial(getattr(plain_hmm, name), *chain, evidence)


hmm_method("log_likelihood", "protein, 5 states", make_model("protein", 5))
hmm_method("viterbi", "DNA, 13 states", make_model("DNA", 13))
hmm_method("posterior", "numbers, 6 states", make_model("normal", 6))
hmm_method("posterior", "left to right, 7 states", left_to_right(7))
hmm_method("segment", "counts, 3 states", make_model("Poisson", 3))
hmm_method("fit", "one step, counts, 5 states", make_model("Poisson", 5))


@cases.add("`HMM.sample`, DNA, 3 states", 200, 20_000)
def hmm_sample(n):
    model = make_model("DNA", 3)
    yield OURS, partial(model.sample, n, rc.default_rng(1))
    yield "hmmlearn", partial(make_peer(model, "scaling").sample, n)


def scanning(title, count, make):
    @cases.add(f"`scan`, {title}", 500, 2_000_000)
    def contenders(n):
        motifs, text = make_motifs(count + 4)[4:], make(n)
        yield OURS, partial(rc.scan, motifs, text, 1e-4, workers=1)
        yield "lightmotif", partial(with_lightmotif, motifs, text, 1e-4)
        yield "MOODS", partial(with_moods, motifs, text, 1e-4)
        yield PLAIN, lambda: [plain_motifs.scan(m.counts.tolist(), text, 1e-4) for m in motifs]


scanning("1 motif, low-complexity DNA", 1, low_complexity)
scanning("12 motifs, skewed DNA", 12, letters)


@cases.add("`scan`, 3 motifs, protein", 500, 2_000_000)
def protein_scan(n):
    yield OURS, partial(rc.scan, make_motifs(3, "protein"), letters(n, PROTEIN), 1e-5, workers=1)


def peaks(n):
    return planted(n // 150, 150, 9, 1, seed=7, share=0.7)[0]


@cases.add("`find_motifs`, peaks of 150 letters", 1500, 60_000)
def discovery(n):
    yield OURS, partial(rc.find_motifs, peaks(n), rng=1, workers=1)


def command(name, make, small, usual, *arguments):
    @cases.add(f"`randcore {name}`, the whole process", small, usual, megabytes=operator.call)
    def contenders(n):
        rc.write_motifs(make_motifs(12), "in.meme")
        words = [name, *arguments, str(write_fasta(make(n))), "--workers=1", "-o", "out.txt"]
        quiet = "import io, sys; sys.stderr = io.StringIO()"
        code = f"{quiet}; from randcore.cli import main; assert main({words}) == 0"
        yield OURS, partial(peak_megabytes, code)


command("segment", lambda n: [letters(n)], 500, 2_000_000)
command("scan", lambda n: [letters(n)], 500, 2_000_000, "in.meme")
command("motifs", peaks, 1500, 60_000)
