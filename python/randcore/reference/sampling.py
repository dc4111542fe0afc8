"""Inversion, rejection, Metropolis-Hastings and Hamiltonian Monte Carlo, as a textbook gives them.

Each takes its random numbers from functions, such as ``random.random`` or a generator's methods.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

State = TypeVar("State")
Vector: TypeAlias = Sequence[float]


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


def hamiltonian(
    log_density: Callable[[Vector], tuple[float, Vector]],
    start: Vector,
    step_size: float,
    lengths: range,
    draws: int,
    normal: Callable[[], float],
    uniform: Callable[[], float],
) -> list[Vector]:
    """Run one chain of Hamiltonian Monte Carlo, where `log_density` returns (value, gradient).

    Each path takes one of `lengths` leapfrog steps. An unstable one is tried again with half the
    step, up to six times. The chain stays reversible because such a proposal counts only if the
    way back is unstable at every longer step too.

    Examples
    --------
    >>> import random, statistics
    >>> source = random.Random(1)
    >>> def bell(x):
    ...     return -((x[0] - 7) ** 2) / 2, [7 - x[0]]
    >>> chain = hamiltonian(bell, [6], 0.5, range(2, 6), 2000, source.gauss, source.random)
    >>> round(statistics.mean(x[0] for x in chain))
    7
    """
    x, kept = start, []
    for _ in range(draws):
        momentum = [normal() for _ in x]
        length = lengths[int(uniform() * len(lengths))]
        log_uniform = math.log(uniform() or 1.0)
        for halvings in range(7):
            end = leapfrog(log_density, x, momentum, step_size / 2**halvings, length * 2**halvings)
            if end is None:
                continue
            y, arrival, log_chance = end
            ways_back = (
                leapfrog(log_density, y, arrival, -step_size / 2**k, length * 2**k)
                for k in range(halvings)
            )
            if log_uniform < log_chance and not any(ways_back):
                x = y
            break
        kept.append(x)
    return kept


def leapfrog(
    log_density: Callable[[Vector], tuple[float, Vector]],
    x: Vector,
    momentum: Vector,
    step_size: float,
    steps: int,
) -> tuple[Vector, Vector, float] | None:
    """Return a path's end, its momentum and the energy lost; or None if energy varies by over 6."""

    def moved(vector: Vector, amount: float, direction: Vector) -> Vector:
        return [a + amount * b for a, b in zip(vector, direction, strict=True)]

    value, gradient = log_density(x)
    energies = [sum(p * p for p in momentum) / 2 - value]
    for _ in range(steps):
        momentum = moved(momentum, step_size / 2, gradient)
        x = moved(x, step_size, momentum)
        value, gradient = log_density(x)
        momentum = moved(momentum, step_size / 2, gradient)
        energies.append(sum(p * p for p in momentum) / 2 - value)
        if math.isnan(energies[-1]) or max(energies) - min(energies) > 6:
            return None
    return x, momentum, energies[0] - energies[-1]


def _happens(log_chance: float, uniform: Callable[[], float]) -> bool:
    return math.log(uniform() or 1.0) < log_chance
