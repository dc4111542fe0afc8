"""Segmentation by the unpruned dynamic programme, which tries every start for every end."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

TIE = 1e-9  # Scores closer than this are equal, and the earlier change wins.


def log_likelihood(values: Sequence[Any], model: str, sigma: float = 1.0) -> float:
    """Return the log-likelihood of one segment at its best parameters.

    `sigma` is the standard deviation under "normal_mean", and the least allowed under "normal".

    Examples
    --------
    >>> round(log_likelihood("001010000000010111101111100010", "categorical"), 6)
    -20.526953
    """
    size = len(values)
    if model == "categorical":
        return sum(count * math.log(count / size) for count in Counter(values).values())
    mean = math.fsum(values) / size
    if model == "poisson":
        return sum((x * math.log(mean) if x else 0) - mean - math.lgamma(x + 1) for x in values)
    squares = math.fsum((x - mean) ** 2 for x in values)
    variance = max(squares / size, sigma**2) if model == "normal" else sigma**2
    return -(size * math.log(2 * math.pi * variance) + squares / variance) / 2


def segment(
    data: Sequence[Any],
    model: str = "categorical",
    n_changes: int | None = None,
    penalty: float = 0.0,
    min_size: int = 1,
    sigma: float = 1.0,
) -> tuple[list[int], float]:
    """Return the best change points and their log-likelihood. None and NaN are missing values.

    Examples
    --------
    >>> changes, score = segment("001010000000010111101111100010", n_changes=2)
    >>> changes, round(score, 6)
    ([15, 25], -13.258878)
    """
    places = [index for index, x in enumerate(data) if x is not None and x == x]
    values = [data[index] for index in places]
    size = len(values)

    @cache
    def fit(start: int, end: int) -> float:
        return log_likelihood(values[start:end], model, sigma)

    def extend(before: list[tuple[float, list[int]]], end: int) -> tuple[float, list[int]]:
        """Choose the start of a last segment, given the best score and starts up to each place."""
        best: tuple[float, list[int]] = (-math.inf, [])
        for start in range(end - min_size + 1):
            score = before[start][0] + fit(start, end) - penalty
            if score > best[0] + TIE:
                best = score, [*before[start][1], start]
        return best

    best: list[tuple[float, list[int]]] = [(0.0, [])]
    if n_changes is None:
        for end in range(1, size + 1):
            best.append(extend(best, end))
    else:
        best += [(-math.inf, [])] * size
        for _ in range(n_changes + 1):
            best = [extend(best, end) for end in range(size + 1)]
    score, starts = best[size]
    if score == -math.inf:
        raise ValueError(f"the segments do not fit in {size} values with min_size {min_size}")
    return [places[start - 1] + 1 for start in starts[1:]], score + penalty * len(starts)
