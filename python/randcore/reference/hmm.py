"""The forward, backward and Viterbi algorithms for a hidden Markov model, in logarithms.

A model is `start[i]`, `transitions[i][j]` and, in place of the observations, their
log-densities: `evidence[t][i]` is ln P(observation t | state i). `categorical`, `normal` and
the like make these, and `independent` joins several columns.

>>> from randcore.reference import hmm
>>> evidence = hmm.categorical("HHHHHHTHTT", "HT", [[0.5, 0.5], [0.9, 0.1]])
>>> model = [0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]]
>>> hmm.viterbi(*model, evidence)
[1, 1, 1, 1, 1, 1, 0, 0, 0, 0]
"""

import math
from collections.abc import Callable, Iterable, Sequence

Row = Sequence[float]
Table = Sequence[Row]


def categorical(sequence: str, alphabet: str, probabilities: Table) -> list[list[float]]:
    """Return the evidence of letters. One that is not in the alphabet is missing."""
    return [
        [_log(row[alphabet.index(letter)]) if letter in alphabet else 0.0 for row in probabilities]
        for letter in sequence
    ]


def first_order(sequence: str, alphabet: str, probabilities: Sequence[Table]) -> list[list[float]]:
    """Return the evidence of letters that depend on the one before, where there is one."""
    uniform = [1 / len(alphabet)] * len(alphabet)
    evidence = []
    for t, letter in enumerate(sequence):
        before = alphabet.find(sequence[t - 1]) if t else -1
        rows = [uniform if before < 0 else table[before] for table in probabilities]
        evidence += categorical(letter, alphabet, rows)
    return evidence


def normal(values: Row, means: Row, sigmas: Row) -> list[list[float]]:
    """Return the evidence of normal values. NaN is missing."""

    def log_density(x: float, mean: float, sigma: float) -> float:
        return -(((x - mean) / sigma) ** 2) / 2 - math.log(sigma * math.sqrt(math.tau))

    return _evidence(log_density, values, means, sigmas)


def student_t(values: Row, centres: Row, scales: Row, dfs: Row) -> list[list[float]]:
    """Return the evidence of values from Student's t distribution. NaN is missing."""

    def log_density(x: float, centre: float, scale: float, df: float) -> float:
        peak = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df * math.pi) / 2
        return peak - math.log(scale) - (df + 1) / 2 * math.log1p(((x - centre) / scale) ** 2 / df)

    return _evidence(log_density, values, centres, scales, dfs)


def poisson(counts: Row, rates: Row) -> list[list[float]]:
    """Return the evidence of Poisson counts. NaN is missing."""

    def log_density(x: float, rate: float) -> float:
        return (x * _log(rate) if x else 0.0) - rate - math.lgamma(x + 1)

    return _evidence(log_density, counts, rates)


def negative_binomial(counts: Row, means: Row, dispersions: Row) -> list[list[float]]:
    """Return the evidence of counts whose variance is mean + dispersion mean^2. NaN is missing."""

    def log_density(x: float, mean: float, dispersion: float) -> float:
        size = 1 / dispersion
        ways = math.lgamma(x + size) - math.lgamma(size) - math.lgamma(x + 1)
        return ways - size * math.log1p(mean / size) + (x * _log(mean / (size + mean)) if x else 0)

    return _evidence(log_density, counts, means, dispersions)


def bernoulli(marks: Row, probabilities: Row) -> list[list[float]]:
    """Return the evidence of a mark that is 0 or 1. NaN is missing."""
    return _evidence(lambda x, p: _log(p if x else 1 - p), marks, probabilities)


def independent(columns: Sequence[Table]) -> list[list[float]]:
    """Return the evidence of several columns together, given that of each."""
    return [[sum(logs) for logs in zip(*rows, strict=True)] for rows in zip(*columns, strict=True)]


def forward(start: Row, transitions: Table, evidence: Table) -> list[list[float]]:
    """Return ln P(observations up to t, state j at t) for each t and j."""
    states = range(len(start))
    alphas = [[_log(start[j]) + evidence[0][j] for j in states]]
    for row in evidence[1:]:
        last = alphas[-1]
        alphas.append(
            [_log_sum(last[i] + _log(transitions[i][j]) for i in states) + row[j] for j in states]
        )
    return alphas


def backward(transitions: Table, evidence: Table) -> list[list[float]]:
    """Return ln P(observations after t | state i at t) for each t and i."""
    states = range(len(transitions))
    betas = [[0.0 for _ in states]]
    for row in reversed(evidence[1:]):
        later = betas[-1]
        betas.append(
            [_log_sum(_log(transitions[i][j]) + row[j] + later[j] for j in states) for i in states]
        )
    return betas[::-1]


def log_likelihood(start: Row, transitions: Table, evidence: Table) -> float:
    """Return ln P(observations)."""
    return _log_sum(forward(start, transitions, evidence)[-1])


def posterior(start: Row, transitions: Table, evidence: Table) -> list[list[float]]:
    """Return P(state i at t | observations) for each t and i."""
    alphas, betas = forward(start, transitions, evidence), backward(transitions, evidence)
    rows = []
    for alpha, beta in zip(alphas, betas, strict=True):
        joint = [a + b for a, b in zip(alpha, beta, strict=True)]
        total = _log_sum(joint)
        rows.append([math.exp(value - total) for value in joint])
    return rows


def viterbi(start: Row, transitions: Table, evidence: Table) -> list[int]:
    """Return the most probable path. Between equal scores it takes the lower state."""
    states = range(len(start))
    scores = [_log(start[j]) + evidence[0][j] for j in states]
    sources = []
    for row in evidence[1:]:
        arrivals = [[scores[i] + _log(transitions[i][j]) for i in states] for j in states]
        sources.append([options.index(max(options)) for options in arrivals])
        scores = [max(arrivals[j]) + row[j] for j in states]
    path = [scores.index(max(scores))]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return path[::-1]


def _evidence(
    log_density: Callable[..., float], values: Row, *parameters: Row
) -> list[list[float]]:
    states = list(zip(*parameters, strict=True))
    return [[0.0 if math.isnan(x) else log_density(x, *state) for state in states] for x in values]


def _log(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf


def _log_sum(logs: Iterable[float]) -> float:
    terms = list(logs)
    top = max(terms)
    if top == -math.inf:
        return top
    return top + math.log(sum(math.exp(term - top) for term in terms))
