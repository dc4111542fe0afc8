"""Maximum-likelihood estimates that have a closed form.

Each function returns the estimates, their standard errors and the log-likelihood. A standard
error is one over the root of the observed information, which is minus the second derivative of
the log-likelihood at its maximum.

Examples
--------
>>> bernoulli([1, 0, 1, 1]).params
{'p': 0.75}
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple


class Estimate(NamedTuple):
    """Estimates and standard errors by name, and the log-likelihood that they reach."""

    params: dict[Any, float]
    stderr: dict[Any, float]
    log_likelihood: float


def entropy(probabilities: Iterable[float]) -> float:
    """Return -sum(p ln p), in nats."""
    return -sum(p * math.log(p) for p in probabilities if p > 0)


def _proportion(successes: int, trials: int, constant: float = 0.0) -> Estimate:
    p = successes / trials
    error = math.sqrt(p * (1 - p) / trials)
    return Estimate({"p": p}, {"p": error}, constant - trials * entropy([p, 1 - p]))


def bernoulli(tosses: Sequence[int]) -> Estimate:
    """Fit m heads in N tosses: p = m / N, at a log-likelihood of -N times the entropy."""
    return _proportion(sum(tosses), len(tosses))


def binomial(successes: Sequence[int], trials: Sequence[int]) -> Estimate:
    """Pool the trials. The orders in which they can fall add a constant."""
    orders = sum(math.log(math.comb(n, k)) for k, n in zip(successes, trials, strict=True))
    return _proportion(sum(successes), sum(trials), orders)


def geometric(waits: Sequence[int]) -> Estimate:
    """Treat each wait as a run of trials that holds one success."""
    return _proportion(len(waits), sum(waits))


def categorical(labels: Sequence[Hashable]) -> Estimate:
    """Give each label its share of the sample."""
    n = len(labels)
    shares = {label: count / n for label, count in Counter(labels).items()}
    errors = {label: math.sqrt(p * (1 - p) / n) for label, p in shares.items()}
    return Estimate(shares, errors, -n * entropy(shares.values()))


def poisson(counts: Sequence[int], exposures: Sequence[float] | None = None) -> Estimate:
    """Divide the total count by the total exposure."""
    exposures = [1.0] * len(counts) if exposures is None else exposures
    rate = sum(counts) / sum(exposures)
    log_likelihood = sum(
        (count * math.log(rate * exposure) if count else 0)
        - rate * exposure
        - math.lgamma(count + 1)
        for count, exposure in zip(counts, exposures, strict=True)
    )
    return Estimate({"rate": rate}, {"rate": math.sqrt(rate / sum(exposures))}, log_likelihood)


def exponential(waits: Sequence[float]) -> Estimate:
    """Take one over the mean wait."""
    n = len(waits)
    rate = n / math.fsum(waits)
    return Estimate({"rate": rate}, {"rate": rate / math.sqrt(n)}, n * (math.log(rate) - 1))


def normal(values: Sequence[float]) -> Estimate:
    """Take the mean, and the variance that divides by N, not N - 1."""
    n = len(values)
    mu = math.fsum(values) / n
    sigma = math.sqrt(math.fsum((x - mu) ** 2 for x in values) / n)
    errors = {"mu": sigma / math.sqrt(n), "sigma": sigma / math.sqrt(2 * n)}
    log_likelihood = -n / 2 * (math.log(2 * math.pi * sigma**2) + 1)
    return Estimate({"mu": mu, "sigma": sigma}, errors, log_likelihood)


def lognormal(values: Sequence[float]) -> Estimate:
    """Fit a normal to the logarithms. The change of variable divides each density by x."""
    logarithms = [math.log(x) for x in values]
    params, errors, log_likelihood = normal(logarithms)
    return Estimate(params, errors, log_likelihood - math.fsum(logarithms))
