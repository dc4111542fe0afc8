"""Segmentation by the unpruned dynamic programme, which tries every start for every end."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

TIE = 1e-9  # Scores closer than this are equal, and the earlier change wins.


def log_likelihood(
    values: Sequence[Any], model: str, sigma: float = 1.0, *, weights: Sequence[float] | None = None
) -> float:
    """Return the log-likelihood of one segment at its best parameters.

    `sigma` is the standard deviation under "normal_mean", and the least allowed under "normal".
    A weight multiplies its value's log-likelihood.

    Examples
    --------
    >>> round(log_likelihood("001010000000010111101111100010", "categorical"), 6)
    -20.526953
    """
    pairs = list(zip(values, [1.0] * len(values) if weights is None else weights, strict=True))
    pairs = [(x, w) for x, w in pairs if _is_present(x)]
    size = math.fsum(w for _, w in pairs)
    if not pairs:
        return 0.0
    if model == "categorical":
        counts: dict[Any, float] = {}
        for x, w in pairs:
            counts[x] = counts.get(x, 0) + w
        return sum(count * math.log(count / size) for count in counts.values())
    mean = math.fsum(w * x for x, w in pairs) / size
    if model == "poisson":
        return float(
            sum(
                w * ((x * math.log(mean) if x else 0) - mean - math.lgamma(x + 1)) for x, w in pairs
            )
        )
    squares = math.fsum(w * (x - mean) ** 2 for x, w in pairs)
    variance = max(squares / size, sigma**2) if model == "normal" else sigma**2
    return -(size * math.log(2 * math.pi * variance) + squares / variance) / 2


def _is_present(value: Any) -> bool:
    return value is not None and bool(value == value)


def segment(
    data: Sequence[Any],
    model: str = "categorical",
    n_changes: int | None = None,
    penalty: float = 0.0,
    min_size: int = 1,
    sigma: float = 1.0,
    *,
    weights: Sequence[float] | None = None,
) -> tuple[list[int], float]:
    """Return the best change points and their log-likelihood. None and NaN are missing values.

    If each item of `data` is a list, it is a row of columns that change together.

    Examples
    --------
    >>> changes, score = segment("001010000000010111101111100010", n_changes=2)
    >>> changes, round(score, 6)
    ([15, 25], -13.258878)
    """
    rows = [x if isinstance(x, list) else [x] for x in data]
    places = [index for index, row in enumerate(rows) if any(map(_is_present, row))]
    columns = list(zip(*(rows[index] for index in places), strict=True))
    shares = [1.0 if weights is None else weights[index] for index in places]
    size = len(places)

    @cache
    def fit(start: int, end: int) -> float:
        part = slice(start, end)
        return sum(log_likelihood(x[part], model, sigma, weights=shares[part]) for x in columns)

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
