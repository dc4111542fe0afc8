"""The proposals that a user may give: a fixed normal step, or a function."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from randcore import _checks, _core
from randcore._model import Floats, Layout
from randcore.random import Generator


def fixed_walk(step: Any, layout: Layout) -> _core.sampling.RandomWalk:
    """Read a standard deviation, one for each parameter, or a covariance matrix."""
    dimension = layout.dimension
    sizes = _checks.floats("proposal", _row(step, layout) if isinstance(step, Mapping) else step)
    _checks.require("proposal", sizes, np.isfinite(sizes), "finite")
    if sizes.shape in {(), (dimension,)}:
        _checks.require("proposal", sizes, sizes > 0, "positive")
        return _core.sampling.RandomWalk((np.eye(dimension) * sizes)[None], 1.0, None)
    if sizes.shape != (dimension, dimension):
        raise ValueError(
            f"proposal has shape {sizes.shape}, but must be a function, a step size, "
            f"{dimension} step sizes, or a {dimension} by {dimension} covariance matrix"
        )
    if not np.allclose(sizes, sizes.T, atol=0) or (np.linalg.eigvalsh(sizes) <= 0).any():
        raise ValueError("proposal is a matrix, but not a symmetric, positive definite covariance")
    return _core.sampling.RandomWalk(np.linalg.cholesky(sizes).astype(float)[None], 1.0, None)


def _row(point: Mapping[str, Any], layout: Layout) -> Floats:
    names = [each.name for each in layout.parameters]
    if set(point) != set(names):
        raise ValueError(f"proposal gives the parameters {list(point)}, but x0 has {names}")
    row = np.empty(layout.dimension)
    for each in layout.parameters:
        row[each.columns] = np.broadcast_to(point[each.name], each.shape).ravel()
    return row


class OwnProposal:
    """Calls ``function(x, rng)``, which returns y or ``(y, ln q(x | y) - ln q(y | x))``."""

    def __init__(
        self,
        function: Callable[[Any, Generator], Any],
        layout: Layout,
        x0: Any,
        start: Floats,
        rng: Generator,
    ) -> None:
        self._function, self._rng = function, rng
        self._use(layout)
        self._use(layout.with_whole(self._discrete(x0 if layout.named else {"x": x0}, start)))

    def __call__(self, rows: Floats) -> tuple[Floats, Floats]:
        """Return a proposed row and a Hastings term for each row."""
        proposed, log_ratios = np.empty_like(rows), np.zeros(len(rows))
        for index, point in enumerate(self.layout.points(rows.copy())):
            result = self._function(point, self._rng)
            if isinstance(result, tuple) and len(result) == 2 and self._is_point(result[0]):
                result, log_ratios[index] = result[0], np.sum(result[1])
            if not self._is_point(result):
                raise ValueError(
                    f"proposal returned {result!r} at {self.layout.describe(rows[index])}, but "
                    "must return a point like x0, or (point, log Hastings ratio)"
                )
            proposed[index] = _row(result, self.layout) if self.layout.named else result
        self._check(rows, proposed, log_ratios)
        return proposed, log_ratios

    def _use(self, layout: Layout) -> None:
        self.layout, self._dimension = layout, layout.dimension
        self._whole = np.zeros(layout.dimension, dtype=bool)
        for each in layout.parameters:
            self._whole[each.columns] = each.whole

    def _discrete(self, x0: Mapping[str, Any], start: Floats) -> set[str]:
        """Name the parameters that are integers in x0 and that the proposal keeps so.

        People write x0=[0, 0] for real parameters too. The proposal is tried on floats, since
        adding to an element of an integer array would round its step without a word.
        """
        layout = self.layout
        integers = [e for e in layout.parameters if np.asarray(x0[e.name]).dtype.kind in "biu"]
        if not integers:
            return set()
        try:
            proposed, _ = self(np.tile(start, (50 + 20 * layout.dimension, 1)))
        except (TypeError, IndexError):  # It needs integers, to index with them, say.
            return {each.name for each in integers}
        return {each.name for each in integers if not (proposed[:, each.columns] % 1).any()}

    def _is_point(self, value: Any) -> bool:
        if self.layout.named:
            return isinstance(value, Mapping)
        if isinstance(value, int | float | np.number):
            return self._dimension == 1
        return value is not None and np.size(value) == self._dimension

    def _check(self, rows: Floats, proposed: Floats, log_ratios: Floats) -> None:
        valid: Any = np.isfinite(proposed).all(axis=1) & (log_ratios < np.inf)
        rule = "finite numbers"
        if valid.all():
            valid = ~(proposed[:, self._whole] % 1).any(axis=1)
            rule = "integers where x0 has them: write x0 with decimal points for real parameters"
        if not valid.all():
            index = valid.argmin()
            describe = self.layout.with_whole(set()).describe
            raise ValueError(
                f"proposal went from {describe(rows[index])} to {describe(proposed[index])}, with "
                f"a log Hastings ratio of {log_ratios[index]}, but must return {rule}"
            )
