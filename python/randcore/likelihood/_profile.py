"""The ends of profile-likelihood intervals, for all rows at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from randcore.likelihood._base import Fixed, Model, Solution
from randcore.likelihood._columns import Column, plain, take

_MOST_STEPS = 150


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
    start = np.where(
        np.isinf(estimate) & (estimate != end), model.profile_start(solution, position), estimate
    )

    def convert(value: Any) -> Any:
        return np.divide(1, value) if parameter.reciprocal else value

    guess = convert(model.profile_guess(solution, fixed, position, root))
    if parameter.reciprocal:
        start, error, end, closed = 1 / start, error / start**2, convert(end), True
    step = abs(root) * np.where(error > 0, error, 1 / np.fmax(model.observations, 1))
    guess = np.where(np.isnan(guess), start + np.copysign(step, end - start), guess)
    profile = _Profile(model, solution, fixed, position)
    found = crossing(
        lambda rows, values: profile.root(rows, convert(values)) - abs(root),
        start.ravel(),
        -abs(root),
        guess.ravel(),
        end,
        closed,
    )
    return plain(convert(found).reshape(estimate.shape))


class _Profile:
    """One parameter's profile, which sheds the rows of a matrix as their searches end."""

    def __init__(self, model: Model, solution: Solution, fixed: Fixed, position: int) -> None:
        self.model, self.solution, self.fixed, self.position = model, solution, fixed, position
        self.rows = np.arange(np.size(solution.converged))

    def root(self, rows: Any, values: Any) -> Any:
        """Return the root of twice the profile's fall, or -inf if it never falls again."""
        places = np.searchsorted(self.rows, rows) if len(rows) < len(self.rows) else slice(None)
        if 3 * len(rows) < len(self.rows):
            self.model, self.solution = self.model.rows(places), self.solution.rows(places)
            self.fixed = {i: take(value, places) for i, value in self.fixed.items()}
            self.rows, places = rows, slice(None)
        column = np.full(len(self.rows), np.nan)
        column[places] = values
        held = self.fixed | {
            self.position: column if np.ndim(self.solution.converged) else column.item()
        }
        value = self.model.profile(self.solution, held)
        fall = np.ravel(np.where(np.isnan(value), np.inf, self.solution.log_likelihood - value))[
            places
        ]
        return np.where(fall > -np.inf, np.sqrt(2 * np.maximum(fall, 0)), -np.inf)


def crossing(
    function: Callable[[Any, Any], Any],
    start: Any,
    first: float,
    guess: Any,
    end: float,
    closed: bool,
    tolerance: float = 1e-7,
) -> Any:
    """Find where `function(rows, x)`, which is `first` at `start`, rises through 0 towards `end`.

    It takes secant steps from `guess`, and bisects where they leave the bracket or gain little. A
    value of -inf means that the function never rises again.
    """
    answer = np.where(np.isnan(start), np.nan, end)
    rows = np.flatnonzero(~np.isnan(start) & (start != end))
    start, trial = start[rows], guess[rows]
    inner, outer, bracketed = start, np.full_like(start, end), np.zeros(len(rows), bool)
    last, last_value = start, np.full_like(start, first)
    for _ in range(_MOST_STEPS):
        if not len(rows):
            break
        towards_end = np.where(closed, outer, outer + (inner - outer) / 4)
        fallback = np.where(bracketed, (inner + outer) / 2, towards_end)
        trial = np.where(_between(inner, trial, outer), trial, fallback)
        value = function(rows, trial)
        inside = value < 0
        stuck = bracketed & ((trial == inner) | (trial == outer))
        inner, outer = np.where(inside, trial, inner), np.where(inside, outer, trial)
        bracketed = bracketed | ~inside
        secant = trial - value * (trial - last) / (value - last_value)
        # The secant's error is about the product of the last two values.
        foreseen = (abs(value * last_value) < tolerance) & _between(inner, secant, outer)
        found = foreseen | (abs(value) < tolerance) | stuck
        answer[rows] = np.where(foreseen, secant, np.where(found | bracketed, trial, end))
        at_end = (trial == end) | (~bracketed & (abs(trial - end) < 1e-30 * abs(start - end)))
        further = start + 3 * (trial - start)
        outwards = np.where(_between(trial, secant, further), secant, further)
        slow = abs(value) > abs(last_value) / 2
        following = np.where(bracketed, np.where(slow, np.nan, secant), outwards)
        going = np.flatnonzero(~found & ~(inside & at_end) & (value > -np.inf))
        rows, start, inner, outer, bracketed, last, last_value, trial = (
            part[going] for part in (rows, start, inner, outer, bracketed, trial, value, following)
        )
    return answer


def _between(one: Any, x: Any, other: Any) -> Any:
    return (np.minimum(one, other) < x) & (x < np.maximum(one, other))
