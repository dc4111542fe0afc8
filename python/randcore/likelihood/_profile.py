"""The ends of profile-likelihood intervals, for all rows at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from randcore.likelihood._columns import Column, plain
from randcore.likelihood._model import Fixed, Model, Solution

_TOLERANCE = 1e-7  # in standard errors
_MOST_STEPS = 120


@np.errstate(all="ignore")
def limit(model: Model, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
    """Find the value of one parameter at which the profile has fallen by root^2 / 2.

    It is below the estimate if `root` is negative. Where the profile never falls that far, it is
    the end of the parameter's range.
    """
    parameter = model.parameters[position]
    estimate = np.where(solution.converged, solution.values[position], np.nan)
    if position in fixed:
        return plain(estimate)
    error, closed = solution.errors[position], parameter.closed
    end = parameter.high if root > 0 else parameter.low

    def convert(value: Any) -> Any:
        return np.divide(1, value) if parameter.reciprocal else value

    if parameter.reciprocal:
        estimate, error, end, closed = 1 / estimate, error / estimate**2, convert(end), True

    def shortfall(value: Any) -> Any:
        height = model.profile(solution, fixed | {position: plain(convert(value))})
        drop = np.where(np.isnan(height), np.inf, solution.log_likelihood - height)
        return np.where(drop > -np.inf, np.sqrt(2 * np.maximum(drop, 0)) - abs(root), -np.inf)

    step = abs(root) * np.where(error > 0, error, 1 / np.fmax(model.observations, 1))
    return plain(convert(_crossing(shortfall, estimate, -abs(root), step, end, closed)))


def _crossing(
    function: Callable[[Any], Any], start: Any, first: float, step: Any, end: float, closed: bool
) -> Any:
    """Find where `function`, which is `first` at `start`, rises through 0 on the way to `end`.

    It steps outwards until the sign changes, then narrows the bracket by the Illinois method.
    A value of -inf means that the function never rises again.
    """
    direction = np.sign(end - start)
    inner, inner_value = start, np.full_like(start, first)
    outer, outer_value = np.full_like(start, end), np.full_like(start, np.inf)
    answer, active = np.where(np.isnan(start), np.nan, end), ~np.isnan(start) & (start != end)
    bracketed = was_inside = np.zeros_like(active)
    for _ in range(_MOST_STEPS):
        if not active.any():
            break
        onward = inner + direction * step
        past = ~(direction * (onward - outer) < 0)
        cautious = np.where(closed & ~bracketed, outer, outer + (inner - outer) / 4)
        secant = inner + (outer - inner) * inner_value / (inner_value - outer_value)
        trial = np.where(past | bracketed, cautious, onward)
        trial = np.where(np.isfinite(outer_value), secant, trial)
        value = function(np.where(active, trial, np.nan))
        found = (abs(value) < _TOLERANCE) | (bracketed & ((trial == inner) | (trial == outer)))
        inside = value < 0
        answer = np.where(active & (found | bracketed), trial, answer)
        at_end = (trial == end) | (~bracketed & (abs(trial - end) < 1e-30 * abs(start - end)))
        active = active & ~found & ~(inside & at_end) & (value > -np.inf)
        inner_value = np.where(inside, value, inner_value / np.where(bracketed & ~was_inside, 2, 1))
        outer_value = np.where(inside, outer_value / np.where(was_inside, 2, 1), value)
        inner, outer = np.where(inside, trial, inner), np.where(inside, outer, trial)
        bracketed, was_inside, step = bracketed | ~inside, inside, abs(trial - start)
    return answer
