"""The exact searches of one series, for a penalty or for a number of changes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.segmentation._observations import Integers

_EVERYWHERE = np.empty(0, np.int64)
# Each change costs one pass; from here on, searching for the right penalty takes fewer.
_MOST_CHANGES_DIRECTLY = 4
_MOST_CELLS = 2**28
# Sums of squares this many sigmas from the centre start to lose digits that matter.
_WIDE_RANGE = 1e3


@dataclass(frozen=True)
class Problem:
    """A series with no missing values, and everything in the objective but the price of changes."""

    model: str
    values: NDArray[Any]
    letters: int
    sigma: float
    min_size: int

    @property
    def clean_penalty(self) -> float:
        """(d + 2)/2 ln n, for d free parameters a segment."""
        free = self.letters - 1 if self.letters else 2 if self.model == "normal" else 1
        return (free + 2) / 2 * math.log(max(len(self.values), 1))

    def kernel(self, part: slice = slice(None)) -> "_core.segmentation.Series":
        """Hand `part` of the values to the compiled searches."""
        kernels, values = _core.segmentation, np.ascontiguousarray(self.values[part])
        if self.model == "categorical":
            return kernels.categorical(values, self.letters)
        mean = float(values.sum()) / len(values)
        if self.model == "poisson":
            return kernels.poisson(values, mean or 1.0)
        make = kernels.normal if self.model == "normal" else kernels.normal_mean
        return make(values, mean, self.sigma)


def with_penalty(problem: Problem, penalty: float) -> Integers:
    """Return the changes that maximise the log-likelihood less `penalty` for each."""
    if len(problem.values) < 2 * problem.min_size:
        return _EVERYWHERE
    pieces, start = [], 0
    for end in [*_certain_changes(problem, penalty), len(problem.values)]:
        if end - start > 1:
            kernel = problem.kernel(slice(start, end))
            pieces.append(start + kernel.penalised(penalty, problem.min_size, report=True)[0])
        pieces.append(np.array([end]))
        start = end
        jobs.checkpoint()
    return np.concatenate(pieces)[:-1]


def _certain_changes(problem: Problem, penalty: float) -> list[int]:
    """Find jumps so large that each side is best solved around its own mean, to limit rounding.

    Cutting out two neighbours d sigmas apart, as segments of one, costs at most three penalties and
    gains at least d^2 / 4. So beyond that no optimum keeps them together.
    """
    if problem.model != "normal_mean" or problem.min_size > 1:
        return []
    jump = problem.sigma * max(_WIDE_RANGE, math.sqrt(13 * penalty))
    if problem.values.max() - problem.values.min() <= jump:
        return []
    return list(np.flatnonzero(np.abs(np.diff(problem.values)) > jump) + 1)


def with_count(problem: Problem, count: int) -> Integers:
    """Return the `count` changes that maximise the log-likelihood."""
    if count == 0:
        return _EVERYWHERE
    kernel = problem.kernel()
    if count == 1:  # The profile needs a tenth of the programme's memory.
        gains = kernel.profile()[problem.min_size : len(problem.values) - problem.min_size + 1]
        best = gains.max()
        ties = gains >= best - 1e-10 - 1e-14 * (len(problem.values) + best)
        return np.array([problem.min_size + ties.argmax()])
    places = _EVERYWHERE if count <= _MOST_CHANGES_DIRECTLY else _contenders(problem, kernel, count)
    if len(places) == count:
        return places
    return _best_among(problem, kernel, count, places)[0]


def _best_among(
    problem: Problem, kernel: "_core.segmentation.Series", count: int, places: Integers
) -> tuple[Integers, float]:
    choices = len(places) or len(problem.values) - 1
    if count > _MOST_CHANGES_DIRECTLY and count * (choices - count) > _MOST_CELLS:
        raise ValueError(
            f"n_changes is {count}, but {choices} places fit almost equally well, which is too "
            "many to search exactly; ask for fewer changes, or give a penalty"
        )
    return kernel.fixed(count, problem.min_size, places)


def _contenders(problem: Problem, kernel: "_core.segmentation.Series", count: int) -> Integers:
    """Return places that include the best `count` changes, or none if any place may be needed.

    An optimum for a penalty is also the optimum for its number of changes, so first look for a
    penalty that gives `count`. Some counts have none. Then take the penalty at which the nearest
    counts tie: the wanted optimum scores at least as much as any known set of `count` changes, and
    so uses no place through which every segmentation scores less.
    """
    size = problem.min_size
    fewer, more = kernel.fixed(0, size, _EVERYWHERE), None
    penalty = problem.clean_penalty
    while True:
        found = kernel.penalised(penalty, size)
        if len(found[0]) == count:
            return found[0]
        if more is not None and not len(fewer[0]) < len(found[0]) < len(more[0]):
            break
        if len(found[0]) > count:
            more = found
        elif more is None and penalty == 0:
            return _EVERYWHERE
        else:
            fewer = found
        if more is None:
            penalty = penalty * 0.6 if penalty > 0.1 else 0.0
        else:
            penalty = max((more[1] - fewer[1]) / (len(more[0]) - len(fewer[0])), 0.0)

    known = _best_among(problem, kernel, count, np.union1d(fewer[0], more[0]))[1]
    before = kernel.prefix_scores(penalty, size)
    after = problem.kernel(slice(None, None, -1)).prefix_scores(penalty, size)[::-1]
    rounding = 1e-6 + 1e-10 * (abs(known) + abs(before[-1]))
    through = before[1:-1] + after[1:-1] - penalty
    return np.flatnonzero(through >= known - penalty * count - rounding) + 1
