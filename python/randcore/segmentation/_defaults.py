"""Choosing the noise level and the penalty from the data, when the user gives neither.

Steps and correlated noise both make neighbours alike, but only noise does so inside segments. So a
first fit assumes independent noise, and its residuals say whether the penalty must rise. False
segments can hide the correlation that made them, so that fit must also beat those with fewer.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from randcore import _core
from randcore.segmentation import _likelihoods as likelihoods
from randcore.segmentation import _memory, _noise, _search, _spectrum
from randcore.segmentation._building import Fit
from randcore.segmentation._observations import Floats, Integers
from randcore.segmentation._search import Problem

_MOST_ROUNDS = 30
# The clean penalty has this much margin, so a smaller excess of noise changes nothing.
_MARGIN = 1.2
# In fewer values than this, false segments can absorb every sign of correlation.
_SHORT = 1000
_FEWEST_FOR_SPECTRA = 20


@dataclass(frozen=True)
class _Trial:
    """The optimum for a penalty of `inflation` times the clean one."""

    problem: Problem
    clean_penalty: float
    inflation: float
    changes: Integers

    def retry(self, spread: float, factor: float) -> "_Trial":
        """Solve again, if `spread` times the variance and `factor` for correlation ask for more."""
        problem = self.problem
        if spread * factor <= max(_MARGIN, 1.05 * self.inflation):
            return self
        if problem.model == "normal_mean" and spread > 1:
            problem, spread = replace(problem, sigma=problem.sigma * math.sqrt(spread)), 1.0
        inflation = max(spread * factor, 1.0)
        changes = _search.with_penalty(problem, self.clean_penalty * inflation)
        return _Trial(problem, self.clean_penalty, inflation, changes)

    def moments(self) -> Floats:
        """Return the segments' sizes, means, sums of squares and sums of lagged products."""
        bounds = np.concatenate([[0], self.changes, [len(self.problem.values)]])
        return _core.segmentation.moments(self.problem.values, bounds).T

    def least_gain(self) -> float:
        """Return the log-likelihood that the weakest change adds."""
        tallies = self.moments().T
        sigma = np.full(len(tallies), self.problem.sigma)
        return float(likelihoods.gains(self.problem.model, tallies, sigma).min())

    def residuals(self) -> tuple[Floats, float]:
        """Return the residuals, and their spread as a multiple of what the model expects."""
        problem = self.problem
        counts, means, squares, _ = self.moments()
        lengths = counts.astype(np.int64)
        residuals = problem.values - np.repeat(means, lengths)
        if problem.model == "normal":
            residuals /= np.repeat(np.maximum(np.sqrt(squares / counts), problem.sigma), lengths)
            # Heavy tails make variances differ by more than normal ones do.
            return residuals, max((float(np.square(np.square(residuals)).mean()) - 1) / 2, 1.0)
        variances = means if problem.model == "poisson" else problem.sigma**2
        return residuals, float(squares.sum() / (((counts - 1) * variances).sum() or 1))


def fit_to_noise(problem: Problem) -> Fit:
    """Segment numbers with a penalty that allows for their noise, leaving out isolated outliers."""
    trial, spread, outliers = _first_trial(problem)
    if trial.changes.size and problem.model == "normal":
        trial = _allow_for_residuals(trial, spread)
    elif trial.changes.size:
        trial = _allow_for_correlation(trial, spread)
    changes = _noise.restore_outliers(trial.changes, outliers)
    penalty = trial.clean_penalty * trial.inflation
    return Fit(changes, penalty, trial.problem.sigma, trial.inflation, outliers)


def _first_trial(problem: Problem) -> tuple[_Trial, float, Integers]:
    """Return the fit for independent noise, that noise's spread, and the values left out."""
    screened = _noise.screen(problem.values, counts=problem.model == "poisson")
    sigma, spread = math.nan, 1.0
    if problem.model == "normal_mean":
        sigma = math.sqrt(_noise.variance(screened))
    elif problem.model == "normal":
        sigma = _noise.least_sigma(screened.values)
    else:
        spread = _noise.dispersion(screened)
    inflation = spread if spread > _MARGIN else 1.0
    if spread < 0.5:
        length = _memory.read_length(screened.values)
        inflation = max(_memory.penalty_factor(length, len(screened.values)), 1.0)
    cleaned = Problem(problem.model, screened.values, 0, sigma, problem.min_size)
    changes = _search.with_penalty(cleaned, problem.clean_penalty * inflation)
    return _Trial(cleaned, problem.clean_penalty, inflation, changes), spread, screened.outliers


def _allow_for_correlation(trial: _Trial, spread: float) -> _Trial:
    values, correlated = trial.problem.values, _is_correlated(trial)
    if not correlated and len(values) >= _SHORT:
        return trial
    if _memory.is_noiseless(values, counts=trial.problem.model == "poisson"):
        return trial
    if correlated:
        trial = _allow_for_residuals(trial, spread)
    return _rule_out_wandering(trial, correlated)


def _is_correlated(trial: _Trial) -> bool:
    counts, _, squares, products = trial.moments().sum(axis=1).tolist()
    correlation = _memory.unbiased(squares, products, (trial.changes.size + 1) / counts)
    return squares > 0 and correlation > max(1 / math.sqrt(counts), 0.03)


def _allow_for_residuals(trial: _Trial, spread: float) -> _Trial:
    residuals, residual_spread = trial.residuals()
    size = len(residuals)
    local = _memory.local_correlation(np.diff(residuals), trial.changes - 1)
    if local < _memory.WEAK:
        # One correction is enough. More would feed on the small steps that a higher penalty misses.
        correlation = max(
            min(local, 1.3 * _memory.lag_one(residuals, trial.changes.size + 1)[1]), 0
        )
        spread = residual_spread if trial.problem.model == "normal" else spread / (1 - correlation)
        return trial.retry(
            spread, _memory.penalty_factor(_memory.autoregressive_time(correlation), size)
        )

    # Spurious segments hide much of the noise, so its estimate grows as they go, and then settles.
    for _ in range(_MOST_ROUNDS):
        if trial.changes.size == 0:
            break
        residuals, spread = trial.residuals()
        time = _memory.correlation_time(residuals, trial.changes.size + 1)
        previous, trial = trial, trial.retry(spread, _memory.penalty_factor(time, size))
        if trial is previous:
            break
    return trial


def _rule_out_wandering(trial: _Trial, correlated: bool) -> _Trial:
    """Raise the penalty past the changes that correlated noise explains as well as steps do.

    If the residuals are not `correlated`, the changes stand or fall together.
    """
    values, counts = trial.problem.values, trial.problem.model == "poisson"
    if trial.changes.size == 0 or len(values) < _FEWEST_FOR_SPECTRA:
        return trial
    moves = _memory.independent_moves(values, counts)
    if counts:  # Evens out the variance.
        values = np.sqrt(values + 3 / 8)
    values = (values - values.mean()) / (np.ptp(values) or 1)
    *path, best = _coarser_fits(trial)
    left = _spectrum.Residuals(values, best.changes)
    for finer in reversed(path):
        rest = _spectrum.Residuals(values, finer.changes)
        if finer.changes.size > best.changes.size and rest.beat(left, moves):
            if not correlated:
                return trial
            best, left = finer, rest
    return best


def _coarser_fits(trial: _Trial) -> Iterator[_Trial]:
    """Yield `trial`, then the optima for ever higher penalties, until one has no change."""
    yield trial
    while trial.changes.size:
        # Past what the weakest change gains, and at least double, so that rounds are few.
        inflation = max(2 * trial.inflation, 1.01 * trial.least_gain() / trial.clean_penalty)
        changes = _search.with_penalty(trial.problem, trial.clean_penalty * inflation)
        yield (trial := replace(trial, inflation=inflation, changes=changes))
