"""Choosing the noise level and the penalty from the data, when the user gives neither."""

import math
from dataclasses import replace

import numpy as np

from randcore import _core
from randcore.segmentation import noise, search
from randcore.segmentation.building import Fit
from randcore.segmentation.observations import Integers
from randcore.segmentation.search import Problem

_MOST_ROUNDS = 30
# The clean penalty has this much margin, so a smaller excess of noise changes nothing.
_MARGIN = 1.2


def fit_to_noise(problem: Problem) -> Fit:
    """Segment numbers with the lowest penalty that the residuals of the result bear out.

    Steps and correlated noise both make neighbours alike, but only noise does so inside segments.
    So start by assuming independent noise, and raise the penalty for as long as the residuals say.
    """
    screened = noise.screen(problem.values, counts=problem.model == "poisson")
    sigma, inflation = math.nan, 1.0
    if problem.model == "normal_mean":
        sigma = math.sqrt(noise.variance(screened))
    elif problem.model == "normal":
        sigma = noise.least_sigma(screened.values)
    elif (dispersion := noise.dispersion(screened)) > _MARGIN:
        inflation = dispersion
    clean_penalty = problem.clean_penalty
    problem, outliers = replace(problem, values=screened.values, sigma=sigma), screened.outliers
    del screened

    changes = search.with_penalty(problem, clean_penalty * inflation)
    for _ in range(_MOST_ROUNDS):
        if changes.size == 0:
            break
        spread, memory = _residual_noise(problem, changes)
        if spread * memory <= inflation * (_MARGIN if inflation == 1 else 1.05):
            break
        if problem.model == "normal_mean" and spread > 1:
            problem, spread = replace(problem, sigma=problem.sigma * math.sqrt(spread)), 1.0
        inflation = max(spread * memory, 1.0)
        changes = search.with_penalty(problem, clean_penalty * inflation)
    # Count the outliers back in. One that stands at a change goes to the later segment.
    changes = changes + (outliers - np.arange(outliers.size)).searchsorted(changes)
    return Fit(changes, clean_penalty * inflation, problem.sigma, inflation, outliers)


def _residual_noise(problem: Problem, changes: Integers) -> tuple[float, float]:
    """Return by what factors the residuals' spread, and their correlation, inflate chance gains."""
    values, size = problem.values, len(problem.values)
    bounds = np.concatenate([[0], changes, [size]])
    counts, means, squares, products = _core.segmentation.moments(values, bounds).T
    free = size - len(counts)
    if not squares.any():
        return 0.0, 1.0
    # Under "normal" each segment has its own scale.
    weights = (
        1 / np.maximum(squares / counts, problem.sigma**2) if problem.model == "normal" else 1.0
    )

    def residuals() -> np.ndarray:
        centred: np.ndarray = values - np.repeat(means, np.diff(bounds))
        return (
            centred * np.repeat(np.sqrt(weights), np.diff(bounds)) if np.ndim(weights) else centred
        )

    if problem.model == "normal":  # Heavy tails make variances differ by more than normal ones do.
        spread = max((float(np.mean(np.square(np.square(residuals())))) - 1) / 2, 1.0)
    elif problem.model == "poisson":
        spread = float(squares.sum() / ((counts - 1) @ means))
    else:
        spread = float(squares.sum()) / free / problem.sigma**2

    # Fitting each mean lowers the correlation by about 1 / (the segment's length).
    correlation = float((products * weights).sum() / (squares * weights).sum()) + len(counts) / size
    if correlation < 1.5 / math.sqrt(size):
        return spread, 1.0
    correlation = min(correlation, 1 - 2 / size)
    time = (1 + correlation) / (1 - correlation)
    if correlation > 0.3:
        time = noise.correlation_time(residuals(), correlation)
    # The penalty grows with the logarithm of the number of independent values.
    independent = max(size / time, 8.0)
    return spread, size / independent * math.log(independent) / math.log(size) * noise.caution(
        independent
    )
