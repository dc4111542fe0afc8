"""Permutation tests and the bootstrap, one resample at a time."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import NormalDist, fmean

Sample = Sequence[float]


def regroupings(x: Sample, y: Sample) -> Iterator[tuple[Sample, Sample]]:
    """Yield every way to deal the values into groups of the same two sizes, the data's first."""
    pooled = [*x, *y]
    for chosen in itertools.combinations(range(len(pooled)), len(x)):
        yield [pooled[i] for i in chosen], [v for i, v in enumerate(pooled) if i not in chosen]


def swaps(x: Sample, y: Sample) -> Iterator[tuple[Sample, Sample]]:
    """Yield every way to swap the members of some pairs, the data's first."""
    for pairs in itertools.product(*([(a, b), (b, a)] for a, b in zip(x, y, strict=True))):
        yield [a for a, _ in pairs], [b for _, b in pairs]


def matchings(x: Sample, y: Sample) -> Iterator[tuple[Sample, Sample]]:
    """Yield every way to match y with x, the data's first."""
    for order in itertools.permutations(y):
        yield x, order


def p_value(observed: float, null: Sample, alternative: str = "two-sided") -> float:
    """Return the share of `null` that is at least as extreme as `observed`, which is among them.

    Examples
    --------
    >>> null = [fmean(a) - fmean(b) for a, b in regroupings([4, 5, 6], [1, 2, 3])]
    >>> p_value(3, null, "greater"), p_value(3, null)
    (0.05, 0.1)
    """
    ties = sum(_tied(value, observed) for value in null)
    above = ties + sum(value > observed and not _tied(value, observed) for value in null)
    below = len(null) - above + ties
    counts = {"greater": above, "less": below, "two-sided": 2 * min(above, below)}
    return min(1, counts[alternative] / len(null))


def monte_carlo_p_value(
    observed: float, simulated: Iterable[float], alternative: str = "two-sided"
) -> float:
    """Return (b + 1) / (n + 1): under the null hypothesis, the data is one more simulation."""
    return p_value(observed, [observed, *simulated], alternative)


def max_t(nulls: Sequence[Sample]) -> list[float]:
    """Return upper-tail p-values, adjusted by Westfall and Young's step-down max-T.

    ``nulls[gene][k]`` is a gene's statistic in rearrangement k, and rearrangement 0 is the data.
    """
    remaining = sorted(range(len(nulls)), key=lambda gene: nulls[gene][0])
    adjusted, so_far = [1.0] * len(nulls), 0.0
    while remaining:
        maxima = [max(values) for values in zip(*(nulls[gene] for gene in remaining), strict=True)]
        gene = remaining.pop()
        adjusted[gene] = so_far = max(so_far, p_value(nulls[gene][0], maxima, "greater"))
    return adjusted


def bootstrap(
    x: Sample, statistic: Callable[[Sample], float], n_resamples: int, rng: random.Random
) -> list[float]:
    """Return the statistic of samples that are drawn from x with replacement."""
    return [statistic(rng.choices(x, k=len(x))) for _ in range(n_resamples)]


def bca_interval(
    x: Sample, statistic: Callable[[Sample], float], resampled: Sample, level: float = 0.95
) -> tuple[float, float]:
    """Return Efron's bias-corrected and accelerated interval."""
    normal = NormalDist()
    observed = statistic(x)
    tied = fmean(_tied(value, observed) for value in resampled)
    below = fmean(value < observed and not _tied(value, observed) for value in resampled)
    # At a limit of the statistic, or among a majority of ties, assume as little bias as possible.
    flat = below == 0 or math.isclose(below + tied, 1) or tied > 0.5
    bias = normal.inv_cdf(min(max(0.5, below), below + tied) if flat else below + tied / 2)

    jackknife = [statistic([*x[:i], *x[i + 1 :]]) for i in range(len(x))]
    acceleration = 0.0
    if min(jackknife) < max(jackknife) and not flat:
        centre = fmean(jackknife)
        cubes, squares = (sum((centre - value) ** k for value in jackknife) for k in (3, 2))
        acceleration = cubes / (6 * squares**1.5)

    def end(tail: float) -> float:
        z = bias + normal.inv_cdf(tail)
        return quantile(resampled, normal.cdf(bias + z / (1 - acceleration * z)))

    return end((1 - level) / 2), end((1 + level) / 2)


def quantile(values: Sample, level: float) -> float:
    """Interpolate between the sorted values, as NumPy and R do by default."""
    ordered = sorted(values)
    place = level * (len(ordered) - 1)
    lower, upper = ordered[math.floor(place)], ordered[math.ceil(place)]
    return lower + (place % 1) * (upper - lower)


def _tied(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-11, abs_tol=1e-12)
