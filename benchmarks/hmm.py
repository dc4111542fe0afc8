"""Hidden Markov models against hmmlearn, and the time and memory of whole fits."""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
from hmmlearn import hmm as hmmlearn

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race

STATES = (2, 4, 8, 32)
TASKS = ("likelihood", "Viterbi", "posterior", "EM iteration")
GENOMES = {
    "phage lambda": "/usr/share/doc/bowtie2/examples/reference/lambda_virus.fa.gz",
    "E. coli": "/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz",
}
ITERATIONS = 3


def make_model(kind: str, states: int) -> rc.HMM:
    rng = np.random.default_rng(states)
    transitions = 0.98 * np.eye(states) + 0.02 * rng.dirichlet(np.ones(states), states)
    emissions = {
        "DNA": rc.hmm.Categorical(rng.dirichlet(np.full(4, 3), states), "dna"),
        "protein": rc.hmm.Categorical(rng.dirichlet(np.full(20, 3), states), "protein"),
        "normal": rc.hmm.Normal(rng.normal(0, 2, states), rng.uniform(0.5, 2, states)),
        "Poisson": rc.hmm.Poisson(rng.uniform(0.5, 20, states)),
    }[kind]
    return rc.HMM(np.full(states, 1 / states), transitions, emissions)


def make_peer(model: rc.HMM, implementation: str):
    options = {"init_params": "", "n_iter": 1, "implementation": implementation}
    emissions = model.emissions
    if emissions.kind == "categorical":
        peer = hmmlearn.CategoricalHMM(model.n_states, n_features=len(emissions.labels), **options)
        peer.emissionprob_ = emissions.probabilities
    elif emissions.kind == "normal":
        peer = hmmlearn.GaussianHMM(model.n_states, **options)
        peer.means_, peer.covars_ = emissions.mu[:, None], emissions.sigma[:, None] ** 2
    else:
        peer = hmmlearn.PoissonHMM(model.n_states, **options)
        peer.lambdas_ = emissions.rate[:, None]
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    return peer


def peer_calls(model: rc.HMM, implementation: str, column, lengths) -> list[Callable[[], object]]:
    peer = make_peer(model, implementation)
    return [
        lambda: peer.score(column, lengths),
        lambda: peer.decode(column, lengths),
        lambda: peer.predict_proba(column, lengths),
        lambda: make_peer(model, implementation).fit(column, lengths),
    ]


def compare(kind: str, states: int, count: int, length: int) -> list[object]:
    """Return a row of our nanoseconds a position, each with its ratio to hmmlearn's better time."""
    model = make_model(kind, states)
    whole = model.sample(count * length, rng=1).sequence
    data = [whole[start : start + length] for start in range(0, len(whole), length)]
    codes = rc.sequences.encode(whole).codes.astype(int) if isinstance(whole, str) else whole
    ours = [
        lambda: model.log_likelihood(data),
        lambda: model.viterbi(data),
        lambda: model.posterior(data),
        # A fit also scores its last model, so it makes one pass more than it has iterations.
        lambda: rc.fit_hmm(data, initial=model, max_iterations=ITERATIONS - 1, tolerance=0),
    ]
    row: list[object] = [kind, states]
    for index, call in enumerate(ours):
        # hmmlearn's slower implementation is ruled out on a small sample.
        sample = codes[: 40_000 // states, None]
        trial = race(
            {name: peer_calls(model, name, sample, None)[index] for name in ("scaling", "log")},
            rounds=1,
        )
        peer = peer_calls(model, min(trial, key=trial.get), codes[:, None], [length] * count)[index]
        times = race({"ours": call, "peer": peer}, rounds=1 if states > 8 else 3)
        seconds = times["ours"] / (ITERATIONS if TASKS[index] == "EM iteration" else 1)
        row.append(f"{seconds / len(whole) * 1e9:.3g} ({times['peer'] / seconds:.1f}x)")
    return row


def fits():
    for name, path in GENOMES.items():
        if not Path(path).exists():
            continue
        genome = rc.read_fasta(path)
        for states in (2, 3, 4):
            results = []

            def run(genome=genome, states=states, results=results):
                results.append(rc.fit_hmm(genome, states, rng=1, workers=1).segment(genome))

            seconds = race({name: run}, rounds=0)[name]
            yield name, f"{len(genome[0]):,}", states, seconds, f"{len(results[0].segments):,}"


def memory():
    setup = (
        "import randcore as rc\n"
        "letters = rc.hmm.Categorical([[0.3, 0.2, 0.2, 0.3], [0.2, 0.3, 0.3, 0.2]], 'dna')\n"
        "hmm = rc.HMM([0.5, 0.5], [[0.999, 0.001], [0.001, 0.999]], letters)\n"
        "text = hmm.sample(10**6, rng=1).sequence * 100\n"
    )
    for name, code in {
        "the text alone": "",
        "`log_likelihood`": "hmm.log_likelihood(text)",
        "`viterbi`": "hmm.viterbi(text)",
        "`segment`": "hmm.segment(text)",
        "`fit_hmm`": "rc.fit_hmm(text, rng=1)",
    }.items():
        yield name, peak_megabytes(setup + code)


def main() -> None:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    header = ["data", "states", *TASKS]
    print_table(
        "One sequence of 2,000,000 / states positions: ns a position (times as fast as hmmlearn)",
        header,
        (
            compare(kind, states, 1, 2_000_000 // states)
            for kind in ("DNA", "protein", "normal", "Poisson")
            for states in STATES
        ),
    )
    print_table(
        "10,000 sequences of 100 letters: ns a letter (times as fast as hmmlearn)",
        header,
        (compare("DNA", states, 10_000, 100) for states in STATES),
    )
    print_table(
        "A default fit and its segments, on one core",
        ["genome", "letters", "states", "seconds", "segments"],
        fits(),
    )
    print_table("Peak memory on 10^8 letters with two states", ["call", "MB"], memory())
