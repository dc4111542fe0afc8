"""The likelihood p^successes (1 - p)^failures, which several families share."""

import numpy as np

from randcore.likelihood._base import Cdf, Fixed, Parameter, Solution
from randcore.likelihood._columns import Column, log, log_ratio, positive, times

PROBABILITY = Parameter("p", 0.0, 1.0, closed=True)


def solve_proportion(successes: Column, trials: Column, fixed: Fixed) -> Solution:
    """Return p = successes / trials, with its standard error sqrt(p (1 - p) / trials)."""
    p = fixed[0] if fixed else successes / trials
    error = 0.0 * p if fixed else positive(p * (1 - p) / trials) ** 0.5
    log_likelihood = times(successes, log(p)) + times(trials - successes, log_ratio(1 - p, 1.0, -p))
    return Solution((p,), (error,), log_likelihood, log_likelihood > -np.inf)


def beta_binomial(successes: Column, trials: Column, new_trials: Column) -> Cdf:
    """Return the distribution function of future successes, under Jeffreys' prior for p.

    There are at most y if p is below a Beta(y + 1, new_trials - y) variable. Integrating over the
    narrower of the two takes the same time for any number of trials.
    """
    from scipy import special

    points, weights = np.polynomial.hermite_e.hermegauss(24)
    levels = special.ndtr(points)

    def cdf(y: Column) -> Column:
        inside = np.clip(y, 0, new_trials - 1)
        parts = successes + 0.5, trials - successes + 0.5, inside + 1, new_trials - inside
        a, b, c, d = (part[..., None] for part in np.broadcast_arrays(*parts))
        swap = a * b / (a + b) ** 3 > c * d / (c + d) ** 3
        nodes = special.betaincinv(np.where(swap, c, a), np.where(swap, d, b), levels)
        below = special.betainc(np.where(swap, a, c), np.where(swap, b, d), nodes)
        chance = np.where(swap, below, 1 - below) @ weights / weights.sum()
        return np.where(y >= new_trials, 1.0, chance)

    return cdf
