"""Hidden Markov models against hmmlearn and pomegranate, and the time and memory of whole fits."""

import importlib.util
import logging
import time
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
CPU = time.process_time


def make_model(kind: str, states: int) -> rc.HMM:
    rng = np.random.default_rng(states)
    transitions = 0.98 * np.eye(states) + 0.02 * rng.dirichlet(np.ones(states), states)
    emissions = {
        "DNA": rc.hmm.Categorical(rng.dirichlet(np.full(4, 3), states), "dna"),
        "protein": rc.hmm.Categorical(rng.dirichlet(np.full(20, 3), states), "protein"),
        "normal": rc.hmm.Normal(rng.normal(0, 2, states), rng.uniform(0.5, 2, states)),
        "Poisson": rc.hmm.Poisson(rng.uniform(0.5, 20, states)),
        "DNA, order 1": rc.hmm.Categorical(rng.dirichlet(np.full(4, 3), (states, 4)), "dna"),
        "Student t": rc.hmm.StudentT(rng.normal(0, 2, states), 1),
        "negative binomial": rc.hmm.NegativeBinomial(rng.uniform(0.5, 50, states), 0.1),
        "normal, 5 columns": rc.hmm.Normal(rng.normal(0, 1, (states, 5)), 1),
        "Bernoulli, 10 columns": rc.hmm.Bernoulli(rng.uniform(0.02, 0.9, (states, 10))),
    }[kind]
    return rc.HMM(np.full(states, 1 / states), transitions, emissions)


def make_peer(model: rc.HMM, implementation: str):
    options = {"init_params": "", "n_iter": 1, "implementation": implementation}
    emissions = model.emissions
    if emissions.kind == "categorical":
        # hmmlearn reads order 1 fastest as pairs of letters, whose shares must sum to 1.
        table = emissions.probabilities.reshape(model.n_states, -1)
        peer = hmmlearn.CategoricalHMM(model.n_states, n_features=table.shape[1], **options)
        peer.emissionprob_ = table / table.sum(axis=1, keepdims=True)
    elif emissions.kind == "normal":
        peer = hmmlearn.GaussianHMM(model.n_states, **options)
        peer.means_ = emissions.mu.reshape(model.n_states, -1)
        peer.covars_ = emissions.sigma.reshape(model.n_states, -1) ** 2
    else:
        peer = hmmlearn.PoissonHMM(model.n_states, **options)
        peer.lambdas_ = emissions.rate[:, None]
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    return peer


def peer_input(model: rc.HMM, data) -> np.ndarray:
    if not isinstance(data, str):
        return data.reshape(len(data), -1)
    codes = rc.sequences.encode(data).codes.astype(int)
    return (4 * np.roll(codes, 1) + codes if model.emissions.order else codes)[:, None]


def pomegranate_calls(model: rc.HMM, data: np.ndarray) -> list[Callable[[], object]]:
    """Its speed comes from batches, so it is given the data as sequences of 200 positions."""
    import torch
    from pomegranate import distributions
    from pomegranate.hmm import DenseHMM

    torch.set_num_threads(1)
    emissions, batch = model.emissions, torch.tensor(data, dtype=torch.float32)
    batch = batch.reshape(-1, 200, data[0].size)

    def make():
        if emissions.kind == "bernoulli":
            states = [distributions.Bernoulli(row.tolist()) for row in emissions.probabilities]
        else:
            states = [
                distributions.StudentT(int(df), [float(mu)], [float(sigma) ** 2], "diag")
                for mu, sigma, df in zip(emissions.mu, emissions.sigma, emissions.df, strict=True)
            ]
        return DenseHMM(states, model.transitions.tolist(), model.start.tolist(), max_iter=1)

    peer = make()
    return [
        lambda: peer.log_probability(batch),
        lambda: peer.viterbi(batch),
        lambda: peer.predict_proba(batch),
        lambda: make().fit(batch),
    ]


def peer_calls(model: rc.HMM, implementation: str, column, lengths) -> list[Callable[[], object]]:
    peer = make_peer(model, implementation)
    return [
        lambda: peer.score(column, lengths),
        lambda: peer.decode(column, lengths),
        lambda: peer.predict_proba(column, lengths),
        lambda: make_peer(model, implementation).fit(column, lengths),
    ]


def compare(kind: str, states: int, count: int, length: int) -> list[object]:
    """Return a row of our nanoseconds a position, each with its ratio to the peer's better time."""
    model = make_model(kind, states)
    whole = model.sample(count * length, rng=1).sequence
    data = [whole[start : start + length] for start in range(0, len(whole), length)]
    data = data if count > 1 else whole
    codes = peer_input(model, whole)
    ours = [
        lambda: model.log_likelihood(data),
        lambda: model.viterbi(data),
        lambda: model.posterior(data),
        # A fit also scores its last model, so it makes one pass more than it has iterations.
        lambda: rc.fit_hmm(data, initial=model, max_iterations=ITERATIONS - 1, tolerance=0),
    ]
    row: list[object] = [kind, states]
    for index, call in enumerate(ours):
        contenders = {"ours": call}
        if model.emissions.kind in ("categorical", "normal", "poisson"):
            # hmmlearn's slower implementation is ruled out on a small sample.
            sample = codes[: 40_000 // states]
            calls = {name: peer_calls(model, name, sample, None) for name in ("scaling", "log")}
            trial = race({name: tasks[index] for name, tasks in calls.items()}, 1, CPU)
            faster = min(trial, key=trial.get)
            contenders["peer"] = peer_calls(model, faster, codes, [length] * count)[index]
        elif kind != "negative binomial" and importlib.util.find_spec("pomegranate"):
            contenders["peer"] = pomegranate_calls(model, whole)[index]
        times = race(contenders, 1 if states > 8 else 2, CPU)
        seconds = times["ours"] / (ITERATIONS if TASKS[index] == "EM iteration" else 1)
        ratio = f" ({times['peer'] / seconds:.1f}x)" if "peer" in times else ""
        row.append(f"{seconds / len(whole) * 1e9:.3g}{ratio}")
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

            seconds = race({name: run}, 0, CPU)[name]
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
        "One sequence of 960,000 / states positions: ns a position (times as fast as hmmlearn)",
        header,
        (
            compare(kind, states, 1, 960_000 // states)
            for kind in ("DNA", "DNA, order 1", "protein", "normal", "normal, 5 columns", "Poisson")
            for states in STATES
        ),
    )
    print_table(
        "200,000 positions: ns a position (times as fast as pomegranate)",
        header,
        (
            compare(kind, states, 1, 200_000)
            for kind in ("Bernoulli, 10 columns", "Student t", "negative binomial")
            for states in (3, 8)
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
