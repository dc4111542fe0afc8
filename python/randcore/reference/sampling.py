"""Inversion, rejection and Metropolis-Hastings, as a textbook gives them.

Each takes its random numbers from functions, such as ``random.random`` or a generator's methods.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

State = TypeVar("State")


def quantile(cdf: Callable[[float], float], u: float, low: float, high: float) -> float:
    """Return the smallest x from `low` to `high` with ``cdf(x) >= u``, by bisection.

    Examples
    --------
    >>> quantile(lambda x: x / 4, 0.25, 0, 4)
    1.0
    """
    while low < (middle := (low + high) / 2) < high:
        if cdf(middle) < u:
            low = middle
        else:
            high = middle
    return high


def inversion(
    cdf: Callable[[float], float], low: float, high: float, n: int, uniform: Callable[[], float]
) -> list[float]:
    """Draw `n` values by solving F(x) = U."""
    return [quantile(cdf, uniform(), low, high) for _ in range(n)]


def rejection(
    log_density: Callable[[State], float],
    propose: Callable[[], State],
    log_proposal: Callable[[State], float],
    log_bound: float,
    n: int,
    uniform: Callable[[], float],
) -> list[State]:
    """Draw x from the proposal q, and keep it with probability p(x) / (M q(x)), `n` times over."""
    kept: list[State] = []
    while len(kept) < n:
        x = propose()
        log_chance = log_density(x) - log_proposal(x) - log_bound
        if log_chance > 0:
            raise ValueError(f"log_bound is {log_bound}, but is exceeded at {x}")
        if _happens(log_chance, uniform):
            kept.append(x)
    return kept


def metropolis(
    log_density: Callable[[State], float],
    start: State,
    propose: Callable[[State], tuple[State, float]],
    draws: int,
    uniform: Callable[[], float],
    warmup: int = 0,
    thin: int = 1,
) -> list[State]:
    """Run one chain, where ``propose(x)`` returns y and ln q(x | y) - ln q(y | x).

    Examples
    --------
    >>> import random, statistics
    >>> source = random.Random(1)
    >>> walk = random_walk(2.4, source.gauss)
    >>> chain = metropolis(lambda x: -((x[0] - 7) ** 2) / 2, [0], walk, 5000, source.random, 100)
    >>> round(statistics.mean(x[0] for x in chain))
    7
    """
    x, log_p = start, log_density(start)
    kept = []
    for step in range(1, warmup + draws * thin + 1):
        y, log_hastings = propose(x)
        log_p_proposed = log_density(y)
        if _happens(log_p_proposed - log_p + log_hastings, uniform):
            x, log_p = y, log_p_proposed
        if step > warmup and (step - warmup) % thin == 0:
            kept.append(x)
    return kept


def random_walk(
    size: float, normal: Callable[[], float]
) -> Callable[[Sequence[float]], tuple[Sequence[float], float]]:
    """Return the symmetric proposal that adds a normal step to each coordinate."""
    return lambda x: ([value + size * normal() for value in x], 0.0)


def _happens(log_chance: float, uniform: Callable[[], float]) -> bool:
    return math.log(uniform() or 1.0) < log_chance
