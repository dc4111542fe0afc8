"""The ends of profile-likelihood intervals, for one sample or for all rows at once."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from randcore.likelihood._base import Fixed, Model, Solution
from randcore.likelihood._columns import Column, plain, take, where

_MOST_STEPS = 150


@np.errstate(all="ignore")
def limit(model: Model, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
    """Find the value of one parameter at which the profile has fallen by root^2 / 2.

    It is below the estimate if `root` is negative. Where the profile never falls that far, it is
    the end of the parameter's range.
    """
    parameter = model.parameters[position]
    start = where(solution.converged, solution.values[position], math.nan)
    if position in fixed:
        return start
    error, closed = solution.errors[position], parameter.closed
    end = parameter.high if root > 0 else parameter.low
    infinite = (abs(start) == math.inf) & (start != end)
    start = where(infinite, model.profile_start(solution, position), start)

    def convert(value: Any) -> Any:
        return plain(np.divide(1, value)) if parameter.reciprocal else value

    guess = convert(model.profile_guess(solution, fixed, position, root))
    if parameter.reciprocal:
        start, error, end, closed = 1 / start, error / start / start, convert(end), True
    count = model.observations
    step = abs(root) * where(error > 0, error, 1 / where(count > 1, count, 1.0))
    guess = where(guess == guess, guess, start + where(end > start, step, -step))
    profile = _Profile(model, solution, fixed, position)

    def shortfall(rows: Any, values: Column) -> Column:
        fall = profile.fall(rows, convert(values))
        value = (2 * where(fall < 0, 0.0, fall)) ** 0.5 - abs(root)
        return where(fall > -math.inf, value, where(fall == fall, -math.inf, math.inf))

    return convert(crossing(shortfall, start, -abs(root), guess, end, closed))


class _Profile:
    """One parameter's profile, which sheds the rows of a matrix as their searches end."""

    def __init__(self, model: Model, solution: Solution, fixed: Fixed, position: int) -> None:
        self.model, self.solution, self.fixed, self.position = model, solution, fixed, position
        self.rows = np.arange(np.size(solution.converged))

    def fall(self, rows: Any, values: Column) -> Column:
        """Return how far the profile is below its top, in these rows or in the only sample."""
        if rows is None or len(rows) == len(self.rows):
            return self._fall(values)
        places = np.searchsorted(self.rows, rows)
        if 3 * len(rows) < len(self.rows):
            self.model, self.solution = self.model.rows(places), self.solution.rows(places)
            self.rows, self.fixed = rows, {i: take(v, places) for i, v in self.fixed.items()}
            return self._fall(values)
        column = np.full(len(self.rows), np.nan)
        column[places] = values
        return self._fall(column)[places]

    def _fall(self, values: Column) -> Column:
        profile = self.model.profile(self.solution, self.fixed | {self.position: values})
        return self.solution.log_likelihood - plain(profile)


def crossing(
    function: Callable[[Any, Column], Column],
    start: Column,
    first: float,
    guess: Column,
    end: float,
    closed: bool,
    tolerance: float = 1e-7,
) -> Column:
    """Find where `function(rows, x)`, which is `first` at `start`, rises through 0 towards `end`.

    It takes secant steps from `guess`, and bisects where they leave the bracket or gain little. A
    value of -inf means that the function never rises again. For one sample, `rows` is None.
    """
    answer, going = where(start == start, end, math.nan), (start == start) & (start != end)
    rows = np.arange(len(start)) if np.ndim(start) else None
    state = start, start, end, start != start, start, first, guess
    for _ in range(_MOST_STEPS):
        if not (going if rows is None else going.any()):
            break
        if rows is not None and not going.all():
            kept = np.flatnonzero(going)
            rows, state = rows[kept], tuple(take(part, kept) for part in state)
        start, inner, outer, bracketed, last, last_value, trial = state
        towards_end = outer if closed else outer + (inner - outer) / 4
        fallback = where(bracketed, (inner + outer) / 2, towards_end)
        trial = where(_between(inner, trial, outer), trial, fallback)
        value = function(rows, trial)
        inside, stuck = value < 0, bracketed & ((trial == inner) | (trial == outer))
        inner, outer = where(inside, trial, inner), where(inside, outer, trial)
        bracketed = bracketed | (value >= 0)
        secant = trial - value * (trial - last) / where(
            value == last_value, math.nan, value - last_value
        )
        # The secant's error is about the product of the last two values.
        foreseen = (abs(value * last_value) < tolerance) & _between(inner, secant, outer)
        found = foreseen | (abs(value) < tolerance) | stuck
        best = where(foreseen, secant, where(found | bracketed, trial, end))
        if rows is None:
            answer = best
        else:
            answer[rows] = best
        at_end = (trial == end) | (abs(trial - end) < 1e-30 * abs(start - end)) & (outer == end)
        going = (found | (inside & at_end) | (value == -math.inf)) ^ True
        further = start + 2 * (trial - start)
        outwards = where(_between(trial, secant, further), secant, further)
        inwards = where(abs(value) > abs(last_value) / 2, math.nan, secant)
        state = start, inner, outer, bracketed, trial, value, where(bracketed, inwards, outwards)
    return answer


def _between(one: Column, x: Column, other: Column) -> Column:
    return (one < x) & (x < other) | (other < x) & (x < one)


def log_ratio_at(root: Column) -> Column:
    """Solve e^t - 1 - t = root^2 / 2 for the t of the same sign, which gives a rate's interval."""
    t = root * (1 - root * (1 / 6 - root / 36))
    for _ in range(3):
        grown = np.expm1(t)
        t = t - (grown - t - root * root / 2) / grown
    return plain(t)
