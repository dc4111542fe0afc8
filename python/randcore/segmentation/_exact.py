"""The exact searches of one series, for a penalty or for a number of changes."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.segments import Model

Integers = NDArray[np.int64]

_EVERYWHERE = np.empty(0, np.int64)
# Each change costs one pass; from here on, searching for the right penalty takes fewer.
_MOST_CHANGES_DIRECTLY = 4
_MOST_CELLS = 2**28


class Problem(NamedTuple):
    """A series with no missing rows, and everything in the objective but the price of changes."""

    model: Model
    values: NDArray[Any]
    weights: NDArray[np.float64]
    letters: int
    sigma: Any
    min_size: int

    def kernel(self, part: slice = slice(None)) -> "_core.segmentation.Series":
        """Hand `part` of the values to the compiled searches."""
        return self.model.kernel(self.values[part], self.weights[part], self.letters, self.sigma)


def with_penalty(problem: Problem, penalty: float) -> Integers:
    """Return the changes that maximise the log-likelihood less `penalty` for each."""
    model, values, weights, _, sigma, min_size = problem
    if len(values) < 2 * min_size:
        return _EVERYWHERE
    certain = []
    if min_size == 1 and values.ndim == 1:
        certain = model.certain_changes(values, weights, sigma, penalty)
    if not certain:
        return problem.kernel().penalised(penalty, min_size, True)[0]
    pieces = []
    for start, end in pairwise([0, *certain, len(values)]):
        if end - start > 1:
            pieces.append(start + problem.kernel(slice(start, end)).penalised(penalty, 1, True)[0])
        pieces.append(np.array([end]))
        jobs.checkpoint()
    return np.concatenate(pieces)[:-1]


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
    penalty = 1.5 * math.log(len(problem.values))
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
